"""The data that flows in: a study, existing data sets (EDSs), genes, regions and a known model.

Everywhere past the readers, positions are 1-based and intervals include both ends. A ``chr``
column is categorical, with names such as "1", "X" and "MT". Tables have a default index.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Reals = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Level = Literal["marker", "gene", "region"]
Tail = Literal["two", "left", "right"]
Origin = Literal["covariate", "annotation", "result", "unknown"]
Best = Literal["low", "high", "abs", "any", "categories"]
Order = Literal["given", "any", "categories"]
Progress = Callable[[str], None]
"""Told of each long step as it starts. It may raise to cancel the work."""

MAX_EDS = 1_000
"""Room for the whole public catalogue, and for several hundred of a user's own beside it."""
TRUTH = "true_effect"
"""The column in which a simulated study says which markers have an effect."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the file, the cause and the cure."""


class Note(str):
    """A sentence for the user. Code tells notes apart by their ``kind``, never by their words."""

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Self:
        note = super().__new__(cls, text)
        note.kind = kind
        return note


def require_kind(value: object, kind: type, maker: str) -> None:
    """Refuse an argument of the wrong kind, and name the function that makes the right one."""
    if not isinstance(value, kind):
        raise InputError(f"Give a {kind.__name__}, from {maker}, not a {type(value).__name__}.")


@dataclass(frozen=True, eq=False)
class Source:
    """How to read an input again: its reader, given the data and ``**options``."""

    paths: tuple[Path, ...] = ()
    checksums: tuple[str, ...] = ()
    """SHA-256 of each path, as it was read."""
    data: pd.DataFrame | bytes | None = None
    """The table, upload or pasted text, where there is no file."""
    filename: str = ""
    """What an upload was called."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The reader's keywords, in types that TOML can hold."""
    public: str = ""
    """The entry of the public catalogue that it names, in place of paths or data."""


