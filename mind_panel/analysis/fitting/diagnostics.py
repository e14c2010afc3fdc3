"""What a fit has learned about each EDS, as tables."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mind_panel.analysis.fitting import verdicts
from mind_panel.analysis.fitting.cltdr import Cltdr
from mind_panel.analysis.fitting.curves import Curve
from mind_panel.analysis.fitting.pipeline import Result, Tried
from mind_panel.analysis.fitting.ranks import Levels
from mind_panel.analysis.fitting.verdicts import Verdict
from mind_panel.analysis.fitting.weights import Term
from mind_panel.model import Floats
from mind_panel.stats.ranks import bins_of
from mind_panel.stats.tilt import multipliers

EDS_COLUMNS = (
    "name", "used", "verdict", "weight", "size", "direction", "z", "z_needed", "covered", "matched",
    "unmatched", "kappa", "psi", "overlap", "overlap_low", "overlap_high", "rho", "family",
    "origin", "use", "passes", "asks", "reason",
)  # fmt: skip
LARGE_FAMILY = 10
ALIKE, SLIGHTLY_ALIKE, SLIGHT_WEIGHT = 0.7, 0.2, 0.1
"""An EDS is said to repeat a weightier one if their votes are alike, or if they are slightly alike
and it is left with a slight weight. This changes the verdict's words, and no result."""


def _terms(result: Result) -> dict[str, Term]:
    return result.cltdr.terms if isinstance(result.cltdr, Cltdr) else {}


def asking(result: Result) -> tuple[str, ...]:
    """Return the EDSs that are held back, in whole or part, because their samples are unknown."""
    return tuple(
        name
        for name, one in result.tried.items()
        if one.verdict.name in verdicts.ASKING and one.choices.use == "auto"
    )


def eds_frame(result: Result) -> pd.DataFrame:
    """Return a row per EDS tried, in the order given."""
    terms, repeated, asks = _terms(result), _repeats(result), asking(result)
    rows: list[dict[str, Any]] = []
    for name, one in result.tried.items():
        term, tests, smooth = terms.get(name), one.curve.tests, one.curve.overall.smooth
        verdict, mapped = _worded(one, term, repeated.get(name)), tests.ranked.mapped
        noise = tests.ranked.noise
        weights = (None,) * 3 if term is None else (term.weight, term.size, term.direction)
        rows.append(
            {
                "name": name,
                "used": term is not None,
                "verdict": verdict.name,
                **{
                    column: 0.0 if weight is None else weight[-1]
                    for column, weight in zip(("weight", "size", "direction"), weights, strict=True)
                },
                "z": tests.z,
                "z_needed": one.mark,
                "covered": int(tests.tally.sizes.sum()),
                "matched": mapped.matched,
                "unmatched": mapped.found.size - mapped.matched,
                "kappa": smooth.kappa,
                "psi": smooth.psi,
                **dict(
                    zip(("overlap", "overlap_low", "overlap_high"), one.curve.overlap, strict=True)
                ),
                "rho": noise.correlation if noise and noise.shows else np.nan,
                "family": one.eds.family,
                "origin": one.eds.origin,
                "use": one.choices.use,
                "passes": one.verdict.name in verdicts.VOTING,
                "asks": name in asks,
                "reason": verdict.reason,
            }
        )
    frame = pd.DataFrame(rows, columns=list(EDS_COLUMNS))
    return frame if rows else frame.astype(dict.fromkeys(("used", "passes", "asks"), bool))


def summary(frame: pd.DataFrame) -> str:
    """Return `eds_frame` in short, for a terminal. A family of many is one row."""
    members = frame.groupby("family")["name"].transform("size")
    many = (frame["family"] != "") & (members > LARGE_FAMILY)
    families = [
        {
            "name": family,
            "used": own["used"].any(),
            "verdict": f"{own['passes'].sum():,} of {len(own):,} informative",
            "weight": own["weight"][own["passes"]].sum(),
            "z": own["z"].max(),
        }
        for family, own in frame[many].groupby("family", sort=False)
    ]
    shown = frame.loc[~many, ["name", "used", "verdict", "weight", "z"]].to_dict("records")
    return pd.DataFrame([*shown, *families]).to_string(index=False, float_format="{:.2f}".format)


def _worded(one: Tried, term: Term | None, repeats: str | None) -> Verdict:
    """Return an EDS's verdict, with what became of it beside the others."""
    name, reason, tests = one.verdict.name, one.verdict.reason, one.curve.tests
    if term is None:
        return one.verdict
    if name in verdicts.MISSED and one.choices.use == "auto":
        name = verdicts.FAINT
        reason = f"It misses the mark alone (z = {tests.z:.1f}), and helps together with others."
    elif name == verdicts.INFORMATIVE and repeats:
        name, reason = verdicts.REPEATS, f"It says much the same as {repeats}: one vote for both."
    if term.size is not None:
        reason += f" Effects are {'larger' if term.size[-1] > 0 else 'smaller'} in its best ranks."
    if (noise := tests.ranked.noise) and noise.shows and name != verdicts.SIGNS_ONLY:
        reason += f" Its correlation with the study's noise ({noise.correlation:.2f}) is removed."
    if tests.ranked.mapped.mismatch:
        reason += f" {tests.ranked.mapped.mismatch}"
    return Verdict(name, reason)


