"""Simulated studies that break one of MIND's assumptions, each in one way, with known truth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import mind_panel as mp

Rng = np.random.Generator


@dataclass
class Case:
    """A study's table, its EDSs and its truth."""

    table: pd.DataFrame
    truth: np.ndarray
    eds: list[mp.EDS]
    choices: dict[str, Any] = field(default_factory=dict)
    effect: np.ndarray | None = None
    """The true mean of each z, where a design gives it."""

    def fit(self, **changes: Any) -> mp.Fit:
        return mp.fit(mp.read_study(self.table), self.eds, **self.choices | changes)

    def add_ranking(self, name: str, score: np.ndarray, best: str = "high") -> Case:
        table = pd.DataFrame({"id": self.table["id"], "score": score})
        self.eds.append(mp.read_eds(table, name=name, rank_by="score", best=best))
        return self

    def add_list(self, name: str, members: np.ndarray) -> Case:
        self.eds.append(mp.read_eds(self.table.loc[members, ["id"]], name=name))
        return self


def plain(
    rng: Rng,
    markers: int = 50_000,
    share: float = 0.02,
    size: float = 3.0,
    noise: np.ndarray | None = None,
    prefix: str = "rs",
) -> Case:
    """Effects of both signs and one sound EDS."""
    truth = rng.random(markers) < share
    noise = rng.normal(size=markers) if noise is None else noise
    ids = prefix + pd.Series(np.arange(1, markers + 1)).astype(str)
    table = pd.DataFrame({"id": ids, "z": noise + size * truth * rng.choice([-1, 1], markers)})
    return Case(table, truth, []).add_ranking("sound", rng.normal(size=markers) + truth)


def effects_of_any_size(rng: Rng) -> Case:
    """Normal effects, which are larger, and no more frequent, where the EDS is high."""
    case = plain(rng, share=0.0)
    score, case.truth = rng.normal(size=case.truth.size), rng.random(case.truth.size) < 0.1
    case.table["z"] += case.truth * rng.normal(size=score.size) * 1.8 * np.exp(0.4 * score)
    return case.add_ranking("size", score)


def inflated(rng: Rng, cure: str = "") -> Case:
    """λ = 1.1 from confounding. Markers with a higher LD score tag more effects."""
    case = plain(rng, share=0.0, noise=np.sqrt(1.1) * rng.normal(size=50_000))
    ld_score = 1 + rng.gamma(2, 20, 50_000)
    case.truth = rng.random(50_000) < 0.02 * ld_score / ld_score.mean()
    case.table["z"] += 3 * case.truth * rng.choice([-1, 1], 50_000)
    if cure == "ld_score":
        case.table["ld_score"] = ld_score
    elif cure == "positions":
        case.table = case.table.assign(
            chr=1 + np.arange(50_000) % 22, pos=1 + 4_000 * np.arange(50_000)
        )
    elif cure == "empirical":
        case.choices["null"] = "empirical"
    case.eds = []
    return case.add_ranking("sound", rng.normal(size=50_000) + case.truth)


def hidden_factors(rng: Rng) -> Case:
    """Three factors, such as batches, explain a fifth of every gene's noise."""
    shared = rng.normal(size=(10_000, 3)) @ rng.normal(size=3) / np.sqrt(3)
    noise = np.sqrt(0.2) * shared + np.sqrt(0.8) * rng.normal(size=10_000)
    return plain(rng, 10_000, 0.05, noise=noise, prefix="GENE")


def modules(rng: Rng, mixed: bool = False) -> Case:
    """Fifty co-expressed modules (correlation 0.4), ten of which are offered as gene lists."""
    module = np.arange(10_000) // 200
    loading = np.sqrt(0.4) * (rng.choice([-1, 1], 10_000) if mixed else 1)
    noise = loading * rng.normal(size=50)[module] + np.sqrt(0.6) * rng.normal(size=10_000)
    case = plain(rng, 10_000, 0.03, noise=noise, prefix="GENE")
    for k in range(10):
        case.add_list(f"module{k}", module == k)
    return case


