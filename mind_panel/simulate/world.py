"""The hidden truth that a study, its replications and its EDSs all measure."""

import zlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mind_panel.model import Bools, Floats, Ints
from mind_panel.simulate.design import Design

_CHROMOSOME_MB = np.array([
    249, 243, 198, 191, 181, 171, 159, 146, 141, 136, 135,
    134, 115, 107, 102, 90, 81, 78, 59, 63, 48, 51,
])  # fmt: skip
_MARKER_SPACING = 10_000
_GENE_SPACING = 150_000
_RELEVANT_GENES = 0.08
_RELEVANT_ODDS = 25
"""How much likelier a block is to hold an effect when its nearest gene matters to the trait."""
_LEAST_TAGGING = 0.6
"""However weak the LD among markers, a block's best one has this correlation with its cause."""


@dataclass(frozen=True, eq=False)
class World:
    """Markers in blocks, and their true effects."""

    design: Design
    markers: pd.DataFrame
    """``id`` and, in a genome, ``chr``, ``pos``, the alleles and ``freq``."""
    block: Ints
    loading: Floats
    """Each marker's correlation with its block's common factor."""
    mean: Floats
    """The expected z of each marker."""
    truth: Bools
    units: pd.DataFrame
    """What annotations describe: a genome's genes, or else the markers themselves."""
    relevant: Bools
    """The units that matter to the trait."""

    def noise(self, name: str) -> Floats:
        """Return a cohort's sampling error: standard normals, correlated within blocks."""
        rng = stream(self.design, name)
        own = rng.standard_normal(len(self.block))
        common = rng.standard_normal(self.block[-1] + 1)[self.block]
        return self.loading * common + np.sqrt(1 - self.loading**2) * own

    def block_spans(self) -> pd.DataFrame:
        """Return where each block of a genome lies, and whether it holds an effect."""
        first = np.flatnonzero(np.diff(self.block, prepend=-1))
        last = np.append(first[1:], len(self.block)) - 1
        pos = self.markers["pos"].to_numpy()
        spans = {"chr": self.markers["chr"].array[first], "start": pos[first], "end": pos[last]}
        return pd.DataFrame({**spans, "effect": np.logical_or.reduceat(self.truth, first)})


def stream(design: Design, name: str) -> np.random.Generator:
    """Return one part's own random numbers, so that changing another part leaves it as it was."""
    return np.random.default_rng([design.seed, zlib.crc32(name.encode())])


def build(design: Design) -> World:
    """Draw the truth of a design."""
    if design.kind == "genome":
        return _genome(design)
    m = design.markers
    chance = stream(design, "truth").random(m)
    blocks = design.kind == "blocks"
    truth = chance < design.share if blocks else _lowest(chance, design.share)
    markers = pd.DataFrame({"id": _numbered("GENE" if design.kind == "expression" else "rs", m)})
    return World(
        design=design,
        markers=markers,
        block=np.arange(m) // (design.block if blocks else 1),
        loading=np.full(m, np.sqrt(design.correlation) if blocks else 0.0),
        mean=_effects(design, truth),
        truth=truth,
        units=markers,
        relevant=truth,
    )


def _genome(design: Design) -> World:
    """Lay markers and genes along 22 chromosomes, shortened where the markers are few.

    A block with an effect holds one untyped causal variant. Its markers see the effect in
    proportion to their correlation with that variant, so all of them are associated. Where there
    is no LD among the markers, only the one that tags the variant is.
    """
    rng, m = stream(design, "genome"), design.markers
    lengths = _CHROMOSOME_MB * min(1e6, m * _MARKER_SPACING / _CHROMOSOME_MB.sum())
    edges = np.append(0, lengths.cumsum()).astype(np.int64)
    length = int(edges[-1])
    place = _scatter(rng, m, length)
    chromosome, pos = _locate(place, edges)
    base = rng.integers(4, size=m, dtype=np.int8)
    markers = pd.DataFrame(
        {
            "id": _numbered("rs", m),
            "chr": chromosome,
            "pos": pos,
            "effect_allele": pd.Categorical.from_codes(base, list("ACTG")),
            # One step along ACTG never pairs A with T or C with G, whose strand is ambiguous.
            "other_allele": pd.Categorical.from_codes((base + 1) % 4, list("ACTG")),
            "freq": rng.uniform(0.05, 0.95, m).round(3),
        }
    )

    count = max(10, length // _GENE_SPACING)
    gene_place = _scatter(rng, count, length)
    gene_chromosome, start = _locate(gene_place, edges)
    end = start + rng.lognormal(np.log(25_000), 0.8, count).astype(np.int32)
    genes = {"id": _numbered("GENE", count), "chr": gene_chromosome, "start": start, "end": end}
    relevant = _lowest(rng.random(count), _RELEVANT_GENES)

    opens = (rng.random(m) < 1 / design.block) | (np.diff(chromosome.codes, prepend=-1) != 0)
    block = opens.cumsum() - 1
    centre = np.bincount(block, place) / np.bincount(block)
    nearest = np.searchsorted((gene_place[1:] + gene_place[:-1]) / 2, centre)
    odds = np.where(relevant[nearest], _RELEVANT_ODDS, 1)
    causal = _lowest(stream(design, "truth").exponential(size=len(odds)) / odds, design.share)

    typical = np.sqrt(design.correlation)
    loading = typical + min(typical, 1 - typical) * rng.uniform(-0.95, 0.95, m)
    tagging, best = loading.copy(), pd.Series(loading).groupby(block).idxmax().to_numpy()
    tagging[best] = np.maximum(tagging[best], _LEAST_TAGGING)
    sign = rng.choice([-1, 1], m) if design.direction == "both" else 1
    mean = sign * tagging * _effects(design, causal)[block]
    loading *= sign
    return World(design, markers, block, loading, mean, mean != 0, pd.DataFrame(genes), relevant)


def _effects(design: Design, truth: Bools) -> Floats:
    rng, count = stream(design, "effects"), int(truth.sum())
    mean, signs = np.zeros(len(truth)), design.signs
    mean[truth] = rng.normal(design.effect, design.effect_sd, count) * rng.choice(signs, count)
    return mean


def _lowest(values: Floats, share: float) -> Bools:
    count = round(share * len(values))
    return values < np.partition(values, count)[count]


def _scatter(rng: np.random.Generator, count: int, length: int) -> Ints:
    """Return distinct places below ``length``, in order."""
    return np.sort(rng.integers(length - count, size=count)) + np.arange(count)


def _locate(place: Ints, edges: Ints) -> tuple[pd.Categorical, Ints]:
    codes = np.searchsorted(edges, place, side="right") - 1
    names = [str(number) for number in range(1, len(edges))]
    return pd.Categorical.from_codes(codes, names), (place - edges[codes] + 1).astype(np.int32)


def _numbered(prefix: str, count: int) -> pd.Series:
    numbers = pa.array(np.arange(1, count + 1)).cast(pa.large_string())
    return pd.Series(pc.utf8_replace_slice(numbers, 0, 0, prefix), dtype="str")
