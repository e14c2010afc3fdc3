"""Pipeline stage: posterior log-odds given the statistics of a marker's neighbours too."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mind_panel.analysis.fitting.family import Family
from mind_panel.analysis.fitting.null_scale import Scaled
from mind_panel.analysis.fitting.posterior import Posterior
from mind_panel.genome.matching import align
from mind_panel.io.ld import LD
from mind_panel.model import Bools, Floats, InputError, Ints, Progress, Study
from mind_panel.stats.dependence import blocks
from mind_panel.stats.dependence.sampler import Batch, Sampler, batches
from mind_panel.stats.dependence.windows import Band, Windows

MAX_SAMPLED = 250_000
"""The most markers that the GWAS model follows through whole blocks."""
_PROXIES = 10
"""How many neighbours on each side are asked whether a marker's sign is right."""
_QUICK_BLOCK = 100
"""A block of up to this many markers takes too little time to report."""


@dataclass(frozen=True, eq=False)
class JointFamily(Family):
    """A family whose log-odds allow for LD. Its members are in the order of the correlations."""

    engine: Windows | Sampler
    causal: bool
    """True under the GWAS model, where to have an effect is to be a cause."""


def is_causal(family: Family) -> bool:
    """Say whether a family's probabilities are about cause, and not association."""
    return isinstance(family, JointFamily) and family.causal


def models_dependence(study: Study, ld: LD, dependence: str) -> bool:
    """Say whether the probabilities are to use the neighbours' statistics too.

    For variants that turns the question into one of cause, which is slow and gives short lists, so
    it is done only on request. Their correlations otherwise shape the loci alone.
    """
    variants = study.level != "gene" or "effect_allele" in ld.table
    return dependence != "off" and not (dependence == "auto" and variants)


def _require_small(markers: int) -> None:
    if markers > MAX_SAMPLED:
        raise InputError(
            f"the GWAS model takes up to {MAX_SAMPLED:,} markers, and there are {markers:,}; give "
            "a chromosome at a time, or set dependence to off."
        )


@dataclass(frozen=True, eq=False)
class Chain:
    """Markers in the order of their correlations."""

    ld: LD
    members: Ints
    """Places in the family."""
    rows: Ints
    """Of ``ld``."""
    sign: Ints
    """Turns the reference's allele into the study's; 0 for a marker that stands alone."""
    z: Floats
    window: int
    blocks: tuple[tuple[Batch, ...], Floats] | None = None
    """Independent blocks for the sampler, and z as it goes with them."""

    @cached_property
    def groups(self) -> Ints:
        """The lengths of the runs that are independent of each other."""
        label, alone = self.ld.group[self.rows], self.sign == 0
        last = np.append((label[1:] != label[:-1]) | alone[1:] | alone[:-1], True)
        return np.diff(np.flatnonzero(last), prepend=-1)

    @cached_property
    def runs(self) -> Ints:
        """Each marker's stretch of at most a window, to stand for its block without positions."""
        first = np.repeat(self.groups.cumsum() - self.groups, self.groups)
        return first + (np.arange(len(first)) - first) // self.window

    def diagonals(self, width: int) -> Floats:
        result = self.ld.diagonals(self.rows, width)
        group = np.repeat(np.arange(len(self.groups)), self.groups)
        result[0] = 1
        for lag in range(1, width):
            together = group[:-lag] == group[lag:]
            result[lag, :-lag] *= self.sign[:-lag] * self.sign[lag:] * together
        return result

    @cached_property
    def band(self) -> Band:
        width = min(self.window, int(self.groups.max()))
        return Band(self.diagonals(width), self.groups).regular()

    def cut(self, progress: Progress | None) -> tuple[tuple[Batch, ...], Floats]:
        """Work out ``blocks``."""
        _require_small(len(self.rows))
        found, z = [], np.empty(len(self.z))
        positions = self.ld.table["pos"].to_numpy() if "pos" in self.ld.table else None
        for run in np.split(np.arange(len(self.rows)), self.groups.cumsum()[:-1]):
            rows, sign = self.rows[run], self.sign[run]
            along = None if positions is None else positions[rows]
            for part, r in blocks.cut(rows, along, self.ld.correlation):
                own, aligned = run[part], r * np.outer(sign[part], sign[part])
                if progress and len(own) > _QUICK_BLOCK:
                    progress(f"Measuring LD ({own[-1] + 1:,} of {len(z):,} markers)")
                z[own], matrix = blocks.reconciled(self.z[own], aligned, self.ld.samples)
                found.append((own, matrix))
        return batches(found), z

    def only(self, kept: Bools) -> Chain:
        return replace(
            self,
            members=self.members[kept],
            rows=self.rows[kept],
            sign=self.sign[kept],
            z=self.z[kept],
        )


