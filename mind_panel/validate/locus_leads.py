"""One marker for each candidate locus, so that a comparison or a plan can count loci."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.selection.loci import Loci, candidate_loci
from mind_panel.genome.keys import run_starts
from mind_panel.model import Floats, InputError, Ints

Unit = Literal["marker", "locus"]


def unit_of(fit: Fit, unit: Unit | None) -> Unit:
    """Return "marker" or "locus": the unit that is asked for, or else that of the fit."""
    if unit not in (None, "marker", "locus"):
        raise InputError(f"unit cannot be {unit!r}: give marker or locus.")
    return unit or ("locus" if fit.settings.unit == "locus" else "marker")


def loci_by_cltdr(fit: Fit) -> Loci:
    """Return the candidate loci as the EDSs shape them, whatever rule the fit selects by."""
    return candidate_loci(fit, fit.settings.replace(on="cltdr", procedure="top", n=len(fit)))


@dataclass(frozen=True, eq=False)
class LocusLeads:
    """The loci that some rows reach, each under its lead or else under its best such marker."""

    rows: Ints
    lead: Ints
    """The study row of each locus's own lead."""
    merits: dict[str, Floats]
    """At ``rows`` of the study: the locus's highest −log10 "p", and its log-odds by "cltdr"."""

    @classmethod
    def among(cls, fit: Fit, rows: Ints) -> LocusLeads:
        """Choose among ``rows``. Those too weak to be part of any locus play no part."""
        loci = loci_by_cltdr(fit)
        rows = rows[np.isin(rows, loci.members, kind="table")]
        lead, neglog10p = loci.lead_of(rows), fit.study.table["neglog10p"].to_numpy()[rows]
        odds = fit.log_odds_at(rows, "cltdr", joint=False)
        order = np.lexsort((fit.index.hashes[rows], -odds, rows != lead, lead))
        first = np.flatnonzero(run_starts(lead[order]))
        chosen, lead = rows[order][first], lead[order][first]
        merits = {name: np.full(len(fit), -np.inf) for name in ("p", "cltdr")}
        merits["p"][chosen] = np.maximum.reduceat(neglog10p[order], first)
        merits["cltdr"][chosen] = loci.log_odds_of(lead)
        return cls(chosen, lead, merits)
