"""One marker in detail: the steps from π to its clTDR, and what its effect may be."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from mind_panel.analysis.fitting.cltdr import Cltdr
from mind_panel.analysis.fitting.pipeline import Result
from mind_panel.analysis.fitting.posterior import Posterior
from mind_panel.analysis.fitting.says import Tilts
from mind_panel.model import Ints, Reals
from mind_panel.stats.chunks import chunks
from mind_panel.stats.effect_sizes import EffectPosterior
from mind_panel.stats.tilt import Tilt, multipliers

BASELINE, STUDY, REFITTED = "baseline", "study", "refitted model"


def steps(result: Result, place: int) -> pd.DataFrame:
    """Return a row per step. The first two add up to logit ℓTDR, and all to logit clTDR.

    ``place`` is −1 for a marker that is left out, whose steps are NaN.
    """
    alone, combined = result.posterior("ltdr"), result.posterior("cltdr")
    baseline, ltdr = alone.prior_log_odds[place], alone.log_odds[place]
    rows = [(BASELINE, "", baseline), (STUDY, "", ltdr - baseline)]
    if isinstance(result.cltdr, Cltdr):
        by_eds = _eds_steps(result, result.cltdr, place)
        rest = combined.log_odds[place] - ltdr - sum(value for _, _, value in by_eds)
        rows += [(REFITTED, "", rest), *by_eds]
    table = pd.DataFrame(rows, columns=["source", "part", "log_odds"])
    if place < 0:
        table["log_odds"] = np.nan
    return table.assign(probability=expit(table["log_odds"].cumsum()))


def _eds_steps(result: Result, cltdr: Cltdr, place: int) -> list[tuple[str, str, float]]:
    """Split what the EDSs add. Where they act together, each has its share of the sum."""
    places, terms = np.array([place]), [cltdr.terms[name] for name in result.used]
    shifts = np.array([t.shifts.take(t.ranked.by_marker(t.ranked.slot, places)[0]) for t in terms])
    over = cltdr.baseline[cltdr.scaled.markers.fold[place]] + shifts.sum() - cltdr.ceiling
    gains = np.maximum(shifts, 0)
    if 0 < over <= gains.sum():
        shifts -= gains * over / gains.sum()
    parts: dict[str, list[float | None]] = {"likelihood": list(shifts)}

    size, direction = _tilts(cltdr, places)
    if size.any() or direction.any():
        tilt, cell = (
            Tilt.of(cltdr.model, result.ltdr.statistics),
            result.ltdr.statistics.cell[places],
        )
        by_size = np.log(tilt.factors(cell, size, 0 * direction)[1])[0]
        by_direction = np.log(tilt.factors(cell, size, direction)[1])[0] - by_size
        each = [Tilts(cltdr.scaled.markers, [term]) for term in terms]
        parts["size"] = _shared_out(by_size, [t.size(places) if t.sized else None for t in each])
        claims = [t.direction(places) if t.directed else None for t in each]
        parts["direction"] = _shared_out(by_direction, claims)
    return [
        (name, part, float(value))
        for at, name in enumerate(result.used)
        for part, values in parts.items()
        if (value := values[at]) is not None
    ]


def _shared_out(total: float, claims: Sequence[Reals | None]) -> list[float | None]:
    whole = sum(float(claim[0]) for claim in claims if claim is not None) or 1.0
    return [None if claim is None else total * float(claim[0]) / whole for claim in claims]


def _tilts(cltdr: Posterior, places: Ints) -> tuple[Reals, Reals]:
    terms = list(cltdr.terms.values()) if isinstance(cltdr, Cltdr) else []
    tilts = Tilts(cltdr.scaled.markers, terms)
    return tilts.size(places), tilts.direction(places)


def effect_posterior(result: Result, places: Ints, on: str) -> EffectPosterior:
    """Return what the effects of the markers at these places may be, each by its own statistic."""
    posterior = result.posterior(on, joint=False)
    means = np.array(posterior.model.alt)[:, 1]
    chance = np.where(places < 0, np.nan, expit(posterior.log_odds[places]))
    factors = multipliers(means, *_tilts(posterior, places))
    return EffectPosterior(posterior.scaled.z[places], chance, posterior.model, factors)


def effects_frame(result: Result, rows: Ints, on: str) -> pd.DataFrame:
    """Return the chance of a wrong sign and the corrected effect of these rows of the study."""
    markers = result.ltdr.scaled.markers
    table, places = markers.study.table, markers.place_of_row[rows]
    wrong, kept = np.empty((2, rows.size))
    for part in chunks(rows.size):
        posterior = effect_posterior(result, places[part], on)
        wrong[part] = posterior.wrong_sign()
        kept[part] = posterior.mean() / np.where(posterior.z == 0, np.inf, posterior.z)
    frame = pd.DataFrame(
        {"wrong_sign": np.nan if markers.study.folded else wrong}, table.index[rows]
    )
    for column in ("z", "beta"):
        known = table[column].to_numpy(float, na_value=np.nan)[rows] if column in table else np.nan
        frame[f"{column}_corrected"] = known * kept
    return frame
