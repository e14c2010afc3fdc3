"""What the plots of single markers share: their colours, their tooltips and ways to pick them."""

from collections.abc import Callable, Mapping
from typing import Any

import holoviews as hv
import numpy as np
from scipy.special import expit

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.summaries.contrast import Contrast
from mind_panel.model import Floats, Ints
from mind_panel.plots.chart import Chart
from mind_panel.plots.layers import dots
from mind_panel.plots.style import CLTDR, GAINED, LOST, NEUTRAL, PICKED
from mind_panel.plots.thinning import Grid, inside

Plane = Callable[[Any], tuple[Floats, Floats]]
"""Gives x and y of study rows; NaN for a marker that has no place in the plot."""

NO_ROWS = np.empty(0, dtype=np.intp)
ROW = "row"
"""The column of a layer that holds study rows. A figure that has it can be clicked and picked."""
OTHER: dict[str, Any] = {"colour": NEUTRAL, "size": 4, "alpha": 0.6, "group": "Other"}
_GROUPS: dict[str, dict[str, Any]] = {
    "kept": {"colour": CLTDR, "size": 5, "label": "selected"},
    "gained": {"colour": GAINED, "size": 7, "label": "selected: gained", "marker": "triangle"},
    "lost": {"colour": LOST, "size": 7, "label": "lost", "marker": "inverted_triangle"},
}
_TOOLTIPS = [
    ("marker", "@id"),
    ("−log₁₀ p", "@neglog10p{0.00}"),
    ("ℓTDR", "@ltdr{0.000}"),
    ("clTDR", "@cltdr{0.000}"),
]


class MarkerChart(Chart):
    """Markers as points. One is drawn where several would overlap, but picking sees them all."""

    _plane: Plane

    def listed(self, fit: Fit, plane: Plane, grid: Grid, groups: Contrast) -> list[hv.Points]:
        """Return the layers of the markers that a selection keeps, gains and loses."""
        return [
            points(fit, plane, grid, getattr(groups, name), group=name.title(), **style)
            for name, style in _GROUPS.items()
        ]

    def marked(self, plane: Plane, grid: Grid, picked: Ints, focus: int | None) -> list[hv.Points]:
        """Return the rings around the picked markers and the focused one."""
        self._plane = plane
        focused = NO_ROWS if focus is None else np.array([focus])
        return [
            self._rings("Picked", plane(visible(plane, grid, picked)), size=8, line_width=1),
            self._rings("Focus", plane(focused), size=16, line_width=2, marker="diamond"),
        ]

    def _rings(self, group: str, places: tuple[Floats, Floats], **style: Any) -> hv.Points:
        x, y = places
        return self.cached(
            group,
            (x.tobytes(), y.tobytes()),
            lambda: dots(x, y, PICKED, group=group, fill_color=None, **style),
        )

    def rows_in(self, outline: Mapping[str, Any]) -> Ints:
        """Return every study row within a box or a lasso, given as Bokeh reports its geometry."""
        x, y = self._plane(slice(None))
        if outline["type"] == "poly":
            return inside(x, y, np.array(outline["x"], float), np.array(outline["y"], float))
        (x0, x1), (y0, y1) = (sorted((outline[f"{a}0"], outline[f"{a}1"])) for a in "xy")
        return np.flatnonzero((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1))


def visible(plane: Plane, grid: Grid, rows: Ints) -> Ints:
    """Return, of the rows within the grid's width, the first in each cell."""
    x, y = plane(rows)
    shown = (x >= grid.x[0]) & (x <= grid.x[1]) & np.isfinite(y)
    return rows[shown][grid.thin(x[shown], y[shown])]


def points(fit: Fit, plane: Plane, grid: Grid, rows: Ints, **style: Any) -> hv.Points:
    """Return the layer of the `visible` among some markers, with their tooltips."""
    rows, table = visible(plane, grid, rows), fit.study.table
    x, y = plane(rows)
    more = {
        ROW: rows.astype(np.int32),
        "id": np.array(ids(fit, rows), dtype=object),
        "neglog10p": table["neglog10p"].to_numpy()[rows].astype(np.float32),
        "ltdr": expit(fit.log_odds_at(rows, "ltdr")).astype(np.float32),
        "cltdr": expit(fit.log_odds_at(rows, "cltdr")).astype(np.float32),
    }
    return dots(x, y.astype(np.float32), more=more, tooltips=_TOOLTIPS, line_color=None, **style)


def ids(fit: Fit, rows: Ints) -> list[str]:
    """Return the names of some study rows."""
    return fit.study.table["id"].array.take(rows).tolist()
