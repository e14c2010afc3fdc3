"""A study's candidate loci, each with the chance that its lead's association is real.

The rules see them as families, just as they see markers, so every procedure can select loci.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mind_panel.analysis.fitting.family import Family
from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.fitting.per_family import per_family
from mind_panel.analysis.selection.families import values_at
from mind_panel.analysis.selection.linkage import panel_of
from mind_panel.analysis.selection.peaks import PEAK, Peaks, find_peaks
from mind_panel.model import Floats, InputError, Ints
from mind_panel.settings import Settings
from mind_panel.settings.procedures import PROCEDURES
from mind_panel.stats.loci import (
    Causes,
    fit_causes,
    log_agreement,
    trait_groups,
    traits,
)


@dataclass(frozen=True, eq=False)
class LocusFamily(Family):
    """Loci that share one error budget. Each is a member, and stands in the row of its lead."""

    markers: int
    """How many markers the leads were picked from: BH counts them all as tests."""
    mean_prior: float
    """The mean prior of all those markers, against which BH weighs a lead's."""


@dataclass(frozen=True, eq=False)
class Loci:
    """Every candidate locus of a study, whether or not a rule would select it."""

    families: tuple[LocusFamily, ...]
    members: Ints
    """The study rows of the markers that are part of a locus, ascending."""
    lead: Ints
    """The study row of each member's lead."""
    log_odds: Floats
    """For each member, the log-odds that its lead's association is real."""
    causes: Causes
    density: NDArray[np.uint8]
    """How densely the markers lie round each study row, from `density_levels`."""
    unplaced: int
    """How many markers would be members if they had a position."""

    def lead_of(self, rows: Ints) -> Ints:
        """Return the lead of each study row's locus, or −1 for a row that is part of none."""
        at = np.searchsorted(self.members, rows)
        return np.where(np.append(self.members, -1)[at] == rows, np.append(self.lead, -1)[at], -1)

    def log_odds_of(self, leads: Ints) -> Floats:
        return self.log_odds[np.searchsorted(self.members, leads)]


def has_loci(fit: Fit) -> bool:
    """Say whether the study is one of variants with positions."""
    return fit.study.level == "marker" and fit.families(joint=False)[0].block is not None


def require_loci(fit: Fit) -> None:
    """Refuse a study that can have no loci, and say why."""
    if fit.study.level != "marker":
        raise InputError(
            f"{fit.study.name}: loci are made of variants, and this is a study of "
            f"{fit.study.level}s. Select those themselves, with the unit marker."
        )
    if not has_loci(fit):
        raise InputError(f"{fit.study.name}: loci need marker positions. Add chr and pos columns.")


def marker_families(fit: Fit, settings: Settings) -> tuple[Family, ...]:
    """Return the markers whose priors shape the loci. A rule by p has no use for the EDSs'."""
    return fit.families("ltdr" if PROCEDURES[settings.procedure].by_p else settings.on, joint=False)


def candidate_loci(fit: Fit, settings: Settings) -> Loci:
    """Return the loci that these settings select from. They are kept while the fit's stages are."""
    require_loci(fit)
    shape = panel_of(fit), 1000 * settings.locus_distance, settings.locus_r2
    peaks = find_peaks(*fit.families("ltdr", joint=False), index=fit.index, shape=shape)
    return _loci(*marker_families(fit, settings), peaks=peaks)


def agreement(families: tuple[Family, ...], members: Ints) -> Floats:
    """Return the `log_agreement` of some members of these families; 0 if no EDS tells of signs."""
    if (direction := families[0].direction) is None:
        return np.zeros(len(members))
    z, rows = (values_at(families, name, members) for name in ("z", "rows"))
    return log_agreement(z, direction(rows).astype(float))


@per_family(keep=2)
def _loci(*families: Family, peaks: Peaks) -> Loci:
    fitted, prior = peaks.peak >= 0, values_at(families, "prior_log_odds", peaks.members)
    own = traits(prior, peaks.density[peaks.rows])
    priors = (family.prior_log_odds for family in families)
    groups = list(map(trait_groups, priors, peaks.family_density, strict=True))
    signs, peak = agreement(families, peaks.members), peaks.peak[fitted]
    causes = fit_causes(peaks.z[fitted], signs[fitted], own[fitted], peak, peaks.cut, groups[0])
    merit = causes.log_odds(peaks.z, signs, own)

    order = np.argsort(-merit, kind="stable")
    main, apart = order[fitted[order]], order[~fitted[order]]
    lead, r2 = np.empty(len(order), np.intp), np.full(len(order), np.nan)
    at, r2[main] = peaks.gather(peaks.rows[main], peaks.places[main], peaks.z[main])
    lead[main], lead[apart] = main[at], apart[:1]  # LD runs through the whole MHC: it is one locus.

    near = np.abs(peaks.places - peaks.places[lead]) <= PEAK
    backs_lead = np.where(np.isnan(r2), near, r2 >= peaks.least_r2)
    backing = np.bincount(lead, np.exp(merit - merit[lead]) * backs_lead, len(lead))
    log_odds = merit[lead] + np.log(backing[lead])

    found, start = [], 0
    for family, part, (sizes, levels) in zip(families, (main, apart), groups, strict=False):
        leads = part[lead[part] == part]
        mean_prior = float(np.average(expit(levels[:, 0]), weights=sizes))
        found.append(_of_leads(family, peaks.members[leads] - start, log_odds[leads], mean_prior))
        start += len(family.rows)
    by_row = np.argsort(peaks.rows)
    members = peaks.rows[by_row], peaks.rows[lead[by_row]], log_odds[by_row]
    return Loci(tuple(found), *members, causes, peaks.density, peaks.unplaced)


def _of_leads(family: Family, leads: Ints, log_odds: Floats, mean_prior: float) -> LocusFamily:
    """Return these members of a family as loci, which are taken to be independent."""
    kept: dict[str, Any] = {field.name: getattr(family, field.name) for field in fields(Family)}
    kept |= {name: value[leads] for name, value in kept.items() if isinstance(value, np.ndarray)}
    kept |= {"log_odds": log_odds, "known": False, "block": None, "design_effect": 1.0}
    return LocusFamily(**kept, markers=len(family.rows), mean_prior=mean_prior)
