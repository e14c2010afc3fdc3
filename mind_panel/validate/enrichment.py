"""Gene-set enrichment of a selection, by a test that allows for gene length and LD.

A long gene holds more markers, so it is selected more often, and one signal selects all the genes
around it. So each gene gets its own chance of selection, from rotating the list along the genome
and a regression on its length and surroundings. The genes of a set that lie close together count
once, and the number of such clusters with a selected gene is referred to its exact distribution.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, logit
from scipy.stats import false_discovery_control, hypergeom

from mind_panel.analysis.selection import Selection, select
from mind_panel.analysis.summaries.headline import size_of
from mind_panel.genome.clumping import window
from mind_panel.genome.keys import Sorted, run_starts
from mind_panel.model import Bools, Floats, Ints, require_kind
from mind_panel.stats.chunks import totals
from mind_panel.validate.rankings import tested
from mind_panel.validate.result import ValidationResult
from mind_panel.validate.tested_genes import TestedGenes

CLUSTER = 1_000_000
"""Genes of a set with a gap of at most this many bases count as one."""
SURROUNDINGS = 250_000
"""Genes within this many bases are a gene's neighbours, whose signals can select it."""
ROTATION_STEP = 5_000
"""Markers within this many bases are mostly in LD, and turn as one."""
CONTAINED, BEYOND_CHANCE = 0.8, 1e-7
"""A gene list was built from a set if one holds this share of the other, with a p below this. The
p allows for ten thousand sets, of which a small one can lie inside a long list by chance."""
REPORTED_FDR = 0.05
"""The FDR at which the summary counts the enriched sets."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Enrichment(ValidationResult):
    """Table ``sets``, from the smallest p up."""

    selection: Selection
    """The list that was tested: the one given, less the help of any EDS that was left out."""


def enrich(selection: Selection, sets: Any, *, without: Iterable[str] = ()) -> Enrichment:
    """Test which gene sets hold more of a selection's genes than chance gives.

    Parameters
    ----------
    sets
        A GMT file, a public entry such as ``"public:reactome"``, or a mapping of names to genes.
    without
        EDSs that draw on the same knowledge as the sets. The list is made again without them, and
        without any gene list that visibly holds a set or is held by one.

    Returns
    -------
    Enrichment
        A row per ``set`` with a tested gene: its ``genes`` and how many are ``selected``; its
        ``loci`` with a selected gene and the number ``expected``; the mid-``p`` of that, and its BH
        ``q``; the paper's ``p_hypergeometric``, which gene length and LD mislead; both again for as
        many genes from the bottom of the ranking; and all its selected ``members``.
    """
    require_kind(selection, Selection, "select")
    fit = selection.fit
    genes = TestedGenes.of(fit)
    about, members = genes.sets(sets)
    kept = np.diff(members.indptr) > 0
    about, members = about[kept], members[kept]
    selection, notes = _without_circular(selection, genes, members, without)

    chosen = genes.holds @ genes.per_segment(rows=selection.rows) > 0
    strength = genes.highest(selection.fit.log_odds(selection.settings.on, joint=False))
    bottom = np.zeros(len(genes), bool)
    bottom[np.argsort(strength, kind="stable")[: chosen.sum()]] = True
    clusters, size = _Clusters.of(genes, members), np.diff(members.indptr)

    def hypergeometric(picked: Bools) -> Floats:
        return hypergeom.sf(members @ picked - 1, len(genes), picked.sum(), size)

    features, offset = _features(genes), _by_rotation(genes, selection.rows)
    loci, expected, p = clusters.test(chosen, _chances(features, offset, chosen))
    # A gene is at the bottom only if all its markers are, which rotation says nothing about.
    fewness = np.column_stack([features, np.log(genes.markers), 1 / genes.markers])
    table = about.assign(
        genes=size,
        selected=(members @ chosen).astype(int),
        loci=loci,
        expected=expected,
        p=p,
        q=false_discovery_control(p),
        p_hypergeometric=hypergeometric(chosen),
        p_bottom=clusters.test(bottom, _chances(fewness, 0 * offset, bottom))[2],
        p_bottom_hypergeometric=hypergeometric(bottom),
        members=_named(genes, members, np.flatnonzero(chosen), strength),
    ).sort_values(["p", "set"], ignore_index=True)
    enriched, control = (
        np.count_nonzero(q < REPORTED_FDR)
        for q in (table["q"], false_discovery_control(table["p_bottom"]))
    )
    summary = (
        f"{chosen.sum():,} of {len(genes):,} tested genes are selected. Sets enriched at an FDR of "
        f"{REPORTED_FDR}: {enriched:,} of {len(table):,}. With the bottom genes: {control:,}."
    )
    if not kept.all():
        notes.append(f"Sets left out, since they have no tested gene: {(~kept).sum():,}.")
    return Enrichment(
        summary=summary, tables={"sets": table}, notes=tuple(notes), selection=selection
    )


def _without_circular(
    selection: Selection, genes: TestedGenes, members: csr_array, without: Iterable[str]
) -> tuple[Selection, list[str]]:
    fit = selection.fit
    names = {without} if isinstance(without, str) else set(without)
    for eds in fit.eds:
        score = eds.table["score"]
        if eds.name in fit.used and eds.level == "gene" and score.nunique() <= 2:
            found = genes.find(eds.table[score == score.max()])
            if _built_from(np.isin(np.arange(len(genes)), found), members):
                names.add(eds.name)
    if not names:
        return selection, []
    listed = ", ".join(sorted(names))
    if not selection.by_rule:
        return selection, [f"The list was picked by hand, so {listed} may have shaped it."]
    own = selection.settings.list_choices()
    again = select(fit.refit(eds={name: {"use": "off"} for name in names}), **own)
    return again, [
        f"The list is made again without {listed}, which would make the test circular: "
        f"{size_of(again)} in place of {len(selection):,}."
    ]


def _built_from(listed: Bools, members: csr_array) -> bool:
    """Say whether a list nearly holds some set, or a set the list, far beyond chance."""
    shared, size = members @ listed, np.diff(members.indptr)
    near = shared >= CONTAINED * np.minimum(size, listed.sum())
    return bool(
        (
            hypergeom.sf(shared[near] - 1, listed.size, listed.sum(), size[near]) < BEYOND_CHANCE
        ).any()
    )


def _features(genes: TestedGenes) -> Floats:
    """Return the regressors: each gene's length, and how many genes lie around it."""
    length = genes.end - genes.start
    measures: list[Floats | Ints] = [np.where(length > 0, length, np.median(length))]
    if genes.fit.study.level == "gene":
        measures.append(genes.markers)
    else:
        low, high = window(genes.start, SURROUNDINGS)[0], window(genes.end, SURROUNDINGS)[1]
        first, stop = Sorted.of((genes.start + genes.end) // 2).between(low, high)
        measures.append(stop - first)
    logs = np.log1p([own for own in measures if np.ptp(own)]).reshape(-1, len(genes))
    logs = (logs - logs.mean(axis=1, keepdims=True)) / logs.std(axis=1, keepdims=True)
    return np.vstack([np.ones(len(genes)), logs, np.maximum(logs - 1, 0)]).T


def _by_rotation(genes: TestedGenes, selected: Ints) -> Floats:
    """Return the log-odds that a gene holds a selected marker, were the list rotated at random.

    The list turns over the genome's tested 5 kb steps, since markers closer than that are mostly
    in LD. A gene of k steps misses the list when it falls inside a gap between selected steps.
    Fitting the effect of k instead would absorb the signal of a chip that is dense at known loci.
    """
    if genes.fit.study.level == "gene":
        return np.zeros(len(genes))
    along = genes.fit.index.by_place
    steps = along.keys[tested(genes.fit)[along.rows]] // ROTATION_STEP
    steps = steps[run_starts(steps)]
    at = np.flatnonzero(np.isin(steps, genes.fit.index.places(selected) // ROTATION_STEP))
    if not at.size:
        return np.zeros(len(genes))
    k = np.searchsorted(steps, genes.end // ROTATION_STEP, "right")
    k -= np.searchsorted(steps, genes.start // ROTATION_STEP)
    gaps = np.sort(np.diff(at, append=at[0] + steps.size))
    wider = np.searchsorted(gaps, k)
    room = np.append(np.cumsum(gaps[::-1])[::-1], 0)[wider] - k * (gaps.size - wider)
    return -logit(np.clip(room / steps.size, 1e-3, 1 - 1e-9))


def _chances(features: Floats, offset: Floats, chosen: Bools) -> Floats:
    """Fit each gene's chance of being chosen, by logistic regression with a unit ridge."""
    if chosen.all() or not chosen.any():
        return chosen.astype(float)
    ridge = np.diag(np.arange(features.shape[1]) > 0)
    beta = np.zeros(features.shape[1])
    for _ in range(100):
        chance = expit(offset + features @ beta)
        curvature = (features.T * (chance * (1 - chance))) @ features + ridge
        step = np.linalg.solve(curvature, features.T @ (chosen - chance) - ridge @ beta)
        change = np.abs(features @ step).max()
        beta += step / max(1, change / 4)
        if change < 1e-8:
            break
    return expit(offset + features @ beta)


@dataclass(frozen=True, eq=False)
class _Clusters:
    """The members of all sets, end to end, cut into runs of neighbours."""

    gene: Ints
    fresh: Floats
    """The share of each member's markers that no earlier member of its set holds."""
    first: Ints
    """Where each cluster begins among the members."""
    owner: Ints
    """Each cluster's set."""

    @classmethod
    def of(cls, genes: TestedGenes, members: csr_array) -> _Clusters:
        members.sort_indices()
        gene = members.indices
        owner = np.repeat(np.arange(members.shape[0]), np.diff(members.indptr))
        start, end = genes.start[gene], genes.end[gene]
        reach = pd.Series(end).groupby(owner).cummax().to_numpy()
        before = np.where(run_starts(owner), 0, np.roll(reach, 1))
        fresh = np.ones(gene.size)
        if genes.fit.study.level != "gene":
            first, stop = genes.fit.index.by_place.between(genes.start, genes.end)
            taken = pd.Series(stop[gene]).groupby(owner).cummax().to_numpy()
            taken = np.maximum(np.where(run_starts(owner), 0, np.roll(taken, 1)), first[gene])
            fresh = np.maximum(stop[gene] - taken, 0) / (stop - first)[gene]
        opens = np.flatnonzero((before == 0) | (start == 0) | (start - before > CLUSTER))
        return cls(gene, fresh, opens, owner[opens])

    def test(self, chosen: Bools, chance: Floats) -> tuple[Ints, Floats, Floats]:
        """Return each set's clusters that hold a chosen gene, the number expected, and the mid-p.

        A cluster's genes are taken to be chosen independently, apart from the markers that they
        share. That overstates its chance under LD, which errs on the safe side.
        """
        hazard = -np.log1p(-np.minimum(chance, 1 - 1e-12))[self.gene]
        joint = np.add.reduceat(hazard * self.fresh, self.first)
        own = -np.expm1(-np.maximum(joint, np.maximum.reduceat(hazard, self.first)))
        held = np.logical_or.reduceat(chosen[self.gene], self.first)
        hits, expected = np.bincount(self.owner, held).astype(int), totals(self.owner, own)
        return hits, expected, _mid_p(own, self.owner, hits)


def _mid_p(chance: Floats, owner: Ints, hits: Ints) -> Floats:
    """Return P(X > x) + P(X = x)/2 for each owner's sum of independent Bernoulli variables."""
    sizes, p = np.bincount(owner), np.empty(hits.size)
    starts = np.cumsum(sizes) - sizes
    for batch in np.array_split(np.argsort(sizes), 1 + sizes.size // 256):
        x = hits[batch][:, None]
        mass = np.zeros((batch.size, x.max() + 2))  # the last column takes all larger sums
        mass[:, 0] = 1
        for step in range(sizes[batch].max()):
            own = np.where(step < sizes[batch], chance.take(starts[batch] + step, mode="clip"), 0)
            moved = mass[:, :-1] * own[:, None]
            mass[:, :-1] -= moved
            mass[:, 1:] += moved
        p[batch] = (mass * (np.sign(np.arange(mass.shape[1]) - x) + 1) / 2).sum(axis=1)
    return p.clip(max=1)


def _named(genes: TestedGenes, members: csr_array, chosen: Ints, strength: Floats) -> list[str]:
    """Name each set's chosen genes, strongest first."""
    order = chosen[np.argsort(-strength[chosen], kind="stable")]
    held, names = members[:, order].sorted_indices(), genes.names[order]
    return [", ".join(names[own]) for own in np.split(held.indices, held.indptr[1:-1])]
