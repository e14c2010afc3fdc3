"""The HoloViews layers of which every figure is made, and `figure`, which puts them on axes.

Styles are given once, as Bokeh options. `printing` translates them for Matplotlib.
"""

import pickle
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh.models import HoverTool, NoOverlap, NumeralTickFormatter
from numpy.typing import ArrayLike

from mind_panel.plots.style import INK, NEUTRAL, short

# This registers ``hv.opts.Points`` and its kin, so that restyling needs no ``hv.extension``.
hv.Store.set_current_backend(hv.Store.current_backend)

Span = tuple[float, float]
Ticks = Sequence[tuple[float, str]]
Tooltips = Sequence[tuple[str, str]]
Style = dict[str, Any]
Dash = Literal["solid", "dashed", "dotted"]

AXES, WIDE_AXES = "Axes", "WideAxes"
"""The group of a figure's empty last layer. It holds the options of the axes, which would be lost
in ``figure * other`` if the overlay held them. Wide axes are printed across two columns."""
HANDLES = "Handles"
"""The group of the points that can be dragged in the explorer."""
_LEGEND_LETTERS = 62
"""How many letters fit across a figure that takes half a page."""
_NARROW_NAME = 26
"""The longest name of a row that leaves room for the plot in one column of print."""
_MARGIN = 0.04
"""The room left around the data, as a share of an axis."""


def layer(
    kind: type[hv.Element],
    columns: Mapping[str, ArrayLike],
    label: str = "",
    *,
    group: str | None = None,
    tooltips: Tooltips = (),
    **style: Any,
) -> hv.Element:
    """Return a styled element. Its first columns place it; a ``label`` lists it in the legend."""
    if label:
        style["show_legend"] = True
    if tooltips:
        style["hover_tooltips"] = list(tooltips)
    blank = _blank(pickle.dumps((kind, list(columns), label, group or kind.group, style)))
    return blank.clone({name: np.asarray(values) for name, values in columns.items()}, link=False)


@lru_cache(maxsize=256)
def _blank(looks: bytes) -> hv.Element:
    """Return an empty layer, which is quicker to clone than to make. Pickled, lists can be keys."""
    kind, names, label, group, style = pickle.loads(looks)
    placing, empty = len(kind.kdims), {name: np.empty(0) for name in names}
    element = kind(
        empty, names[:placing], names[placing:], datatype=["dictionary"], label=label, group=group
    )
    return element.opts(**{"default_tools": [], **style}, backend="bokeh")


def line(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    label: str = "",
    dash: Dash = "solid",
    width: float = 2,
    **options: Any,
) -> hv.Curve:
    """Return a line, which breaks at NaN."""
    style: Style = {"color": colour, "line_dash": dash, "line_width": width}
    return layer(hv.Curve, {"x": x, "y": y}, label, **style, **options)


def dots(
    x: ArrayLike,
    y: ArrayLike,
    colour: str,
    label: str = "",
    size: float = 6,
    more: Mapping[str, ArrayLike] | None = None,
    **options: Any,
) -> hv.Points:
    """Return points. ``more`` holds further columns, for their ``tooltips``."""
    columns = {"x": x, "y": y, **(more or {})}
    return layer(hv.Points, columns, label, color=colour, size=size, **options)


def band(
    x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str, label: str = "", alpha: float = 0.3
) -> hv.Area:
    """Return the shaded area between two curves."""
    columns = {"x": x, "y": low, "y1": high}
    return layer(hv.Area, columns, label, color=colour, alpha=alpha, line_alpha=0)


def strokes(
    x0: ArrayLike,
    y0: ArrayLike,
    x1: ArrayLike,
    y1: ArrayLike,
    colour: str,
    label: str = "",
    width: float = 2,
    **options: Any,
) -> hv.Segments:
    """Return separate straight lines."""
    columns = dict(zip(("x", "y", "x1", "y1"), np.broadcast_arrays(x0, y0, x1, y1), strict=True))
    return layer(hv.Segments, columns, label, color=colour, line_width=width, **options)


def boxes(
    left: ArrayLike,
    bottom: ArrayLike,
    right: ArrayLike,
    top: ArrayLike,
    colour: str,
    label: str = "",
    **options: Any,
) -> hv.Rectangles:
    """Return filled rectangles, such as the bars of a histogram."""
    sides = np.broadcast_arrays(left, bottom, right, top)
    columns = dict(zip(("x", "y", "x1", "y1"), sides, strict=True))
    return layer(hv.Rectangles, columns, label, color=colour, line_alpha=0, **options)


def texts(
    x: ArrayLike,
    y: ArrayLike,
    words: Iterable[str],
    align: Literal["left", "center", "right"] = "center",
    **options: Any,
) -> hv.Labels:
    """Return small words, each at its place."""
    columns = {"x": x, "y": y, "text": np.array(list(words), dtype=object)}
    style = {"text_align": align, "text_font_size": "11px", "text_color": INK}
    return layer(hv.Labels, columns, **{"text_baseline": "middle", **style, **options})


def guide(x: ArrayLike, y: ArrayLike, label: str = "", dash: Dash = "dashed") -> hv.Curve:
    """Return a thin grey line to compare the data with."""
    return line(x, y, NEUTRAL, label, dash, width=1)