@dataclass(frozen=True, eq=False)
class Linkage:
    """A study's markers lined up with their correlations. It does not depend on the priors."""

    chains: tuple[Chain, ...]
    """One per family."""
    causal: bool
    notes: tuple[str, ...]


def _lined_up(scaled: Scaled, ld: LD, sampled: bool) -> tuple[Ints, Ints, list[str]]:
    """Return each study row's row in ``ld`` and its sign, which is 0 where it has no use."""
    study = scaled.markers.study
    notes: list[str] = []
    if study.folded:
        raise InputError(
            f"correlations need signed statistics, and {study.name} has p-values alone; give "
            "effects or z, or set dependence to off."
        )
    if ld.by_row:
        if len(ld) != len(study):
            raise InputError(
                f"it has {len(ld):,} unnamed markers and {study.name} has {len(study):,} usable "
                "rows; give the markers' ids."
            )
        return np.arange(len(ld)), np.ones(len(ld), np.int8), notes
    if "effect_allele" in ld.table and "effect_allele" not in study.table:
        raise InputError(
            f"{study.name} has no alleles to align it with; name the study's effect_allele "
            "column, or set dependence to off."
        )
    found = align(scaled.markers.index, ld)
    sign = found.flip.copy()
    if "effect_allele" in study.table and "effect_allele" not in ld.table:
        sign = (found.rows >= 0).astype(np.int8)
        notes.append(f"{ld.name} names no alleles, so its signs are taken to be the study's.")
    usable = np.flatnonzero(sign)
    if sampled:
        _require_small(len(usable))
    rows = found.rows[usable]
    sign[usable] *= ld.varies(rows) & (np.bincount(rows)[rows] == 1)
    return np.maximum(found.rows, 0), sign, notes


def link(
    scaled: Scaled,
    ld: LD,
    dependence: str,
    window: int,
    known: bool,
    *,
    progress: Progress | None = None,
) -> Linkage:
    """Match the study's markers to ``ld``, align their alleles and put them in its order."""
    study, markers = scaled.markers.study, scaled.markers
    causal = dependence == "gwas"
    chains, missing, contrary = [], 0, 0
    try:
        rows, sign, notes = _lined_up(scaled, ld, causal and not known)
        rows, sign, hashes = map(markers.take, (rows, sign, markers.index.hashes))
        for part in (markers.fitted, slice(markers.fitted.stop, len(rows))):
            own, signs = rows[part], sign[part]
            along = ld.table["pos"].to_numpy()[own] if "pos" in ld.table else own
            order = np.lexsort((hashes[part], own, along, ld.group[own], signs == 0))
            chain = Chain(ld, order, own[order], signs[order], scaled.z[part][order], window)
            if causal and not known:
                # Learned effects are symmetric, so counting the reference's alleles loses nothing,
                # and the sampler takes the same path whichever alleles the study counts.
                chain = replace(chain, z=chain.z * chain.sign, sign=np.abs(chain.sign))
            missing += int((signs == 0).sum())
            if causal and len((chain := chain.only(chain.sign != 0)).rows):
                odd = blocks.contrary(chain.z, chain.diagonals(_PROXIES))
                chain, contrary = chain.only(~odd), contrary + int(odd.sum())
            if causal and not known and len(chain.rows):
                chain = replace(chain, blocks=chain.cut(progress))
            chains.append(chain)
        if missing + contrary == len(rows):
            raise InputError(f"it has no marker of {study.name}; check the ids and the build.")
    except InputError as error:
        raise InputError(f"{ld.name}: {str(error).removeprefix(f'{ld.name}: ')}") from None
    fate = "left out" if causal else "taken to be independent"
    notes.insert(0, _ABOUT_CAUSE if causal else _ABOUT_ASSOCIATION)
    if missing:
        notes.append(
            f"{missing:,} markers are {fate}: in {ld.name} they are absent, constant, repeated or "
            "of unknown strand."
        )
    if contrary:
        notes.append(f"{contrary:,} markers are left out: their sign goes against their proxies'.")
    return Linkage(tuple(chains), causal, tuple(notes))


