"""Combine the EDSs (step 2 of MIND), letting those that repeat each other share a vote.

A marker's shift of prior log-odds, its s and its d (see `tilt`) are each a weighted sum of what the
EDSs say. The weights maximise the mixture likelihood of the study.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import logit

from mind_panel.model import Floats, Reals, TwoGroup
from mind_panel.stats.sample import Sample
from mind_panel.stats.tilt import MOST_DIRECTION, MOST_SIZE, Tilt

RIDGE = 1.0
"""The precision of each weight's normal prior. Weights are of order 1."""
_CLOSE_ENOUGH = 0.05
_LARGEST_LOG = 30


@dataclass(frozen=True, eq=False)
class Design:
    """What the EDSs say of the sample's markers. Each part has a row per weight.

    The first row of ``votes`` is constant, and so is that of ``sizes`` if it has any.
    """

    votes: Floats
    sizes: Floats
    directions: Floats
    signs: Floats
    """For each direction, 1 if the EDS seems to agree with the study and −1 if it is opposed."""
    most: Floats
    """The highest weight of each vote after the first. The lowest is 0; all others are free."""

    @property
    def parts(self) -> tuple[Floats, Floats, Floats]:
        return self.votes, self.sizes, self.directions

    @property
    def tilted(self) -> bool:
        return bool(len(self.sizes) + len(self.directions))

    def split(self, weights: Floats) -> list[Floats]:
        """Cut the last axis of some weights into the three parts."""
        return np.split(weights, np.cumsum([len(self.votes), len(self.sizes)]), axis=-1)

    def predict(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each marker's shift, s and d."""
        shift, size, direction = (
            w @ x for w, x in zip(self.split(weights), self.parts, strict=True)
        )
        return (
            shift,
            np.clip(size, -MOST_SIZE, MOST_SIZE),
            np.clip(direction, -MOST_DIRECTION, MOST_DIRECTION),
        )

    @cached_property
    def bounds(self) -> Floats:
        bounds = np.outer([-np.inf, np.inf], np.ones(sum(map(len, self.parts))))
        bounds[:, 1 : len(self.votes)] = np.zeros(self.most.size), self.most
        return bounds

    def start(self) -> Floats:
        """Return weights from which to search: the more votes, the more they repeat each other."""
        weights = np.zeros(self.bounds.shape[1])
        weights[1 : len(self.votes)] = np.maximum(self.most.size, 1) ** -0.7
        weights[weights.size - len(self.directions) :] = self.signs
        return weights


@dataclass(frozen=True, eq=False)
class WeightFit:
    """The penalised log-likelihood of the weights, for one f₀ and f₁."""

    design: Design
    sample: Sample
    model: TwoGroup
    design_effect: float

    @cached_property
    def _ratio(self) -> Floats:
        return np.exp(np.minimum(self.sample.statistics.log_ratio(self.model), _LARGEST_LOG))

    @cached_property
    def _tilt(self) -> Tilt:
        return Tilt.of(self.model, self.sample.statistics)

    @cached_property
    def _weight(self) -> Floats:
        return self.sample.weight / self.design_effect

    def evaluate(self, weights: Floats) -> tuple[float, list[Floats]]:
        """Return the value, and the derivative of each marker's term in its shift, s and d."""
        shift, size, direction = self.design.predict(weights)
        before = np.exp(np.minimum(logit(self.model.share) + shift, _LARGEST_LOG))
        after = before * self._ratio
        slopes: list[Reals] = []
        if self.design.tilted:
            said = self.sample.statistics.cell, size, direction
            (lift, *prior_slopes), (gain, *slopes) = self._tilt.with_slopes(*said)
            before, after = before * lift, after * gain
        null_before, null_after = 1 / (1 + before), 1 / (1 + after)
        derivatives = [null_before - null_after]
        if slopes:
            pairs = zip(slopes, prior_slopes, strict=True)
            derivatives += [(1 - null_after) * a - (1 - null_before) * b for a, b in pairs]
        value = self._weight @ np.log(null_before / null_after) - RIDGE * weights @ weights / 2
        return float(value), derivatives

    def _by_fold(self, derivatives: list[Floats]) -> tuple[Floats, Floats]:
        """Return each fold's gradient and information."""
        root, gradients, informations = np.sqrt(self._weight), [], []
        for begin, end in pairwise(self.sample.starts):
            fold = slice(begin, end)
            pairs = zip(self.design.parts, derivatives, strict=False)
            scores = np.concatenate([x[:, fold] * (root[fold] * by[fold]) for x, by in pairs])
            gradients.append(scores @ root[fold])
            informations.append(scores @ scores.T)
        return np.array(gradients), np.array(informations)

    def _step(self, weights: Floats, gradient: Floats, information: Floats) -> tuple[Floats, float]:
        """Return a scoring step that stays within the bounds, and about twice what it gains."""
        gradient = gradient - RIDGE * weights
        upper = np.linalg.cholesky(information + RIDGE * np.eye(weights.size), upper=True)
        low, high = self.design.bounds - weights
        step = lsq_linear(upper, np.linalg.solve(upper.T, gradient), (low, high), method="bvls").x
        return np.clip(step, low, high), float(gradient @ step)

    def maximise(self, start: Floats) -> tuple[Floats, Floats]:
        """Return the best weights from all folds, and from all but each fold (folds × weights).

        The second are one scoring step from the first, which is all but exact.
        """
        weights, (best, derivatives) = start, self.evaluate(start)
        for _ in range(50):
            gradients, informations = self._by_fold(derivatives)
            gradient, information, around = gradients.sum(0), informations.sum(0), weights
            step, gain = self._step(weights, gradient, information)
            if gain < _CLOSE_ENOUGH:
                weights = weights + step
                break
            for length in 0.5 ** np.arange(12):
                value, changed = self.evaluate(weights + length * step)
                if value > best:
                    break
            else:
                break
            gain = value - best
            weights, best, derivatives = weights + length * step, value, changed
            if gain < _CLOSE_ENOUGH:
                break
        without = [
            around + self._step(around, gradient - own, information - own_information)[0]
            for own, own_information in zip(gradients, informations, strict=True)
        ]
        return weights, np.array(without)


def level(shift: Floats, weight: Floats, share: float) -> float:
    """Return the constant to add to ``shift`` so that the priors average π (Corollary 9)."""
    odds, weight = np.exp(np.minimum(logit(share) + shift, _LARGEST_LOG)), weight / weight.sum()
    constant = 0.0
    for _ in range(50):
        prior = 1 - 1 / (1 + odds * np.exp(constant))
        mean = weight @ prior
        slope = (mean - weight @ prior**2) / (mean * (1 - mean))
        step = float(np.clip((logit(share) - logit(mean)) / slope, -2, 2))
        constant += step
        if abs(step) < 0.01:
            break
    return constant