def _repeats(result: Result) -> dict[str, str]:
    """Name, for each informative EDS that adds little to a weightier one, that other one."""
    weights = {
        name: term.weight[-1]
        for name, term in _terms(result).items()
        if result.tried[name].verdict.name == verdicts.INFORMATIVE
    }
    if len(weights) < 2:
        return {}
    names = sorted(weights, key=lambda name: -round(weights[name], 3))
    votes = [result.tried[name].curve.sample_votes for name in names]
    covariance = np.cov(votes, aweights=result.ltdr.sample.weight, bias=True)
    sd = np.sqrt(np.diag(covariance)) + 1e-12
    alike = np.tril(covariance / np.outer(sd, sd), -1)
    return {
        name: names[np.argmax(row)]
        for name, row in zip(names, alike, strict=True)
        if row.max() > (SLIGHTLY_ALIKE if weights[name] < SLIGHT_WEIGHT else ALIKE)
    }


def curve_frame(result: Result, one: Tried) -> pd.DataFrame:
    """Return a row per bin of rank: CO rough and smooth, a 95% interval, and the prior.

    ``size`` is the mean |z| of a true effect in the bin, and ``agree`` the chance that it has the
    EDS's sign. Each is NaN where the EDS is not used for it.
    """
    curve, tally = one.curve, one.curve.tests.tally
    rough, error = tally.cumulative_contribution
    term = _terms(result).get(one.eds.name)
    return pd.DataFrame(
        {
            "rank": np.cumsum(tally.sizes).astype(int),
            "markers": tally.sizes.astype(int),
            "rough": rough,
            "smooth": curve.smooth,
            "low": rough - 1.96 * error,
            "high": rough + 1.96 * error,
            "rough_prior": curve.overall.rough_prior,
            "prior": curve.overall.prior[:-1],
            "size": _mean_sizes(result, term),
            "agree": _agreement(term),
        }
    )


def _mean_sizes(result: Result, term: Term | None) -> Floats | float:
    if term is None or term.size is None:
        return np.nan
    weight, mean, _ = np.array(result.cltdr.model.alt).T
    size = term.size[-1] * term.scores[:-1]
    odds = weight * multipliers(mean, size, np.zeros(size.size))
    return odds @ np.abs(mean) / odds.sum(axis=1)


def _agreement(term: Term | None) -> Floats | float:
    if term is None or term.direction is None or term.ranked.signed is None:
        return np.nan
    ranked, bins = term.ranked, term.ranked.bins
    chance = expit(term.direction[-1] * np.abs(term.ranked.signed))
    sums, counts = (np.bincount(ranked.rank_bin, x, bins + 1)[:bins] for x in (chance, None))
    return sums / np.maximum(counts, 1)


def levels_frame(curve: Curve) -> pd.DataFrame:
    """Return a row per range or category, with its share of effects as seen and as learned."""
    ranked = curve.tests.ranked
    if (levels := ranked.levels) is None:
        return pd.DataFrame(columns=["label", "value", "markers", "rough_prior", "prior"])
    sizes, overall = curve.tests.tally.sizes, curve.overall
    covered = max(sizes.sum(), 1)
    seen = levels.sums / np.maximum(levels.counts, 1) - levels.sums.sum() / covered
    score = pd.Series(ranked.mapped.segment_score).dropna()
    values = score.groupby(levels.of(score.to_numpy())).agg(["min", "median", "max"])
    values = values.reindex(range(levels.counts.size))
    bins = np.array([bins_of(fold, ranked.lowest) for fold in levels.enrichment])
    table = pd.DataFrame(
        {
            "label": _labels(levels, ranked.mapped.eds.categories, values),
            "value": np.nan if levels.lowest is None else values["median"],
            "markers": levels.counts.astype(int),
            "rough_prior": overall.rough_prior @ sizes / covered + seen,
            "prior": overall.prior[bins].mean(axis=0),
        }
    )
    table = table[table["markers"] > 0]
    if levels.lowest is None:
        return table.sort_values("prior", ascending=False, kind="stable", ignore_index=True)
    return table.sort_values("value", ignore_index=True)


def _labels(levels: Levels, categories: tuple[str, ...], values: pd.DataFrame) -> list[str]:
    if levels.of_category is None:
        ends = zip(values["min"], values["max"], strict=True)
        return [f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}" for low, high in ends]
    names = pd.Series(categories).groupby(levels.of_category)
    return [own.iloc[0] if len(own) == 1 else f"{len(own):,} rare categories" for _, own in names]
