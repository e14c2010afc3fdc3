"""Figures inside an HTML file that needs no network."""

import json
import threading
from collections import deque
from collections.abc import Iterable
from typing import Any

import holoviews as hv
from bokeh.core.json_encoder import serialize_json
from bokeh.document import Document
from bokeh.resources import Resources

from mind_panel.plots.canvas import Canvas, alike, unmeasured

_EMBED = """
const [doc, ids] = JSON.parse({data})
const roots = Object.fromEntries(ids.map((id, at) => [id, `figure-${{at}}`]))
Bokeh.embed.embed_items({{doc}}, [{{docid: "doc", roots, root_ids: ids}}])
"""
_SPARE: deque[Canvas] = deque(maxlen=20)
"""The drawings of earlier pages. Refilling them makes a batch's reports three times quicker."""
_DRAWING = threading.Lock()


def scripts(figures: Iterable[Any]) -> str:
    """Return the scripts that draw figures in the elements ``figure-0``, ``figure-1`` and so on."""
    document = Document()
    with _DRAWING:
        canvases = [_canvas(figure) for figure in figures]
        with document.models.freeze():
            for canvas in canvases:
                document.add_root(canvas.plot.state)
        drawn: dict[str, Any] = dict(document.to_json(deferred=False))
        ids = [root.id for root in document.roots]
        document.clear()
        _SPARE.extend(canvases)
    drawn.pop("defs", None)  # Panel's models, which no figure uses and Bokeh alone cannot load.
    data = serialize_json([drawn, ids])
    embed = _EMBED.format(data=json.dumps(data).replace("<", "\\u003c"))
    library = Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw
    return "\n".join(f"<script>{code}</script>" for code in [*library, embed])


def _canvas(figure: Any) -> Canvas:
    for canvas in _SPARE:
        if alike(canvas.figure, figure):
            _SPARE.remove(canvas)
            canvas.show(figure)
            return canvas
    return Canvas(hv.renderer("bokeh").get_plot(unmeasured(figure), doc=Document()), figure)