def figure(
    layers: Iterable[hv.Element],
    x: str,
    y: str,
    *,
    xlim: tuple[float | None, float | None] = (None, None),
    ylim: tuple[float | None, float | None] = (None, None),
    xticks: Ticks = (),
    yticks: Ticks = (),
    logx: bool = False,
    height: int = 300,
    wide: bool = False,
    tools: Sequence[str] = ("box_zoom", "reset"),
) -> hv.Overlay:
    """Return layers on labelled axes, with the legend above them.

    A limit that is None is fitted to the layers. ``height`` is in pixels; the figure takes the
    width that it is given. The first of ``tools`` is active.
    """
    layers = list(layers)
    xlim, ylim = _limits(layers, "x", xlim, logx), _limits(layers, "y", ylim, False)
    options: Style = {
        "xlabel": x,
        "ylabel": y,
        "xlim": xlim,
        "ylim": ylim,
        "xticks": list(xticks or (_decades(xlim) if logx else ())) or None,
        "yticks": list(yticks) or None,
        "logx": logx,
        "height": height,
        "responsive": True,
        "min_width": 200,
        "title": "",
        "legend_position": "top",
        "legend_cols": _legend_columns(layers, _LEGEND_LETTERS * (1.6 if wide else 1)),
        "shared_axes": False,
        "tools": list(tools),
        "active_tools": list(tools[:1]),
        "hooks": [_polish],
    }
    axes = layer(hv.Scatter, {"x": [], "y": []}, group=WIDE_AXES if wide else AXES, **options)
    return hv.Overlay([*layers, axes])


def on_rows(
    layers: Iterable[hv.Element], x: str, names: Iterable[str], row_height: int = 18, **axes: Any
) -> hv.Overlay:
    """Return a `figure` with a named row at each of the heights 0, −1, −2 and so on."""
    ticks = [(float(-at), short(name, 40)) for at, name in enumerate(names)]
    height, ylim = 100 + max(row_height * len(ticks), 90), (0.4 - len(ticks), 0.6)
    axes.setdefault("wide", any(len(name) > _NARROW_NAME for _, name in ticks))
    return figure(layers, x, "", ylim=ylim, yticks=ticks, height=height, tools=(), **axes)


def over(under: hv.Overlay, *layers: hv.Element) -> hv.Overlay:
    """Return a figure with more layers on top, and its vertical axis stretched to hold them."""
    *below, axes = under
    own, new = axes_options(under)["ylim"], _limits(layers, "y", (None, None), False)
    drawn = any(len(one) for one in layers)
    ylim = (own[0] and min(own[0], new[0]), max(own[1], new[1])) if drawn else own
    return hv.Overlay([*below, *layers, axes.opts(ylim=ylim, clone=True, backend="bokeh")])


def axes_of(figure: Any) -> hv.Scatter | None:
    """Return the layer that holds a figure's axes; None if `figure` did not make it."""
    found = figure.traverse(lambda one: one, [lambda one: one.group in (AXES, WIDE_AXES)])
    return found[-1] if found else None


def axes_options(figure: Any) -> dict[str, Any]:
    """Return the limits, ticks and labels that `figure` gave to a figure."""
    axes = axes_of(figure)
    return {} if axes is None else options_of(axes)


def options_of(part: Any, backend: str = "bokeh") -> dict[str, Any]:
    """Return the options that were set on a layer or an overlay."""
    return dict(part.opts.get(backend=backend, defaults=False).kwargs)


def _limits(
    layers: Sequence[hv.Element], axis: str, given: tuple[float | None, float | None], log: bool
) -> Span:
    if given[0] is not None and given[1] is not None and given[0] < given[1]:
        return float(given[0]), float(given[1])
    columns = [one.data[name] for one in layers for name in (axis, f"{axis}1") if name in one.data]
    values = np.concatenate([[end for end in given if end is not None], *columns], dtype=float)
    values = values[np.isfinite(values)]
    values = np.log10(values[values > 0]) if log else values
    low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
    margin = _MARGIN * (high - low) or 0.5
    fitted = np.array([low - margin, high + margin])
    start, end = 10**fitted if log else fitted
    start = start if given[0] is None else given[0]
    return float(start), float(given[1] if given[1] is not None and given[1] > start else end)


def _legend_columns(layers: Sequence[hv.Element], room: float) -> int:
    """Return how many columns of the legend fit in so many letters; 0 if one line holds it."""
    widths = [len(label) + 5 for label in {one.label for one in layers} if label]
    return 0 if sum(widths) <= room else max(1, int(room // max(widths)))


def _decades(span: Span) -> Ticks:
    """Return round ticks for a logarithmic axis.

    Examples
    --------
    >>> _decades((3, 40))
    [(5.0, '5'), (10.0, '10'), (20.0, '20')]
    """
    powers = 10.0 ** np.arange(np.floor(np.log10(span[0])), np.ceil(np.log10(span[1])) + 1)
    places = np.outer(powers, [1] if span[1] > 300 * span[0] else [1, 2, 5]).ravel()
    return [(at, f"{at:,.10g}") for at in places.tolist() if span[0] <= at <= span[1]]


def _polish(plot: Any, _: object) -> None:
    """Set the looks for which HoloViews has no option that an overlay inherits."""
    drawn = plot.state
    drawn.output_backend = "canvas"  # WebGL is three times slower where there is no GPU.
    drawn.toolbar.logo = None
    drawn.outline_line_color = None
    for tool in drawn.tools:
        tool.visible = not isinstance(tool, HoverTool)
    for axis in drawn.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None)
        axis.formatter = NumeralTickFormatter(format="0,0.[000000]")
    drawn.xaxis.major_label_policy = NoOverlap(min_distance=3)
    for legend in drawn.legend:
        legend.update(padding=0, margin=2, spacing=10, border_line_color=None, click_policy="none")
        legend.update(label_text_font_size="12px", background_fill_alpha=0)