@dataclass(frozen=True)
class Account:
    """How a table was read. Every row is either kept or counted under a reason."""

    kept: int = 0
    dropped: Mapping[str, int] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's column for each role that was filled."""
    header: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    removed: tuple[int, ...] = ()
    """Where the rows that were dropped as copies or totals stood among those kept. Row numbers in
    an analysis that was saved while such rows were kept are mapped by it."""

    @property
    def rows(self) -> int:
        return self.kept + sum(self.dropped.values())

    def __str__(self) -> str:
        taken = ", ".join(f"{role} = {column}" for role, column in self.columns.items())
        return "\n".join(
            [
                f"Columns: {taken or 'none named'}",
                f"Rows: {self.kept:,} kept of {self.rows:,}",
                *(f"Dropped: {count:,} {reason}" for reason, count in self.dropped.items()),
                *(f"Note: {note}" for note in self.notes),
            ]
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table:
    """What every input has. Inputs compare by identity, and ``table`` is never changed."""

    name: str
    table: pd.DataFrame
    build: str | None = None
    """"GRCh37" or "GRCh38", where the file or the user says so."""
    account: Account = field(default_factory=Account)
    source: Source = field(default_factory=Source)

    def __len__(self) -> int:
        return len(self.table)

    def to_frame(self) -> pd.DataFrame:
        """Return the usable rows, in the file's order."""
        return self.table.copy(deep=False)

    def with_note(self, note: str) -> Self:
        """Return the same input, with one more note in its account."""
        return replace(self, account=replace(self.account, notes=(*self.account.notes, note)))

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.name!r}: {len(self):,} rows\n{self.account}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(Table):
    """The test results to select from: the MIND paper's novel data collection.

    ``table`` has ``id`` (text, as written; it may repeat), ``z``, ``p`` and ``neglog10p``, all
    finite. Where known it has ``chr`` and ``pos`` (missing for some rows: a null ``chr`` and a
    ``pos`` of 0), ``effect_allele``, ``other_allele``, ``beta``, ``se``, ``n``, ``freq``,
    ``info`` and ``ld_score``. Rows that are spans run from ``pos`` to ``end``. The file's other
    columns follow under their own names.

    p is 2Φ(−|z|) for ``tail="two"``, Φ(z) for "left" and Φ(−z) for "right".
    """

    level: Level = "marker"
    signed: bool = True
    """False where a two-sided p came with no direction: then z ≥ 0."""
    tail: Tail = "two"
    tests: int | None = None
    """How many markers were tested, where the table shows that it lacks some of them."""

    @property
    def folded(self) -> bool:
        """Whether z is only a size: the tests are two-sided, and their directions unknown."""
        return not self.signed and self.tail == "two"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EDS(Table):
    """An existing data set, of which only the ranks, and any signs, are used.

    ``table`` has ``id`` and ``score`` (finite; where ``order`` is given, higher is better).
    A signed EDS has ``signed``, whose size is the score. Markers may have ``chr``, ``pos`` and
    alleles as in a study; regions have ``chr``, ``start`` and ``end``.
    """

    level: Level = "marker"
    is_list: bool = False
    """True where there was nothing to rank by: every score is then 1."""
    top_hits: bool = False
    """True for a table cut to its significant rows: whatever it lacks ranks below all it has."""
    universe: tuple[str, ...] | None = None
    """The ids that could have been on the list, where the user gave them."""
    z_scale: bool = False
    """True where ``signed`` is a z or a t, and not a fold change or a score on its own scale."""
    origin: Origin = "unknown"
    """What the EDS is. A covariate of the design (a mean count) or an annotation (a gene's
    constraint) cannot share the study's noise. A result (a p, a z or a fold change) can."""
    order: Order = "given"
    """"given" where a higher score is better. The fit learns the order of the others: of the
    ranges of a score with no direction ("any"), or of categories."""
    categories: tuple[str, ...] = ()
    """The names of the categories, commonest first. A row's score is its category's place among
    them, so that whatever falls in several takes the rarest, which says the most."""
    family: str = ""
    """The name shared by EDSs of one source, such as the tissues of an atlas."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Genes(Table):
    """Where genes lie.

    ``table`` has a row per gene: ``gene`` (the name to show), ``chr``, ``start``, ``end`` and,
    where known, ``biotype``. Human genes that serve a study of mice also have ``mouse_symbol``.
    """

    names: pd.DataFrame
    """Every name that a gene goes by: ``name``, ``row`` in ``table``, and ``current`` (False for
    a previous symbol)."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regions(Table):
    """Stretches of the genome, such as LD blocks: ``chr``, ``start`` and ``end``."""


Component = tuple[float, float, float]


@dataclass(frozen=True)
class TwoGroup:
    """The distribution of z: a null and an alternative mixture of normals.

    Each component is (weight, mean, sd), and all the weights together sum to 1.

    Examples
    --------
    >>> TwoGroup(null=[(0.7, 0.0, 1.0)], alt=[(0.3, -1.5, 1.0)]).share
    0.3
    """

    null: Sequence[Component]
    alt: Sequence[Component]

    def __post_init__(self) -> None:
        for group in ("null", "alt"):
            try:
                parts = tuple((float(w), float(m), float(s)) for w, m, s in getattr(self, group))
            except TypeError, ValueError:
                raise InputError(f"model: give {group} as a list of (weight, mean, sd).") from None
            if not (
                np.isfinite(parts).all()
                and all(w >= 0 and s > 0 for w, _, s in parts)
                and any(w > 0 for w, _, _ in parts)
            ):
                raise InputError(f"model: {group} needs finite, positive weights and sds.")
            object.__setattr__(self, group, tuple(part for part in parts if part[0] > 0))
        total = sum(w for w, _, _ in (*self.null, *self.alt))
        if abs(total - 1) > 1e-4:
            raise InputError(f"model: the weights sum to {total:.6g}; make them sum to 1.")

    @property
    def share(self) -> float:
        """π, the share of markers that have an effect."""
        return sum(w for w, _, _ in self.alt)
