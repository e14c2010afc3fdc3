"""The equations of Bukszár and van den Oord that turn shares of effects into probabilities.

Their other equations stand with the arrays that they work on: equation 6 in `permutation`, 7 and 8
in `response` and `tally`, 18 and Theorem 26 in `smoothers`, and Corollary 9 in `combine`.
"""

from collections.abc import Iterable

from scipy.special import logit

from mind_panel.model import Floats, Reals


def log_odds_ratio(prior: Floats, share: float) -> Floats:
    """Return logit γ* − logit π: the logarithm of one EDS's factor in equation 4.

    Examples
    --------
    >>> float(log_odds_ratio(0.1, 0.1))
    0.0
    """
    return logit(prior) - logit(share)


def combined_log_odds_ratio(terms: Iterable[Reals]) -> Reals:
    """Return the logarithm of the product in equation 4, which multiplies the odds of π to β."""
    first, *rest = terms
    return sum(rest, first)


def cltdr_log_odds(prior_log_odds: Floats, log_ratio: Floats) -> Floats:
    """Return equation 5, clTDR = βf₁ / (f₀ + βf₁), on the logit scale.

    On this scale strong markers stay in order after clTDR rounds to 1. With the odds of π for β
    it gives ℓTDR.
    """
    return prior_log_odds + log_ratio


def shares_by_coverage(share: float, coverage: float, gap: float) -> tuple[float, float]:
    """Return the share of effects inside and outside an EDS's coverage (Theorem 3).

    ``gap`` is their difference. Corollary 4 takes it to be 0.
    """
    return share + (1 - coverage) * gap, share - coverage * gap