_ABOUT_CAUSE = (
    "Under the GWAS model the probabilities are about cause: a marker counts as true only if it "
    "has an effect of its own, or best stands for a cause that was not tested. Set dependence to "
    "off for association."
)
_ABOUT_ASSOCIATION = (
    "Under the slides' model only the noise is correlated, and the probabilities are about "
    "association, not cause."
)


@dataclass(frozen=True, eq=False)
class Joint(Posterior):
    """A posterior that allows for LD. Markers that it leaves out have NaN log-odds."""

    joint_families: tuple[JointFamily, ...]
    linkage: Linkage

    @cached_property
    def families(self) -> tuple[Family, ...]:
        return self.joint_families

    @cached_property
    def log_odds_by_row(self) -> Floats:
        known = np.where(np.isnan(self.log_odds), -np.inf, self.log_odds)
        return self.scaled.markers.spread(known, -np.inf)


def _joint_family(
    family: Family, chain: Chain, causal: bool, method: str, seed: int, progress: Progress | None
) -> JointFamily:
    rng = np.random.default_rng(seed)
    z, prior, model = chain.z, family.prior_log_odds[chain.members], family.model
    if family.known and any(part[1:] != (0, 1) for part in model.null):
        raise InputError("correlations need a null of N(0, 1); change the model or leave them out.")
    exact = family.known and len(model.alt) == 1 and chain.ld.samples is None
    windows = not causal or method == "windows" or (exact and chain.groups.max() <= chain.window)
    engine: Windows | Sampler
    if causal and not (family.known and windows):
        stacked, z = chain.blocks or chain.cut(progress)
        engine = sampler = Sampler(stacked, model, prior)
        if not family.known:
            engine = sampler = sampler.learned(z, rng, progress)
            model, prior = sampler.model, sampler.prior_log_odds
    if windows:
        engine = Windows(chain.band, model, prior, causal)
        log_odds = engine.log_odds(chain.z[None], rng)[0]
    else:
        log_odds = sampler.log_odds(z[None], rng, progress)[0]
    members: dict[str, Any] = {
        name: getattr(family, name)[chain.members] for name in ("rows", "z", "neglog10p")
    }
    members["prior_log_odds"], members["log_odds"] = prior, log_odds
    members["block"] = chain.runs if family.block is None else family.block[chain.members]
    return JointFamily(**vars(family) | members, engine=engine, causal=causal)


def joint(
    marginal: Posterior,
    linkage: Linkage,
    method: str,
    seed: int,
    *,
    progress: Progress | None = None,
) -> Joint:
    """Return the posterior given all the statistics, with the marginal one's priors."""
    markers, families = marginal.scaled.markers, []
    prior, log_odds = np.full((2, len(marginal.log_odds)), np.nan)
    for family, chain in zip(marginal.families, linkage.chains, strict=False):
        if not len(chain.rows):
            continue
        try:
            own = _joint_family(family, chain, linkage.causal, method, seed, progress)
        except InputError as error:
            raise InputError(f"{chain.ld.name}: {error}") from None
        places = markers.place_of_row[own.rows]
        prior[places], log_odds[places] = own.prior_log_odds, own.log_odds
        families.append(own)
    return Joint(marginal.scaled, marginal.model, prior, log_odds, None, tuple(families), linkage)
