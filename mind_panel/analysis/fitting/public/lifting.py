"""Bring the inputs that are on the other human build to that of the study."""

from dataclasses import dataclass, field, replace

from mind_panel import io
from mind_panel.analysis.fitting.public.entries import CHAIN, Entries
from mind_panel.genome.builds import CURRENT, BuildClashError, likely_build
from mind_panel.genome.keys import RSID
from mind_panel.genome.liftover import lift
from mind_panel.model import EDS, Genes, Study, Table
from mind_panel.public_data import ENTRIES
from mind_panel.public_data.download import is_at_hand

_SAMPLE = 1_000


@dataclass
class Lifter:
    """Lifts tables to the build of ``target``: the study, or the genes of a study of genes."""

    study: Study
    target: Table
    entries: Entries
    may_download: bool
    """Whether the user has named public data or a build. If not, the network is left alone."""
    lifted: set[str] = field(default_factory=set)
    """The roles of the tables that it has lifted."""

    def __call__[AnyTable: Table](self, table: AnyTable, role: str) -> AnyTable:
        """Return a table on the target's build. ``role`` tells it apart from the others."""
        if not {"pos", "start"} & {*table.table} or self._matches_by_name(table):
            return table
        ours, theirs = likely_build(self.target), likely_build(table)
        if ours is None or {ours, theirs} != {*CURRENT}:
            return table
        source = table.source
        if (
            source.public
            and "build" not in source.options
            and ours in ENTRIES[source.public].builds
        ):
            return self.entries.stage("Reading", _on_build, table, ours, of=role)
        clash = (
            f"{table.name}: its positions are on {theirs}, but those of {self.target.name} are on "
            f"{ours}."
        )
        if not (self.may_download or all(map(is_at_hand, ENTRIES[CHAIN].files_for(ours)))):
            raise BuildClashError(
                f"{clash} To have it lifted over, turn on public evidence, or run mind-panel "
                "fetch chain (1 MB) once. If this is mistaken, state each file's build."
            )
        if (chain := self.entries.chain(ours)) is None:
            raise BuildClashError(
                f"{clash} It cannot be lifted over. {self.entries.missing[CHAIN]}"
            )
        self.lifted.add(role)
        return self.entries.stage("Lifting over", lift, table, chain, ours, of=role)

    def _matches_by_name(self, table: Table) -> bool:
        """Say whether markers can do without positions, since both tables name them by rsID."""
        return "pos" in table.table and all(
            self.entries.stage("", _has_rsids, one, of=one.name) for one in (self.study, table)
        )


def _on_build[AnyTable: Table](table: AnyTable, build: str) -> AnyTable:
    """Read a public entry again from its own file for a build, which is better than lifting it."""
    reader = "eds" if isinstance(table, EDS) else "genes" if isinstance(table, Genes) else "regions"
    options = {**table.source.options, "name": table.name, "build": build}
    return io.reread(reader, replace(table.source, options=options))


def _has_rsids(table: Table) -> bool:
    ids = table.table["id"].iloc[:: 1 + len(table) // _SAMPLE]
    return bool(ids.str.lower().str.count(RSID).gt(0).mean() > 0.5)
