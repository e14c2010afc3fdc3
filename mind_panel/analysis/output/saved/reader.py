"""Read analysis.toml, and find the inputs that it names."""

import hashlib
import os
import tomllib
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.output.pins import Pin
from mind_panel.analysis.output.plan import ROLES, Plan, changed
from mind_panel.analysis.output.saved.format_1 import migrated
from mind_panel.analysis.output.saved.writer import FORMAT, NAME, UNSET
from mind_panel.input_kinds import FILE_OPTIONS
from mind_panel.io.table import limits
from mind_panel.io.table.sources import Upload, checksum, locate, readable
from mind_panel.model import InputError, Progress, Source
from mind_panel.public_data import verify
from mind_panel.public_data.naming import entry_named
from mind_panel.settings import Settings

MAX_TEXT = 32 * 10**6
_SECTIONS = {
    "format": int, "mind_panel": str, "folder": str, **dict.fromkeys(ROLES, dict), "eds": list,
    "settings": dict, "result": dict, "sets": dict, "public": dict,
}  # fmt: skip
_ENTRY = {"file": str | list, "sha256": str | list, "upload": str, "frame": bool, "read": dict}
_PIN = {"rows": str, "sha256": str, "rule": str, "caveats": list, "eds": list, "settings": dict}


@dataclass(frozen=True)
class Wanted:
    """A file that an analysis.toml names."""

    file: str
    sha256: str | None
    folder: str
    """Where the analysis.toml was when it was saved, or ""."""


Finder = Callable[[Wanted], Path | bytes]
"""Returns a wanted file's path or its content, or raises `InputError`."""


def load(path: str | Path, progress: Progress | None = None) -> Fit:
    """Fit a saved analysis (.toml or .zip) again. ``select(fit)`` then gives its list."""
    return read_plan(path).fit(progress)


def read_plan(path: str | Path) -> Plan:
    """Return the plan in an analysis.toml, or in a zip archive that holds one."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    is_archive = path.suffix.lower() == ".zip"
    most = limits.MAX_BYTES if is_archive else MAX_TEXT
    limits.enforce(path.name, path.stat().st_size, most, "bytes")
    with readable(path.name):
        content = path.read_bytes()
    members = unpack(path.name, content) if is_archive else {NAME: content}
    if NAME not in members:
        raise InputError(f"{path}: it holds no {NAME}. Give a saved analysis.")

    def find(wanted: Wanted) -> Path | bytes:
        if is_archive and wanted.file in members:
            return members[wanted.file]
        return _on_disk(wanted, path.parent.resolve())

    return parse(str(path), members[NAME], find)


def is_saved(path: Path) -> bool:
    """Say whether a file is a saved analysis, and not a study."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with readable(path.name), zipfile.ZipFile(path) as archive:
            return NAME in archive.namelist()
    return path.suffix.lower() == ".toml"


def unpack(name: str, content: bytes) -> dict[str, bytes]:
    """Return the members of a zip archive, by name."""
    with readable(name), zipfile.ZipFile(BytesIO(content)) as archive:
        entries = archive.infolist()
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{name}: the archive is locked. Unpack it first.")
        unpacked = sum(entry.file_size for entry in entries)
        limits.enforce(name, unpacked, limits.SMALL_BYTES + 20 * len(content), "unpacked bytes")
        return {entry.filename: archive.read(entry) for entry in entries}


def _on_disk(wanted: Wanted, here: Path) -> Path:
    """Look from where analysis.toml is now, then from where it was saved, then beside it."""
    file = os.path.expanduser(wanted.file)  # noqa: PTH111
    places = [here / file, Path(wanted.folder or here, file)]
    places += [here / PurePath(file).name] if wanted.sha256 else []
    places = list(dict.fromkeys(Path(os.path.normpath(place)) for place in places))
    present = [place for place in places if os.path.isfile(place)] or places[:1]  # noqa: PTH113
    if wanted.sha256 and present[1:]:
        return next((place for place in present if checksum(place) == wanted.sha256), present[0])
    return present[0]


def outputs_of(path: Path) -> list[str]:
    """Return the files that a run wrote beside this analysis.toml; none if it cannot be read."""
    try:
        return list(tomllib.loads(path.read_text("utf-8"))["result"]["files"])
    except OSError, ValueError, LookupError, TypeError:
        return []


