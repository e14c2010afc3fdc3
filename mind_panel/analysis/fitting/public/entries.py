"""The catalogue's entries as one fit takes them: each read once, and each recorded as used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import pandas as pd

from mind_panel import io
from mind_panel.genome.liftover import Chain, read_chain
from mind_panel.model import EDS, Genes, Note, Source, Table
from mind_panel.public_data import ENTRIES, Unavailable, naming
from mind_panel.public_data.prepare import prepared

LD_SCORES, GENES, CHAIN, ORTHOLOGS = "ld_scores_eur", "genes_human", "chain", "orthologs_mouse"


class Stage(Protocol):
    """The pipeline's way to call a function, which gives the earlier value for equal arguments."""

    def __call__[T](
        self, step: str, function: Callable[..., T], *arguments: Any, of: str = ""
    ) -> T: ...


@dataclass
class Entries:
    """Reads entries through the pipeline's stages. One that cannot be had is None, and is noted."""

    stage: Stage
    missing: dict[str, Unavailable] = field(default_factory=dict)

    def genes(self, build: str) -> Genes | None:
        return self._get(GENES, _read_genes, build)

    def ld_scores(self) -> EDS | None:
        return self._get(LD_SCORES, _read_ld_scores)

    def chain(self, build: str) -> Chain | None:
        """Return the chain that leads to a build."""
        return self._get(CHAIN, _read_chain, build)

    def orthologs(self) -> Table | None:
        return self._get(ORTHOLOGS, _read_orthologs)

    def evidence(self, name: str, build: str) -> list[EDS]:
        """Return an entry's EDS, or all the members of its family."""
        return self._get(name, _read_evidence, name, build if ENTRIES[name].builds else "") or []

    def notes(self) -> list[Note]:
        """Say which entries are missing, and then each different cause with its cure."""
        causes = dict.fromkeys(map(str, self.missing.values()))
        if not causes:
            return []
        without = f"The analysis does without {', '.join(self.missing)}, which could not be had."
        return [Note(without, naming.INCOMPLETE), *(Note(cause, "advice") for cause in causes)]

    def _get[T](self, name: str, read: Callable[..., T], *arguments: Any) -> T | None:
        of = " ".join(dict.fromkeys([name, *filter(None, arguments)]))
        found = self.stage("Reading", _attempt, read, *arguments, of=of)
        if isinstance(found, Unavailable):
            self.missing[name] = found
            return None
        return found


def _attempt[T](read: Callable[..., T], *arguments: Any) -> T | Unavailable:
    """Return a failure as a value, so that a refit does not wait for the same download again."""
    try:
        return read(*arguments)
    except Unavailable as error:
        return error


def _read_genes(build: str) -> Genes:
    return io.read_genes(Source(public=GENES), build=build)


def _read_ld_scores() -> EDS:
    return io.read_ld_scores(Source(public=LD_SCORES))


def _read_chain(build: str) -> Chain:
    return read_chain(prepared(ENTRIES[CHAIN], build).path)


def _read_orthologs() -> Table:
    names = {"gene_id": "human", "symbol": "human_symbol", "mouse_id": "mouse"}
    pairs = pd.read_parquet(prepared(ENTRIES[ORTHOLOGS]).path).rename(columns=names)
    pairs = pairs.reindex(columns=[*names.values(), "mouse_symbol"]).astype("str")
    return Table(name=ORTHOLOGS, table=pairs)


def _read_evidence(name: str, build: str) -> list[EDS]:
    source = Source(public=name)
    if naming.is_family(source):
        return io.read_eds_each(source)
    return [io.read_eds(source, build=build or None)]
