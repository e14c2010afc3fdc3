"""``public:NAME`` in place of a file: how the readers take an entry of the catalogue."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, cast

lazy from pyarrow.parquet import read_schema

from mind_panel.model import EDS, InputError, Note, Source, Table
from mind_panel.public_data.download import Unavailable, downloading
from mind_panel.public_data.entries import KINDS, Entry, entry, verify
from mind_panel.public_data.prepare import Prepared, prepared
from mind_panel.public_data.steps import GENE_NAMES

PREFIX = "public:"
CREDIT, INCOMPLETE = "credit", "public data missing"
"""The kinds of the notes that an entry brings."""


def entry_named(data: object) -> str:
    """Return the name of the entry that a reader was given, or "" for anything else."""
    if isinstance(data, Source):
        return data.public
    if isinstance(data, list | tuple) and len(data) == 1:
        data = data[0]
    text = str(data) if isinstance(data, str | os.PathLike) else ""
    return entry(text.removeprefix(PREFIX)).name if text.startswith(PREFIX) else ""


def file_of(source: Source) -> Path:
    """Return the prepared file of the entry that a source names."""
    named = entry(source.public)
    return prepared(named, _build(named, source.options)).path


def kind_of(source: Source) -> str:
    """Return the kind of input that a source's entry is usually read as, such as "eds"."""
    return next(iter(KINDS[entry(source.public).kind].readers), "eds")


def is_family(source: Source) -> bool:
    """Say whether a source names all the members of a family, such as every tissue."""
    is_whole = not (source.options.get("rank_by") or source.options.get("sets"))
    return bool(source.public and is_whole and KINDS[entry(source.public).kind].member_option)


def member_of(source: Source) -> tuple[str, str]:
    """Return a source's entry and the member that it names, which tell public EDSs apart."""
    option = KINDS[entry(source.public).kind].member_option if source.public else ""
    return source.public, str(source.options.get(option, ""))


def members_of(named: Entry) -> list[str]:
    """Return the names of the tissues, cell types or gene sets that an entry holds."""
    path = prepared(named).path
    if named.kind == "gene sets":
        return [line.partition("\t")[0] for line in path.read_text("utf-8").splitlines()]
    return [column for column in read_schema(path).names if column not in GENE_NAMES]


def accepts_public[Reader: Callable[..., Any]](reader: Reader) -> Reader:
    """Let a reader, which must be named read_KIND or read_KIND_each, take ``public:NAME``.

    It then reads the prepared file with the entry's own options. What it returns carries the
    entry's credit, and has the entry for its source in place of a file of the cache.
    """
    kind, each = re.sub(r"^read_|_each$", "", reader.__name__), reader.__name__.endswith("_each")

    @wraps(reader)
    def read(data: Any, **options: Any) -> Any:
        if not (name := entry_named(data)):
            return reader(data, **options)
        named = entry(name)
        for sha256 in data.checksums if isinstance(data, Source) else ():
            verify(name, sha256)
        if kind not in KINDS[named.kind].readers:
            raise _wrong_kind(named)
        given = {key: value for key, value in options.items() if value is not None}
        with downloading():
            build = _build(named, given)
            ready = prepared(named, build)
            own, ready = _own_options(named, build, ready, given)
            (_name_family if each else _name_one)(named, given)
            result = reader(Source(paths=(ready.path,)), **own, **given)
        if each:
            return [_as_public(table, named, own, ready) for table in result]
        return _as_public(result, named, own, ready)

    return cast(Reader, read)


def _wrong_kind(named: Entry) -> InputError:
    readers = " or ".join(f"read_{kind}" for kind in KINDS[named.kind].readers)
    cure = f"Read it with {readers}." if readers else "Public evidence uses it where it is needed."
    return InputError(f"{PREFIX}{named.name} cannot be used here, as it holds {named.kind}. {cure}")


def _build(named: Entry, options: Mapping[str, Any]) -> str:
    """Return the build whose files are wanted: the one asked for, or else the entry's first."""
    if not named.builds:
        return ""
    asked = str(options.get("build") or named.builds[0])
    number = re.sub(r"\D+(\d+).*", r"\1", asked).replace("19", "37")  # hg19 is GRCh37
    if f"GRCh{number}" not in named.builds:
        raise InputError(
            f"{PREFIX}{named.name}: it is not on {asked}. Give {' or '.join(named.builds)}."
        )
    return f"GRCh{number}"


def _own_options(
    named: Entry, build: str, ready: Prepared, given: Mapping[str, Any]
) -> tuple[dict[str, Any], Prepared]:
    """Return the entry's options that the user left unset, less any that name a missing entry."""
    own = {}
    for key, value in {**named.read, **({"build": build} if build else {})}.items():
        if key in given:
            continue
        try:
            own[key] = prepared(entry(other)).path if (other := entry_named(value)) else value
        except Unavailable:
            ready = replace(ready, missing=tuple(dict.fromkeys([*ready.missing, other])))
    return own, ready


def _name_family(named: Entry, given: dict[str, Any]) -> None:
    """Make a family of an entry's members: of all of them, unless some are chosen."""
    if option := KINDS[named.kind].member_option:
        given.setdefault("family", named.name)
        if not (given.get("rank_by") or given.get("sets")):
            given[option] = members_of(named)


def _name_one(named: Entry, given: dict[str, Any]) -> None:
    """Name a single input after its entry or its member, and refuse a family with none chosen."""
    option = KINDS[named.kind].member_option
    if option == "rank_by" and not given.get("rank_by"):
        members = members_of(named)
        raise InputError(
            f"{PREFIX}{named.name} holds {len(members)} EDSs. Name one, as in "
            f"rank_by={members[-1]!r}, or read them all with read_eds_each."
        )
    if option == "rank_by":
        given.setdefault("name", given["rank_by"])
    elif not (option and (given.get("sets") or given.get("rank_by"))):
        given.setdefault("name", named.name)


def _as_public(table: Table, named: Entry, own: Mapping[str, Any], ready: Prepared) -> Table:
    options = {key: value for key, value in table.source.options.items() if key not in own}
    source = Source(public=named.name, checksums=(named.checksum,), options=options)
    table = replace(table, source=source).with_note(Note(named.credit, CREDIT))
    if ready.missing:
        lacking = " and ".join(PREFIX + name for name in ready.missing)
        text = (
            f"{PREFIX}{named.name} was prepared without {lacking}, which could not be downloaded."
        )
        table = table.with_note(Note(text, INCOMPLETE))
    return replace(table, origin="annotation") if isinstance(table, EDS) else table
