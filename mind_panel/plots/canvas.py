"""Show new data in a figure that Bokeh has already drawn.

Drawing an overlay takes about 100 ms, and updating it through a ``DynamicMap`` 30 ms. Refilling
its sources takes under one.
"""

from typing import Any

import holoviews as hv
import numpy as np
from bokeh.models import BasicTicker, ColumnDataSource, FixedTicker, GlyphRenderer

from mind_panel.plots.layers import axes_of, axes_options, options_of

_LIVE = {"xlim", "ylim", "xticks", "yticks", "xlabel", "ylabel", "height"}
"""The options that can change without drawing the figure again."""


def is_refillable(figure: Any) -> bool:
    """Say whether a figure is as `layers.figure` made it, so that a `Canvas` can hold it."""
    return isinstance(figure, hv.Overlay) and figure.id is None and axes_of(figure) is [*figure][-1]


def alike(one: Any, other: Any) -> bool:
    """Say whether two figures differ only in their data and their axes."""
    return (
        is_refillable(one)
        and is_refillable(other)
        and len(one) == len(other)
        and all(a.id == b.id or _looks(a) == _looks(b) for a, b in zip(one, other, strict=True))
    )


def _looks(layer: hv.Element) -> tuple[Any, ...]:
    fixed = {key: value for key, value in options_of(layer).items() if key not in _LIVE}
    return type(layer), layer.group, layer.label, layer.dimensions(label=True), fixed


def unmeasured(figure: hv.Overlay, **options: Any) -> hv.Overlay:
    """Return a refillable figure with more options, for HoloViews to draw in half the time.

    Its axes have their limits, so the range of every column need not be found.
    """
    quick: dict[str, Any] = {"normalize": False, "backend": "bokeh"}
    axes = axes_of(figure)
    layers = [one.clone().opts(apply_ranges=one is axes, **quick) for one in figure]
    return hv.Overlay(layers).opts(**quick, **options)


def _columns(part: Any, layer: hv.Element) -> dict[str, Any]:
    """Return a layer's data in the form that its drawing takes. Points need no translating."""
    names = part.handles["source"].column_names
    if isinstance(layer, hv.Points) and set(names) <= set(layer.data):
        return {name: layer.data[name] for name in names}
    return dict(part.get_data(layer, {}, dict(part.style[part.cyclic_index]))[0])


class Canvas:
    """One drawing of a figure, which can go on to show any figure `alike`."""

    def __init__(self, plot: Any, figure: hv.Overlay) -> None:
        """Take HoloViews' Bokeh ``plot`` of the figure."""
        self.plot = plot
        self.parts = list(plot.subplots.values())
        """HoloViews' plot of each layer."""
        self.figure = figure
        for drawn in plot.state.renderers:
            # Nothing here is selected or muted, and every spare glyph slows the page.
            drawn.update(selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
            # A notebook would send every change of data back to Python.
            drawn.data_source.syncable = False
        for layer, part in reversed([*zip(figure, self.parts, strict=True)][:-1]):
            if isinstance(layer, hv.Points):
                # Bokeh repaints this level alone, without the axes, the legend and the rest.
                part.handles["glyph_renderer"].level = "overlay"
            elif not isinstance(layer, hv.Labels):
                break
        self._keys = self._detach_legend()
        self._show_keys()

    def _detach_legend(self) -> list[tuple[Any, list[ColumnDataSource]]]:
        """Point each key of the legend at a stand-in, and return it with its layers' sources.

        A legend that points at the data is laid out anew, with the whole page, on every update.
        """
        drawn, keys = self.plot.state, []
        for item in (item for legend in drawn.legend for item in legend.items):
            first = item.renderers[0]
            blank = ColumnDataSource({name: [np.nan] for name in first.data_source.data})
            keys.append((item, [renderer.data_source for renderer in item.renderers]))
            item.renderers = [GlyphRenderer(glyph=first.glyph, data_source=blank, visible=False)]
            drawn.renderers = [*drawn.renderers, *item.renderers]
        return keys

    def _show_keys(self) -> None:
        for item, sources in self._keys:
            item.visible = any(len(values) for one in sources for values in one.data.values())

    def show(self, figure: hv.Overlay) -> None:
        """Show a figure's data and axes. A layer that is the very object on show is not sent."""
        before, self.figure = self.figure, figure
        for part, old, new in zip(self.parts, before, figure, strict=True):
            if new is not old and (len(new) or len(old)):
                part.handles["source"].data = _columns(part, new)
        self._show_keys()
        old, new = axes_options(before), axes_options(figure)
        for option in _LIVE:
            if old.get(option) != new.get(option):
                self._set(option, new.get(option))

    def _set(self, option: str, value: Any) -> None:
        drawn, side, what = self.plot.state, option[0], option[1:]
        if option == "height":
            drawn.height = value
        elif what == "lim":
            start, end = value
            ends = {"start": start, "end": end, "reset_start": start, "reset_end": end}
            getattr(drawn, f"{side}_range").update(**ends)
        elif what == "label":
            getattr(drawn, f"{side}axis").axis_label = value
        else:
            names = dict(value or ())
            ticker = FixedTicker(ticks=list(names)) if names else BasicTicker()
            getattr(drawn, f"{side}axis").update(ticker=ticker, major_label_overrides=names)