def rare_variants(rng: Rng, frequencies: bool = True) -> Case:
    """A fifth of the variants are rare, with λ = 1.4, and an EDS favours them."""
    rare = rng.random(50_000) < 0.2
    case = plain(rng, noise=rng.normal(size=50_000) * np.sqrt(1 + 0.4 * rare))
    if frequencies:
        case.table["freq"] = np.where(rare, 0.002, 0.05) * rng.uniform(1, 4, 50_000)
    return case.add_ranking("deleterious", rng.normal(size=50_000) + 2 * rare)


def shared_samples(rng: Rng, rho: float = 0.4, signed: bool = True) -> Case:
    """Another trait in partly the same people, with its own effects at a tenth of the markers."""
    noise = rng.normal(size=50_000)
    case = plain(rng, noise=noise)
    own = (rng.random(50_000) < 0.1) * rng.normal(0, 3, 50_000)
    other = own + rho * noise + np.sqrt(1 - rho**2) * rng.normal(size=50_000)
    return case.add_ranking("other", *((other, "abs") if signed else (np.abs(other), "high")))


def earlier_wave(rng: Rng, as_list: bool = True) -> Case:
    """Half of the same people, as their hits or as a ranking without signs."""
    noise = rng.normal(size=50_000)
    case = plain(rng, noise=noise)
    half = np.abs(case.table["z"] + rng.normal(size=50_000)).to_numpy() / np.sqrt(2)
    return case.add_list("earlier", half > 2.5) if as_list else case.add_ranking("earlier", half)


def mhc(rng: Rng) -> Case:
    """2,000 strong hits at the MHC, and few effects elsewhere."""
    case = plain(rng, 44_000, 0.002)
    case.table["chr"] = 1 + np.arange(44_000) % 22
    case.table["pos"] = rng.integers(40_000_000, 50_000_000, 44_000)
    inside = (case.table["chr"] == 6).to_numpy()
    case.table.loc[inside, "pos"] -= 15_000_000
    case.table.loc[inside, "z"] += 10
    case.truth |= inside
    return case


def untestable(rng: Rng) -> Case:
    """A third of the genes have no reads, and so p = 1. An EDS knows which."""
    case = plain(rng, 15_000, 0.1, prefix="GENE")
    silent = rng.random(15_000) < 1 / 3
    case.table.loc[silent, "z"] = 0.0
    case.truth &= ~silent
    return case.add_ranking("expressed", rng.normal(size=15_000) - 3 * silent)


CASES: dict[str, Callable[[Rng], Case]] = {
    "all assumptions hold": plain,
    "60 markers": partial(plain, markers=60, share=0.2),
    "many weak effects": partial(plain, markers=10_000, share=0.3, size=1.5),
    "effects of any size": effects_of_any_size,
    "untestable genes": untestable,
    "the MHC": mhc,
    "shared samples, signed, ρ = 0.4": shared_samples,
    "shared samples, signed, ρ = 0.8": partial(shared_samples, rho=0.8),
    "shared samples, unsigned, ρ = 0.2": partial(shared_samples, rho=0.2, signed=False),
    "shared samples, unsigned, ρ = 0.4": partial(shared_samples, signed=False),
    "shared samples, unsigned, ρ = 0.6": partial(shared_samples, rho=0.6, signed=False),
    "hits of an earlier wave": earlier_wave,
    "ranks of an earlier wave": partial(earlier_wave, as_list=False),
    "modules of one sign": modules,
    "modules of mixed sign": partial(modules, mixed=True),
    "hidden factors": hidden_factors,
    "λ = 1.1, nothing given": inflated,
    "λ = 1.1, positions given": partial(inflated, cure="positions"),
    "λ = 1.1, LD scores given": partial(inflated, cure="ld_score"),
    "λ = 1.1, empirical null": partial(inflated, cure="empirical"),
    "inflated rare variants": rare_variants,
    "inflated rare variants, no frequencies": partial(rare_variants, frequencies=False),
}
