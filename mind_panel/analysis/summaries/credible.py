"""Within each locus, which marker is the cause: credible sets, and priors for SuSiE."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from mind_panel.analysis.selection import Selection
from mind_panel.analysis.selection.linkage import panel_of
from mind_panel.analysis.selection.loci import agreement, candidate_loci, marker_families
from mind_panel.analysis.summaries.units import as_loci
from mind_panel.genome.clumping import window
from mind_panel.model import Floats, InputError, Ints
from mind_panel.stats.loci import credible_set, strength, traits

LEVEL = 0.95
ONE_CAUSE = (
    "A credible set assumes that its locus has one cause, and that the study tested it. Otherwise "
    "it holds the markers that best stand in for the strongest cause."
)
WEAKEST = (0.5, 0.9)
"""The least share of its lead's |z| that a marker needs to be the cause of the lead's signal:
beside the lead, and at the edge of the locus. LD fades with distance, so a far one must be nearly
as strong. Without this, unrelated peaks would fill the set of a weak locus."""


class _Around(NamedTuple):
    """The analysed markers within ``locus_distance`` of a lead, along the genome."""

    lead: int
    rows: Ints
    gap: Ints
    """Each one's distance from the lead, in bases."""
    neglog10p: Floats
    agreement: Floats
    traits: Floats


def _surroundings(listed: Selection) -> Iterator[_Around]:
    fit, settings, along = listed.fit, listed.settings, listed.fit.index.by_place
    families, density = marker_families(fit, settings), candidate_loci(fit, settings).density
    places = fit.index.places(listed.rows)
    spans = map(slice, *along.between(*window(places, 1000 * settings.locus_distance)), strict=True)
    for lead, place, span in zip(listed.rows, places, spans, strict=True):
        for family in families:
            at = np.searchsorted(family.rows, along.rows[span].astype(family.rows.dtype))
            own = family.rows.take(at, mode="clip") == along.rows[span]
            rows, at, gap = along.rows[span][own], at[own], np.abs(along.keys[span][own] - place)
            if lead in rows:
                evidence = family.neglog10p[at], agreement((family,), at)
                own_traits = traits(family.prior_log_odds[at], density[rows])
                yield _Around(lead, rows, gap, *evidence, own_traits)


def _stacked(parts: list[tuple[Ints, Floats]]) -> tuple[Ints, Ints, Floats]:
    """Join each locus's rows and values, and put the locus's place in the list before them."""
    locus = np.repeat(np.arange(len(parts)), [len(rows) for rows, _ in parts])
    rows = np.concatenate([np.empty(0, np.intp), *(rows for rows, _ in parts)])
    return locus, rows, np.concatenate([np.empty(0), *(values for _, values in parts)])


def credible_rows(listed: Selection, level: float = LEVEL) -> tuple[Ints, Ints, Floats]:
    """Return, for each member of a set: its locus's place in the list, its row and its chance."""
    settings, panel, sets = listed.settings, panel_of(listed.fit), []
    found = candidate_loci(listed.fit, settings)
    for near in _surroundings(listed):
        z, owner = strength(near.neglog10p), found.lead_of(near.rows)
        least = np.interp(near.gap, (0, 1000 * settings.locus_distance), WEAKEST)
        free = (owner == near.lead) | (owner < 0)
        possible = np.flatnonzero(free & (z >= least * z[near.rows == near.lead]))
        if panel:
            possible = possible[~(panel.r2(near.lead, near.rows[possible]) < settings.locus_r2)]
        log_odds = found.causes.log_odds(
            z[possible], near.agreement[possible], near.traits[possible]
        )
        members, chance = credible_set(log_odds, level)
        sets.append((near.rows[possible[members]], chance))
    return _stacked(sets)


def _weights(listed: Selection) -> tuple[Ints, Ints, Floats]:
    """Return the same for all markers round each lead, with each one's prior share of the cause."""
    causes = candidate_loci(listed.fit, listed.settings).causes
    around = _surroundings(listed)
    return _stacked([(near.rows, softmax(causes.log_weights(near.traits))) for near in around])


def _table(listed: Selection, locus: Ints, rows: Ints, columns: list[str]) -> pd.DataFrame:
    study = listed.fit.study.table
    table = study.filter(["id", "chr", "pos", *columns]).iloc[rows].reset_index(drop=True)
    table.insert(0, "lead", study["id"].iloc[listed.rows[locus]].array)
    table.insert(0, "locus", locus + 1)
    return table


def credible_sets(selection: Selection, level: float = LEVEL) -> pd.DataFrame:
    """Return a row per member of each locus's credible set, best first within a locus.

    A set is the fewest markers that hold the locus's cause with a chance of ``level``, given the
    study and the EDSs. It assumes that the locus has one cause, and that the study tested it.

    Returns
    -------
    pandas.DataFrame
        The ``locus`` and its ``lead``, as in `loci`; the member's ``id``, ``chr``, ``pos``, ``p``
        and ``neglog10p``; ``pip``, its chance of being the cause if the locus is real;
        ``prior_weight``, that chance before the study is seen; its ``r2`` with the lead, where
        the fit has genotypes; and its study ``row``.

    Raises
    ------
    InputError
        If the level is not between 0 and 1, or the study is not one of variants with positions.
    """
    if not 0 < level < 1:
        raise InputError(f"level cannot be {level!r}: give a chance between 0 and 1, such as 0.95.")
    listed = as_loci(selection)
    locus, rows, chance = credible_rows(listed, level)
    of_locus, near, weight = _weights(listed)
    at = pd.Index(of_locus << 32 | near).get_indexer(locus << 32 | rows)
    table = _table(listed, locus, rows, ["p", "neglog10p"])
    table = table.assign(pip=chance, prior_weight=weight[at])
    if panel := panel_of(listed.fit):
        r2 = [panel.r2(lead, rows[locus == number]) for number, lead in enumerate(listed.rows)]
        table["r2"] = np.concatenate([np.empty(0), *r2])
    return table.assign(row=rows)


def susie_priors(selection: Selection) -> pd.DataFrame:
    """Return a row per marker within ``locus_distance`` of each lead, along the genome.

    A locus's ``prior_weight`` sums to 1, and is what SuSiE takes as ``prior_weights``. It comes
    from the EDSs and not from z, so SuSiE counts nothing twice. ``z`` is the study's own, for the
    ``effect_allele``. A marker between two leads has a row under each.
    """
    listed = as_loci(selection)
    locus, rows, weight = _weights(listed)
    signed = ["z"] if listed.fit.study.signed else []
    table = _table(listed, locus, rows, ["effect_allele", "other_allele", *signed, "n"])
    return table.assign(prior_weight=weight, row=rows)
