"""A HoloViews figure on the page: updated in place, pickable, and saved for print."""

import asyncio
import weakref
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh.events import RangesUpdate, SelectionGeometry
from bokeh.models import BoxSelectTool, ColumnDataSource, LassoSelectTool, PointDrawTool, TapTool

from mind_panel.io.files import safe_name
from mind_panel.plots.canvas import Canvas, alike, is_refillable, unmeasured
from mind_panel.plots.chart import Window, zoomed
from mind_panel.plots.files import FORMATS, save
from mind_panel.plots.layers import HANDLES, axes_options
from mind_panel.plots.markers import ROW

_BUTTON_CSS = """
:host .bk-btn, :host .bk-btn a { font-size: 11px; padding: 0; color: #59616b; border: 0;
  background: none !important; }
:host .bk-btn:hover a { text-decoration: underline; }
"""


class Figure(pn.viewable.Viewer):
    """Shows ``object``, with buttons that save it as PDF, SVG and PNG.

    A new object with the same layers as the last only replaces their data and the axes, which is
    a hundred times quicker than drawing it. The figure may be on several pages at once.
    """

    object: Any = param.Parameter(doc="A HoloViews figure. None shows nothing.")
    filename = param.String(doc="The name of the saved files, without a suffix.")
    window: Any = param.ClassSelector(class_=Window, doc="Where the user has zoomed to, if at all.")
    outline: Any = param.Dict(doc="The last box or lasso drawn, as Bokeh gives its geometry.")
    clicked: Any = param.Integer(None, doc="The study row of the last marker clicked.")
    dragged: Any = param.XYCoordinates(None, doc="Where a handle was last dropped.")

    def __init__(self, filename: str, object: Any = None, **params: Any) -> None:
        super().__init__(filename=filename, object=object, **params)
        self._drawn: Any = None
        """The figure that HoloViews draws on a new page, before it is refilled with ``object``."""
        self._canvases: list[Canvas] = []
        self._pane = pn.pane.HoloViews(
            backend="bokeh", linked_axes=False, sizing_mode="stretch_width", margin=0
        )
        self.downloads = {suffix: self._download(suffix) for suffix in FORMATS}
        buttons = pn.Row(*self.downloads.values(), align="end", margin=0)
        self._layout = pn.Column(self._pane, buttons, sizing_mode="stretch_width", margin=(0, 10))
        self._rename()
        self._update()

    @param.depends("filename", watch=True)
    def _rename(self) -> None:
        for suffix, button in self.downloads.items():
            button.filename = f"{safe_name(self.filename)}.{suffix}"

    def __panel__(self) -> pn.Column:
        return self._layout

    @param.depends("object", watch=True)
    def _update(self) -> None:
        figure = self.object
        self._layout.visible = figure is not None
        if figure is None:
            return
        if alike(self._drawn, figure):
            # HoloViews empties `subplots` when it takes a plot off a page.
            self._canvases = [one for one in self._canvases if one.plot.subplots]
            for canvas in self._canvases:
                _on_its_page(canvas, partial(canvas.show, figure))
            pn.io.push_notebook(self._layout)
        else:
            self._drawn, self._canvases = figure, []
            hooks = [_weakly(self._adopt)]
            self._pane.object = unmeasured(figure, hooks=hooks) if is_refillable(figure) else figure
        if self.window is not None and self._span() is None:
            self.window = None

    def _span(self) -> tuple[float, float] | None:
        """Return the stretch that is zoomed to, if it is one of the figure on show."""
        return zoomed(self.window, axes_options(self.object).get("xlim", (0, 0)))

    def _adopt(self, plot: Any) -> None:
        """Take charge of a drawing that HoloViews has just made for some page."""
        canvas = Canvas(plot, self._drawn)
        self._canvases.append(canvas)
        if self.object is not None:
            canvas.show(self.object)
            if span := self._span():
                limits = self.window.limits
                plot.state.x_range.update(start=span[0], reset_start=limits[0])
                plot.state.x_range.update(end=span[1], reset_end=limits[1])
        plot.state.name = self.filename
        plot.state.on_event(RangesUpdate, self._moved)
        layers = list(zip(self._drawn, canvas.parts, strict=True))
        if markers := [part for layer, part in layers if ROW in layer.vdims]:
            self._offer_picking(plot.state, [part.handles["glyph_renderer"] for part in markers])
        for layer, part in layers:
            if layer.group == HANDLES:
                self._offer_dragging(canvas, part.handles["glyph_renderer"])

    def _moved(self, event: RangesUpdate) -> None:
        if self.object is None or event.x0 is None or event.x1 is None or event.x0 >= event.x1:
            return
        limits, span = axes_options(self.object)["xlim"], (event.x0, event.x1)
        self.window = None if np.allclose(span, limits, rtol=1e-12) else Window(limits, span)

    def _offer_picking(self, drawn: Any, renderers: list[Any]) -> None:
        def outlined(event: SelectionGeometry) -> None:
            if event.final and event.geometry and event.geometry["type"] in ("rect", "poly"):
                self._announce("outline", event.geometry)

        def tapped(source: ColumnDataSource) -> Callable[[str, Any, Any], None]:
            def focus(attr: str, old: Any, new: Any) -> None:
                if len(new) and min(new) < len(source.data[ROW]):
                    source.selected.indices = []
                    self._announce("clicked", int(source.data[ROW][min(new)]))

            return focus

        tap = TapTool(renderers=renderers, visible=False)
        drawn.add_tools(
            tap,
            BoxSelectTool(renderers=[], description="Pick markers in a box"),
            LassoSelectTool(renderers=[], continuous=False, description="Pick markers by lasso"),
        )
        drawn.toolbar.active_tap = tap
        drawn.on_event(SelectionGeometry, outlined)
        for renderer in renderers:
            renderer.data_source.selected.on_change("indices", tapped(renderer.data_source))

    def _offer_dragging(self, canvas: Canvas, renderer: Any) -> None:
        def dropped(attr: str, old: Any, new: Any) -> None:
            (shown,) = (layer for layer in canvas.figure if layer.group == HANDLES)
            places = np.column_stack([new["x"], new["y"]])
            if len(places) == len(shown):
                for place in places[~np.isclose(places, shown.array(["x", "y"])).all(axis=1)][:1]:
                    self._announce("dragged", tuple(place.tolist()))

        tool = PointDrawTool(renderers=[renderer], add=False, description="Drag the curve")
        canvas.plot.state.add_tools(tool)
        canvas.plot.state.toolbar.active_drag = tool
        renderer.data_source.syncable = True
        renderer.data_source.on_change("data", dropped)

    def _announce(self, name: str, value: object) -> None:
        """Set a parameter, and call its watchers even if the value is the same as before."""
        with param.discard_events(self):
            setattr(self, name, value)
        self.param.trigger(name)

    def _download(self, suffix: str) -> pn.widgets.FileDownload:
        async def content() -> BytesIO:
            span = self._span()
            zoom = {"xlim": span, "clone": True, "backend": "bokeh"}
            figure = self.object if span is None else self.object.opts(**zoom)
            return await asyncio.to_thread(_as_file, figure, suffix)

        return pn.widgets.FileDownload(
            callback=content, margin=0,
            label=suffix.upper(), stylesheets=[_BUTTON_CSS], height=18, width=32,
        )  # fmt: skip


def _weakly(method: Callable[[Any], None]) -> Callable[[Any, object], None]:
    """Return a hook that does not keep its figure alive: HoloViews stores hooks globally."""
    reference = weakref.WeakMethod(method)

    def hook(plot: Any, _: object) -> None:
        if alive := reference():
            alive(plot)

    return hook


def _as_file(figure: Any, suffix: str) -> BytesIO:
    with TemporaryDirectory() as folder:
        return BytesIO(save(figure, Path(folder, f"figure.{suffix}")).read_bytes())


def _on_its_page(canvas: Canvas, change: Callable[[], None]) -> None:
    """Make a change now or, on a served page other than the one at work, when that page is free."""
    page = canvas.plot.state.document
    if page is not None and page.session_context and page is not pn.state.curdoc:
        page.add_next_tick_callback(change)
    else:
        change()
