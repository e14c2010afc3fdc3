"""The frame of the served page: a title bar, a side bar and the main part."""

from importlib.resources import files
from typing import Any

import panel as pn
from bokeh.document import Document

from mind_panel.ui.styles import stylesheet

_TEMPLATE = (files(__package__) / "page.html").read_text("utf-8")


class _Frame(pn.Template):
    def server_doc(self, doc: Document | None = None, *args: Any, **kwargs: Any) -> Document:
        """Put the page into a document, which lists its models once and not after each part."""
        doc = doc or pn.state.curdoc or Document()
        with doc.models.freeze():
            return super().server_doc(doc, *args, **kwargs)


def shell(
    header: pn.viewable.Viewable, controls: pn.viewable.Viewable, main: pn.viewable.Viewable
) -> pn.Template:
    """Return the frame of the page around its three parts."""
    parts = {"header": header, "controls": controls, "main": main}
    # A template takes the repr of whatever it is given, which is slow for a full layout.
    places = {
        name: pn.Column(sizing_mode=None if name == "controls" else "stretch_width")
        for name in parts
    }
    template = _Frame(_TEMPLATE, items=places)
    for name, part in parts.items():
        places[name].param.update(objects=[part], visible=part.param.visible)
    template.add_variable("style", stylesheet("page.css"))
    return template
