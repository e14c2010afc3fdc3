"""The GWAS model on blocks too large to enumerate, by Gibbs sampling.

Real LD reaches far past any window, and a window that cannot see the cause blames a bystander.
Here a block's effects sit in slots, as in the sum of single effects of Wang, Sarkar, Carbonetto
and Stephens (2020). A step empties one slot and refills it from its exact conditional law over
all the block's markers, so an effect moves freely between close proxies.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit, logsumexp

from mind_panel.model import Bools, Floats, Ints, Progress, Singles, TwoGroup
from mind_panel.stats.dependence import effects
from mind_panel.stats.twogroup import log_densities

_CHAINS = 8
_WARM_UP, _SWEEPS, _LEARNING = 12, 24, 24
_SURE = 1e-4
"""So many samples cannot show a smaller doubt than this."""
_SMALLEST, _GROWTH = 3.0, 1.5
"""The grid of effect sizes that is learned. Smaller effects cannot be placed, and count as none."""
_DOUBT = 0.8
"""Shrinks each EM step, so that effects for which the study gives no evidence die out."""
_STEP = 0.01
_BATCH = 1 << 14


@dataclass(frozen=True, eq=False)
class Batch:
    """Blocks padded to one size."""

    members: Ints
    """Shape (blocks, size); −1 pads."""
    matrices: Singles

    @cached_property
    def root(self) -> Floats:
        return np.linalg.cholesky(
            self.matrices + 1e-3 * np.eye(self.members.shape[1], dtype=np.float32)
        )


def batches(blocks: Sequence[tuple[Ints, Singles]]) -> tuple[Batch, ...]:
    """Stack blocks, given as members and a correlation matrix, with others of like size."""
    waiting, stacked = sorted(blocks, key=lambda block: len(block[0])), []
    while waiting:
        size, taken = len(waiting[-1][0]), [waiting.pop()]
        while waiting and len(taken) * size < _BATCH and 1.3 * len(waiting[-1][0]) + 2 >= size:
            taken.append(waiting.pop())
        members = np.full((len(taken), size), -1)
        matrices = np.tile(np.eye(size, dtype=np.float32), (len(taken), 1, 1))
        for number, (own, matrix) in enumerate(taken):
            members[number, : len(own)] = own
            matrices[number, : len(own), : len(own)] = matrix
        stacked.append(Batch(members, matrices))
    return tuple(stacked)


class _Evidence:
    """What a residual z says of one effect."""

    def __init__(self, model: TwoGroup, reach: float) -> None:
        self.weight, self.mean, self.variance = effects.components(model)
        self._half = int(reach / _STEP)
        grid = np.arange(-self._half, self._half + 1) * _STEP
        self._table = (log_densities(model, grid)[1] + np.log(2 * np.pi) / 2).astype(np.float32)

    def log_ratio(self, z: Singles) -> Singles:
        cell = (z * (1 / _STEP) + (self._half + 0.5)).astype(np.intp)
        return self._table.take(cell, mode="clip") + z * z / 2

    def draw(self, z: Singles, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Draw each effect's component and size."""
        spread = 1 + self.variance
        fit = np.log(self.weight / np.sqrt(spread)) - (z[..., None] - self.mean) ** 2 / spread / 2
        part = (fit + rng.gumbel(size=fit.shape)).argmax(axis=-1)
        shrink = self.variance[part] / spread[part]
        return part, rng.normal(self.mean[part] + shrink * (z - self.mean[part]), np.sqrt(shrink))


def _where(chosen: Bools) -> tuple[Ints, Ints]:
    block, chain = np.nonzero(chosen)
    return block, chain


