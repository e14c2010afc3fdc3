"""Bring an entry's files into the cache: verified, and whole or not at all.

``MIND_PANEL_MIRROR``, a URL or a folder, stands in for the host. The cache keeps each file under
its address's path, so one machine's cache can be another's mirror.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import platformdirs
lazy import requests

from mind_panel.model import InputError, Progress
from mind_panel.public_data.entries import Entry, File

HOST = "https://raw.githubusercontent.com/"
TIMEOUT = 20
"""The seconds of silence after which a host is given up."""
_CHUNK, _REPORT_EVERY = 2**18, 3 * 10**6
_ELSEWHERE = (
    "Try again, or run mind-panel fetch where there is a network and name a copy of its cache in "
    "MIND_PANEL_MIRROR."
)


class Unavailable(InputError):
    """Public data that cannot be had now. The cache is left as it was."""


class Unreachable(Unavailable):
    """The host does not answer, so no other file can be had from it either."""


@dataclass
class _Attempt:
    """One round of downloads, in which nothing that has failed is waited for a second time."""

    progress: Progress | None = None
    failed: dict[File, Unavailable] = field(default_factory=dict)


_ATTEMPT: ContextVar[_Attempt | None] = ContextVar("attempt", default=None)


@contextmanager
def downloading(progress: Progress | None = None) -> Iterator[None]:
    """Make one attempt of all the downloads within the block, and tell ``progress`` of them."""
    outer = _ATTEMPT.get() or _Attempt()
    token = _ATTEMPT.set(_Attempt(progress or outer.progress, outer.failed))
    try:
        yield
    finally:
        _ATTEMPT.reset(token)


def report(step: str) -> None:
    """Tell whoever follows the downloads of a long step. If nobody does, say it on stderr."""
    if (attempt := _ATTEMPT.get()) and attempt.progress:
        attempt.progress(step)
    else:
        print(step, file=sys.stderr)


def cache_folder() -> Path:
    """Return where public data is kept."""
    named = os.environ.get("MIND_PANEL_CACHE")
    return (
        Path(named).expanduser().absolute() if named else platformdirs.user_cache_path("mind-panel")
    )


def is_at_hand(file: File) -> bool:
    """Say whether a file can be had without a network: from the cache or a mirror's folder."""
    return isinstance(_mirror(), Path) or _is_intact(cache_folder() / file.path, file.sha256)


def fetch(entry: Entry, build: str = "") -> list[Path]:
    """Return the paths of an entry's files, after downloading those that the cache lacks.

    Raises
    ------
    Unavailable
        If a file is missing, cut short or not the right one, or the host cannot be reached.
    """
    files, done, next_report = entry.files_for(build), 0, 0
    failed = (_ATTEMPT.get() or _Attempt()).failed
    size = f"{sum(file.size for file in files) / 1e6:.2f} MB"
    for file in files:
        if not _is_intact(cache_folder() / file.path, file.sha256):
            for earlier, error in failed.items():
                if earlier == file or isinstance(error, Unreachable):
                    raise error
            try:
                for received in _download(entry, file):
                    if (so_far := done + received) >= next_report:
                        report(f"Downloading {entry.name}: {so_far / 1e6:.2f} of {size}")
                        next_report = so_far + _REPORT_EVERY
            except Unavailable as error:
                failed[file] = error
                raise
        done += file.size
    return [cache_folder() / file.path for file in files]


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes this file of the cache if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
            yield Path(folder, path.name)
            Path(folder, path.name).replace(path)
    except OSError as error:
        raise InputError(
            f"{cache_folder()}: public data cannot be kept here ({error.strerror}). "
            "Name another folder in MIND_PANEL_CACHE."
        ) from None


def sha256_of(path: Path) -> str:
    """Return the SHA-256 of a file of the cache, or "" if it cannot be read."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return ""


def _is_intact(path: Path, sha256: str) -> bool:
    return sha256_of(path) == sha256


def _mirror() -> str | Path:
    """Return the folder that holds the files, or the address to which their paths are added."""
    place = os.environ.get("MIND_PANEL_MIRROR") or HOST
    parts = urlsplit(place)
    if parts.scheme in ("http", "https"):
        return place.rstrip("/") + "/"
    return Path(url2pathname(parts.path) if parts.scheme == "file" else place).expanduser()


def _download(entry: Entry, file: File) -> Iterator[int]:
    """Put one file in the cache, and yield the number of bytes received as they come."""
    mirror, digest, received = _mirror(), hashlib.sha256(), 0
    label = f"public:{entry.name}"
    if isinstance(mirror, Path):
        place, chunks = str(mirror / file.path), _from_folder(label, mirror, file)
    else:
        place, chunks = _shown(mirror + file.path), _from_host(label, mirror + file.path)
    with written_whole(cache_folder() / file.path) as path:
        with path.open("wb") as stream, closing(chunks):
            for chunk in chunks:
                stream.write(chunk)
                digest.update(chunk)
                received += len(chunk)
                if received > file.size:
                    break
                yield received
        if digest.hexdigest() != file.sha256:
            raise Unavailable(
                f"{label}: {place} is not the right file (it fails its checksum, and may be cut "
                "short or a network's sign-in page). Nothing was kept, so try again."
            )


def _from_folder(label: str, folder: Path, file: File) -> Generator[bytes]:
    if not folder.is_dir():
        raise Unreachable(f"{folder}: there is no such folder. Correct MIND_PANEL_MIRROR.")
    try:
        with (folder / file.path).open("rb") as stream:
            yield from iter(partial(stream.read, _CHUNK), b"")
    except OSError as error:
        raise Unavailable(
            f"{label}: {folder / file.path} cannot be read ({error.strerror}). "
            "Add it to the mirror with mind-panel fetch."
        ) from None


def _from_host(label: str, url: str) -> Generator[bytes]:
    try:
        response = requests.get(url, stream=True, timeout=TIMEOUT)
    except requests.RequestException:
        host = urlsplit(url).hostname
        raise Unreachable(f"{label}: {host} cannot be reached. {_ELSEWHERE}") from None
    with response:
        if not response.ok:
            raise Unavailable(
                f"{label}: {_shown(url)} cannot be downloaded ({response.status_code} "
                f"{response.reason}). Try later, or name a mirror that has it in MIND_PANEL_MIRROR."
            )
        try:
            yield from response.iter_content(_CHUNK)
        except requests.RequestException:
            raise Unavailable(
                f"{label}: the download of {_shown(url)} was cut short. Try again."
            ) from None


def _shown(url: str) -> str:
    """Return an address without any password, since messages reach reports and visitors."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