def parse(name: str, content: bytes, find: Finder) -> Plan:
    """Return the plan in an analysis.toml. Every file that it names goes through ``find``."""
    limits.enforce(name, len(content), MAX_TEXT, "bytes")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: it is not valid TOML in UTF-8 ({error}).") from None
    try:
        return _plan(document, find)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _plan(document: dict[str, Any], find: Finder) -> Plan:
    written = document.get("format", FORMAT)
    if written not in range(1, FORMAT + 1):
        raise InputError(
            f"it is in format {written!r}, and this release reads up to {FORMAT}. "
            "Upgrade mind-panel."
        )
    _check("the top level", document, _SECTIONS)
    if "study" not in document:
        raise InputError("it has no [study] section. Add one that names the study's file.")
    for entry, sha256 in document.get("public", {}).items():
        verify(entry, str(sha256))
    folder = document.get("folder", "")
    plan = Plan(
        {role: _source(role, document[role], folder, find) for role in ROLES if role in document},
        tuple(_source("eds", entry, folder, find) for entry in document.get("eds", ())),
        settings=_settings(document.get("settings", {})),
        sets={name: _pin(name, entry) for name, entry in document.get("sets", {}).items()},
        result=str(document.get("result", {}).get("sha256", "")),
    )
    return migrated(plan) if written == 1 else plan


def _check(where: str, table: Any, kinds: Mapping[str, Any]) -> None:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table with a file key.")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"{where} has no key {key!r}. Its keys are {', '.join(kinds)}.")
        if not isinstance(value, kinds[key]):
            form = {dict: f"a section, [{key}]", list: f"sections, each headed [[{key}]]"}
            raise InputError(f"write {key} in {where} as {form.get(kinds[key], 'the docs show')}.")


def _texts(value: Any) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list) else [value])]


def _source(role: str, entry: Any, folder: str, find: Finder) -> Source:
    _check(f"[{role}]", entry, _ENTRY)
    options = dict(entry.get("read", {}))
    for key in options.keys() & FILE_OPTIONS:
        given = options[key] if isinstance(options[key], dict) else {"file": options[key]}
        options[key] = _source(key, given, folder, find)
    files, sums = _texts(entry.get("file", [])), _texts(entry.get("sha256", []))
    if public := entry_named(files):
        return Source(public=public, checksums=tuple(sums), options=options)
    if role == "genes" and (
        files in (["GRCh37"], ["GRCh38"]) or (not files and "build" in options)
    ):
        return Source(options={**options, "build": files[0] if files else options["build"]})
    if not files or len(sums) not in (0, len(files)):
        raise InputError(f"[{role}] needs a file, and a sha256 for each file or for none.")
    limits.enforce(f"[{role}]", len(files), limits.MAX_FILES, "files")
    found = [
        find(Wanted(file, sums[at] if sums else None, folder)) for at, file in enumerate(files)
    ]
    paths = [item for item in found if isinstance(item, Path)]
    if len(paths) == len(found) and not entry.keys() & {"upload", "frame"}:
        return replace(locate(paths), checksums=tuple(sums), options=options)

    uploads = [_content(file, item) for file, item in zip(files, found, strict=True)]
    for upload, expected in zip(uploads, sums, strict=False):
        if hashlib.sha256(upload.content).hexdigest() != expected:
            raise changed(upload.filename)
    whole = Upload.bundle(uploads)
    if entry.get("frame"):
        with readable(whole.filename):
            return Source(data=pd.read_parquet(BytesIO(whole.content)), options=options)
    return Source(data=whole.content, filename=entry.get("upload", whole.filename), options=options)


def _content(file: str, found: Path | bytes) -> Upload:
    if isinstance(found, Path):
        if not found.is_file():
            raise InputError(f"{file} is missing. Keep the inputs folder beside {NAME}.")
        with readable(file):
            found = found.read_bytes()
    return Upload(PurePath(file).name, found)


def _settings(values: dict[str, Any]) -> Settings:
    def unset(table: Any) -> Any:
        if not isinstance(table, dict):
            return None if table == UNSET else table
        return {key: unset(value) for key, value in table.items()}

    return Settings(**unset(values))


def _pin(name: str, entry: Any) -> Pin:
    entry = entry if isinstance(entry, dict) else {"rows": str(entry)}
    _check(f"[sets.{name}]", entry, _PIN)
    try:
        rows = np.unique(np.array(entry.get("rows", "").split(), dtype=np.intp))
    except ValueError, OverflowError:
        raise InputError(f"the set {name!r} must be row numbers with spaces between.") from None
    return Pin(
        rows,
        entry.get("sha256", ""),
        _settings(entry["settings"]) if "settings" in entry else None,
        tuple(_texts(entry.get("eds", []))),
        entry.get("rule", ""),
        tuple(_texts(entry.get("caveats", []))),
    )
