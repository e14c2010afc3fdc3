"""What the EDSs changed: marker by marker, and list by list."""

import holoviews as hv
import numpy as np
from scipy.special import expit

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.selection import Selection
from mind_panel.analysis.summaries.contrast import Contrast, Reference, contrast
from mind_panel.analysis.summaries.units import as_markers
from mind_panel.analysis.summaries.wording import SCORES
from mind_panel.model import TRUTH, Floats, Ints
from mind_panel.plots.chart import Chart
from mind_panel.plots.layers import dots, figure, guide, line
from mind_panel.plots.markers import NO_ROWS, MarkerChart
from mind_panel.plots.style import CLTDR, GAINED, LTDR, NEUTRAL
from mind_panel.plots.thinning import Grid, top
from mind_panel.stats.chunks import by_chunk

_POINTS, _CROWD = Grid((0, 1), (0, 1), 50, 40), Grid((0, 1), (0, 1), 120, 80)
_SHADES = [f"{NEUTRAL}{alpha:02x}" for alpha in (0, 110, 150, 190, 225, 255)]
"""For cells with no marker, one, two or three, up to seven, and so on."""
_AT_THE_ORIGIN = -4.0
"""Log-odds below which a marker is within two cells of the origin."""
_LENGTH = "Length of the list"


def ltdr_against_cltdr(selection: Selection, against: Reference = "ltdr") -> hv.Overlay:
    """Plot each marker's probability with the EDSs against that without them."""
    return Posteriors().draw(selection.fit, contrast(selection, against))


class Posteriors(MarkerChart):
    """Each marker's clTDR against its ℓTDR. The EDSs favour the markers above the diagonal."""

    def draw(
        self, fit: Fit, groups: Contrast, *, picked: Ints = NO_ROWS, focus: int | None = None
    ) -> hv.Overlay:
        """Return the listed markers as points, over all markers as a shade."""

        def plane(rows: Ints) -> tuple[Floats, Floats]:
            return expit(fit.log_odds_at(rows, "ltdr")), expit(fit.log_odds_at(rows, "cltdr"))

        layers = [
            self.cached("shade", fit.families("cltdr"), lambda: _shade(fit)),
            self.cached("diagonal", None, lambda: guide([0, 1], [0, 1])),
            *self.listed(fit, plane, _POINTS, groups),
            *self.marked(plane, _POINTS, picked, focus),
        ]
        x, y, span = "ℓTDR: the study alone", "clTDR: with the EDSs", (-0.02, 1.02)
        return figure(layers, x, y, xlim=span, ylim=span, tools=())


def _shade(fit: Fit) -> hv.Image:
    pairs = zip(fit.families("ltdr"), fit.families("cltdr"), strict=True)
    counts = np.sum([_crowd(alone.log_odds, both.log_odds) for alone, both in pairs], axis=0)
    shades = np.ceil(np.log2(counts.T[::-1] + 1)).astype(np.uint8)
    return hv.Image(shades, bounds=(0, 0, 1, 1), group="Other").opts(
        cmap=_SHADES, clim=(0, len(_SHADES)), default_tools=[], backend="bokeh"
    )


def _crowd(alone: Floats, combined: Floats) -> Ints:
    """Count the markers in each cell. Of those at the origin, a sample is enough to shade it."""

    def count(part: slice) -> Ints:
        x, y = alone[part], combined[part]
        drawn = (x > _AT_THE_ORIGIN) | (y > _AT_THE_ORIGIN)
        drawn[:: len(alone) // 2_000 + 1] = True
        rows = np.flatnonzero(drawn)
        return _CROWD.counts(expit(x[rows]), expit(y[rows]))

    return np.sum(by_chunk(count, len(alone), 2**19), axis=0)


def cumulative(selection: Selection) -> hv.Overlay:
    """Plot the MIND paper's Figure 2: ℓTDR and clTDR, each summed down its own ranking."""
    selection = as_markers(selection)
    fit, reach = selection.fit, _reach(selection)
    layers = []
    for on, colour in ("ltdr", LTDR), ("cltdr", CLTDR):
        rows = _best(fit, on, reach)
        n = _lengths(rows)
        layers.append(line(n, _expected(fit, rows, on)[n], colour, SCORES[on], width=2.5))
        if TRUTH in fit.study.table:
            layers.append(line(n, _true(fit, rows)[n], colour, f"truth, by {SCORES[on]}", "dotted"))
    layers.append(dots([len(selection)], [selection.expected_true], CLTDR, "this list", size=10))
    y = f"True {fit.study.level}s to expect"
    return figure(layers, _LENGTH, y, xlim=(0, reach), ylim=(0, None))


def gain(selection: Selection) -> hv.Overlay:
    """Plot how many more true markers a list holds when it is ranked by clTDR, not by ℓTDR.

    Both lists have the same length, and both are judged by clTDR, which knows all that ℓTDR does.
    """
    return Gain().draw(selection)


class Gain(Chart):
    """The plot of `gain`."""

    def draw(self, selection: Selection) -> hv.Overlay:
        """Return the curve, two to four times as far as the list goes."""
        selection = as_markers(selection)
        fit, reach = selection.fit, _reach(selection)
        key = (fit.families("ltdr"), fit.families("cltdr"), reach)
        curves, extra = self.cached("curves", key, lambda: self._curves(fit, reach))
        size = min(len(selection), len(extra) - 1)
        layers = [*curves, dots([size], [extra[size]], CLTDR, "this list's length", size=10)]
        y = f"True {fit.study.level}s gained by clTDR"
        return figure(layers, _LENGTH, y, xlim=(0, reach))

    def _curves(self, fit: Fit, reach: int) -> tuple[list[hv.Curve], Floats]:
        alone = self.cached(
            "alone", (fit.families("ltdr"), reach), lambda: _best(fit, "ltdr", reach)
        )
        both = _best(fit, "cltdr", reach)
        extra, n = _expected(fit, both, "cltdr") - _expected(fit, alone, "cltdr"), _lengths(both)
        known = n if TRUTH in fit.study.table else n[:0]
        real = (_true(fit, both) - _true(fit, alone))[n] if len(known) else known
        tooltips = [("length", "@x{0,0}"), ("gain", "@y{0,0.0}")]
        curves = [
            self.cached("zero", reach, lambda: guide([0, reach], [0, 0], dash="solid")),
            line(n, extra[n], CLTDR, "expected", width=2.5, tooltips=tooltips),
            line(known, real, GAINED, "truth", "dotted"),
        ]
        return curves, extra


def _reach(selection: Selection) -> int:
    """Return a power of two, so that the axis stands still while α moves a little."""
    return min(len(selection.fit), 2 ** max(7, len(selection).bit_length() + 1))


def _best(fit: Fit, on: str, count: int) -> Ints:
    heads = np.concatenate([f.rows[top(f.log_odds, count)] for f in fit.families(on)])
    return heads[top(fit.log_odds_at(heads, on), count)]


def _lengths(rows: Ints) -> Ints:
    return np.unique(np.linspace(0, len(rows), 200).astype(np.int32))


def _expected(fit: Fit, rows: Ints, on: str) -> Floats:
    """Return the expected number of effects among the first 0, 1, 2, … of the rows."""
    return np.append(0, np.cumsum(expit(fit.log_odds_at(rows, on))))


def _true(fit: Fit, rows: Ints) -> Ints:
    return np.append(0, np.cumsum(fit.study.table[TRUTH].to_numpy()[rows] != 0))