class _Chains:
    """The state of every chain in a batch. Arrays are (blocks, chains, markers or slots)."""

    def __init__(self, batch: Batch, z: Floats, prior: Floats) -> None:
        self.batch, real = batch, batch.members >= 0
        z = np.where(real, z[:, batch.members], 0).swapaxes(0, 1)
        self.residual = np.ascontiguousarray(z, dtype=np.float32)
        odds = np.where(real, prior[batch.members], -np.inf).astype(np.float32)
        self.prior = np.repeat(odds[:, None], z.shape[1], axis=1)
        self.open = self.prior.copy()
        """The prior log-odds, or −∞ where a slot holds the marker."""
        self.marker = np.full((*z.shape[:2], 0), -1)
        self.effect = np.zeros(self.marker.shape, np.float32)

    def make_room(self) -> None:
        """Keep enough slots empty that their number does not limit the effects."""
        most = int((self.marker >= 0).sum(axis=2).max())
        wanted = min(most + most // 4 + 3, self.residual.shape[2])
        more = ((0, 0), (0, 0), (0, max(0, wanted - self.marker.shape[2])))
        self.marker = np.pad(self.marker, more, constant_values=-1)
        self.effect = np.pad(self.effect, more)

    def sweep(
        self, evidence: _Evidence, shift: float, rng: np.random.Generator
    ) -> tuple[Singles, Floats]:
        """Refill every slot. Return each marker's chance of an effect, and the components drawn."""
        chance, drawn = np.zeros(self.residual.shape, np.float32), np.zeros(len(evidence.mean))
        for slot in range(self.marker.shape[2]):
            at = _where(self.marker[:, :, slot] >= 0)
            held = self.marker[*at, slot]
            self.residual[at] += self.effect[*at, slot, None] * self.batch.matrices[at[0], held]
            self.open[*at, held] = self.prior[*at, held]
            self.marker[:, :, slot] = -1

            # n effects fill L slots in L!/(L − n)! ways; this weight of "none" undoes that.
            none = (np.log((self.marker < 0).sum(axis=2, keepdims=True)) - shift).astype(np.float32)
            weight = evidence.log_ratio(self.residual) + self.open
            top = np.maximum(weight.max(axis=2, keepdims=True), none)
            weight = np.exp(np.maximum(weight - top, -60))
            filled = weight.sum(axis=2)
            total = filled + np.exp(none - top)[:, :, 0]
            chance += weight / total[:, :, None]

            level = (1 - rng.random(total.shape)) * total
            at = _where(level < filled)
            running = weight[at].cumsum(axis=1)
            held = (running < (level[at] / filled[at] * running[:, -1])[:, None]).sum(axis=1)
            part, effect = evidence.draw(self.residual[*at, held], rng)
            self.marker[*at, slot] = held
            self.effect[*at, slot] = effect
            self.residual[at] -= self.effect[*at, slot, None] * self.batch.matrices[at[0], held]
            self.open[*at, held] = -np.inf
            drawn += np.bincount(part, minlength=len(drawn))
        return chance, drawn


@dataclass(frozen=True, eq=False)
class Sampler:
    """The GWAS model on independent blocks."""

    blocks: tuple[Batch, ...]
    model: TwoGroup
    prior_log_odds: Floats

    @property
    def work(self) -> float:
        """Roughly how many operations one study takes."""
        return 5.0 * (_WARM_UP + _SWEEPS) * len(self.prior_log_odds)

    def draw(self, replicates: int, rng: np.random.Generator) -> Floats:
        """Return z of studies drawn from the model, shape (replicates, markers)."""
        effect = effects.draw(self.model, self.prior_log_odds, replicates, rng).T
        z = np.empty(effect.shape)
        for batch in self.blocks:
            own = effect[batch.members].astype(np.float32)
            noise = rng.standard_normal(own.shape, dtype=np.float32)
            real = batch.members >= 0
            z[batch.members[real]] = (batch.matrices @ own + batch.root @ noise)[real]
        return z.T

    def log_odds(
        self, z: Floats, rng: np.random.Generator, progress: Progress | None = None
    ) -> Floats:
        """Return the posterior log-odds, for z of shape (replicates, markers)."""
        each = max(1, _CHAINS // len(z))
        z = np.repeat(z, each, axis=0)
        evidence, chance = _Evidence(self.model, _reach(z)), np.empty(z.shape)
        for number, batch in enumerate(self.blocks):
            if progress:
                progress(f"Placing the causes ({number + 1} of {len(self.blocks)})")
            chains = _Chains(batch, z, self.prior_log_odds)
            for _ in range(_WARM_UP):
                chains.make_room()
                chains.sweep(evidence, 0.0, rng)
            total = np.add.reduce([chains.sweep(evidence, 0.0, rng)[0] for _ in range(_SWEEPS)])
            real = batch.members >= 0
            chance[:, batch.members[real]] = total.swapaxes(0, 1)[:, real] / _SWEEPS
        mean = np.minimum(chance, 1).reshape(-1, each, z.shape[1]).mean(axis=1)
        return logit(np.minimum(mean, 1 - _SURE))

    def learned(
        self, z: Floats, rng: np.random.Generator, progress: Progress | None = None
    ) -> Sampler:
        """Estimate how many causal effects there are, and how large, by stochastic EM.

        The priors keep their ratios. They start at one effect in all, so a study that says
        little stays near that.
        """
        count = 1 + int(np.log(max(np.abs(z).max() / _SMALLEST, 2)) / np.log(_GROWTH))
        sizes = np.outer([-1, 1], _SMALLEST * _GROWTH ** np.arange(count + 1)).ravel()
        prior = self.prior_log_odds - logsumexp(self.prior_log_odds)
        copies = np.tile(z, (_CHAINS // 4, 1))
        states = [_Chains(batch, copies, prior) for batch in self.blocks]
        found = np.zeros(len(sizes))
        for sweep in range(_LEARNING + 1):
            weight = (found + found.reshape(2, -1)[::-1].ravel()) / 2 + 1 / len(sizes)
            parts = zip(weight / weight.sum() / 2, sizes, np.hypot(1, sizes / 5), strict=True)
            model = TwoGroup(null=[(0.5, 0, 1)], alt=list(parts))
            shift = float(np.log(weight.sum()) - np.log1p(-found.sum() / (len(z) + 1)))
            if sweep == _LEARNING:
                break
            if progress:
                progress(f"Learning the number of causes ({sweep + 1} of {_LEARNING})")
            evidence, drawn = _Evidence(model, _reach(z)), np.zeros(len(sizes))
            for chains in states:
                chains.make_room()
                drawn += chains.sweep(evidence, shift, rng)[1] / len(copies)
            found += (_DOUBT * drawn - found) / max(1, sweep - _LEARNING * 2 // 3)
        return replace(self, model=model, prior_log_odds=prior + shift)


def _reach(z: Floats) -> float:
    return 2 * float(np.abs(z).max()) + 10
