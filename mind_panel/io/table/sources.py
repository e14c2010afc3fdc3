"""Where input comes from: paths, uploads, tables in memory and public entries."""

import glob
import hashlib
import io
import os
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from mind_panel.io.errors import DamagedFile
from mind_panel.io.table import frames, limits
from mind_panel.io.table.containers import (
    PACKED_SUFFIX,
    File,
    members,
    natural_order,
    on_disk,
    readable,
)
from mind_panel.model import InputError, Source
from mind_panel.public_data import naming
from mind_panel.public_data.entries import entry

METADATA = "-meta.yaml"
"""What the GWAS Catalog adds to a file's name, for the file that describes it."""


@dataclass(frozen=True)
class Upload:
    """A file held in memory, or pasted text."""

    filename: str
    content: bytes

    @classmethod
    def pasted(cls, text: str, filename: str = "pasted.txt") -> Self:
        """Wrap text as a file."""
        return cls(filename, text.encode(errors="replace"))

    @classmethod
    def bundle(cls, uploads: Sequence[Self]) -> Self:
        """Wrap the parts of one table, such as a file per chromosome, as one archive."""
        if len(uploads) == 1:
            return uploads[0]
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for upload in uploads:
                archive.writestr(zipfile.ZipInfo(upload.filename), upload.content)
        return cls(f"{default_name(*(u.filename for u in uploads))}.zip", packed.getvalue())

    def __repr__(self) -> str:
        return f"Upload({self.filename!r}, {len(self.content):,} bytes)"


type _Path = str | os.PathLike[str]


class _ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class _DeseqStats(Protocol):
    results_df: Any


class _AnnData(Protocol):
    uns: Any


type _InMemory = (
    pd.DataFrame
    | np.ndarray
    | Sequence[float]
    | Mapping[str, Any]
    | _ArrowTable
    | _DeseqStats
    | _AnnData
)
type Data = _Path | Sequence[_Path] | _InMemory | Upload | Source
"""What a reader takes."""


@dataclass(frozen=True, eq=False)
class _Watched(Source):
    """A source that is about to be read, with the state in which its files were found."""

    states: tuple[object, ...] = ()

    @cached_property
    def verified(self) -> tuple[str, ...]:
        """The checksums of the bytes that were read. A file that has changed since is refused."""
        checksums = tuple(map(checksum, self.paths))
        for path, state in zip(self.paths, self.states, strict=True):
            if _state(path) != state:
                raise DamagedFile(
                    f"{path.name}: it changed while it was being read. "
                    "Wait until it is complete, then read it again."
                )
        return checksums


def _state(path: Path) -> object:
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on overlong names)
        return None
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def locate(data: Data) -> Source:
    """Return what a reader was given as a `Source`, with any pattern such as chr*.txt filled in."""
    source = _as_source(data)
    if not source.paths:
        return source
    own = {field.name: getattr(source, field.name) for field in fields(Source)}
    return _Watched(**own, states=tuple(map(_state, source.paths)))


def _as_source(data: Data) -> Source:
    if isinstance(data, Source):
        return data
    if isinstance(data, Upload):
        return Source(data=data.content, filename=data.filename)
    if (frame := frames.as_frame(data)) is not None:
        return Source(data=frame)
    if name := naming.entry_named(data):
        return Source(public=name)
    given: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not given or not all(isinstance(path, str | os.PathLike) for path in given):
        raise InputError(
            f"Cannot read this {type(data).__name__}: give paths, a table or an array."
        )
    paths: list[Path] = []
    for text in map(os.path.expanduser, given):
        found = [] if os.path.exists(text) else glob.glob(text.replace("\0", ""))  # noqa: PTH110, PTH207
        paths += map(Path, sorted(found, key=natural_order) or [text])
    return Source(paths=tuple(paths))


def recorded(source: Source, options: Mapping[str, Any]) -> Source:
    """Return a source from `locate` that was just read, with its checksums and the options set."""
    checksums = source.verified if isinstance(source, _Watched) else ()
    return Source(
        paths=tuple(path.absolute() for path in source.paths),
        checksums=(entry(source.public).checksum,) if source.public else checksums,
        data=source.data,
        filename=source.filename,
        public=source.public,
        options={key: value for key, value in options.items() if value is not None},
    )


def checksum(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def default_name(*paths: str | os.PathLike[str]) -> str:
    """Return a file's stem, or what the stems of several files share.

    Examples
    --------
    >>> default_name("data/loeuf_v2.1.tsv.gz"), default_name("bmi_chr1.txt", "bmi_chr2.txt")
    ('loeuf_v2.1', 'bmi')
    """
    paths = tuple(path for path in paths if not str(path).endswith(METADATA)) or paths
    stems = [Path(re.sub(PACKED_SUFFIX, "", Path(p).name, flags=re.I)).stem for p in paths]
    if len(stems) == 1:
        return stems[0]
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*stems, strict=False))
    shared = "".join(letters[0] for letters in alike)
    return re.sub(r"[\W_]*(chr)?\d*$", "", shared, flags=re.I) or stems[0]


def name_of(source: Source) -> str:
    """Return the default name of what a source holds."""
    return source.public or default_name(*source.paths or [source.filename or "table"])


def files_of(source: Source) -> list[File]:
    """Return a source's files, with each zip archive replaced by its members."""
    if source.public:
        files = [on_disk(naming.file_of(source))]
    elif isinstance(content := source.data, bytes):
        size = len(content)
        files = [File(source.filename or "upload", size, lambda: io.BytesIO(content), size)]
    else:
        limits.enforce(name_of(source), len(source.paths), limits.MAX_FILES, "files")
        files = [on_disk(path) for path in source.paths]
        if len({path.resolve() for path in source.paths}) < len(files):
            raise InputError(f"{files[0].name}: the same file is given twice. Give each once.")
    if not files:
        raise InputError("There is no file to read: give a path.")
    for _ in range(2):  # an archive may hold a workbook, or an archive per chromosome
        archives, files = files, []
        for file in archives:
            with readable(file.name):
                files += members(file)
        limits.enforce(name_of(source), len(files), limits.MAX_FILES, "files")
    return [replace(file, encoding=source.options.get("encoding")) for file in files]


def metadata_of(source: Source) -> File | None:
    """Return the file that describes a source's table: one given with it, or lying beside it."""
    if source.public or isinstance(source.data, pd.DataFrame):
        return None
    beside = (Path(f"{path}{METADATA}") for path in source.paths[:1])
    found = [file for file in files_of(source) if file.name.endswith(METADATA)]
    return next(iter(found or [on_disk(path) for path in beside if os.path.isfile(path)]), None)  # noqa: PTH113
