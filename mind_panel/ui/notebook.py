"""Display in Jupyter, with no setup and no network, and within its limits on size."""

import base64
import gzip
from collections.abc import Callable
from typing import Any

import holoviews as hv
import panel as pn
lazy from IPython import get_ipython
lazy from IPython.display import publish_display_data
lazy from IPython.utils.capture import capture_output

from mind_panel.ui.runner import at_once

_SCRIPT = "application/javascript"
_LARGE = 100_000
"""Characters in a script beyond which it is sent compressed."""
_UNPACK = """
const packed = Uint8Array.from(atob("%s"), (letter) => letter.charCodeAt(0))
const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))
new Response(stream).text().then((script) => (0, eval)(script))
"""


class _Scripts:
    """The scripts of Bokeh and Panel, which a notebook keeps in the output of one cell.

    Running that cell again clears its output. The scripts must then be sent again, or the
    notebook would be blank when it is next opened.
    """

    def __init__(self) -> None:
        self._holder: tuple[str | None, int] | None = None
        """The id of that cell, and the number of the run in which it got them."""

    def send(self, extension: Callable[[], object], *, again: bool = False) -> None:
        """Put what an extension displays into the running cell, unless another cell has it."""
        shell = get_ipython()
        if not hasattr(shell, "kernel"):
            extension()
            return
        request = shell.kernel.get_parent().get("metadata", {})
        here = request.get("cellId"), shell.execution_count
        if self._holder is not None and not again:
            cleared = [here[0], *request.get("deletedCells", [])]
            if self._holder == here or self._holder[0] is None or self._holder[0] not in cleared:
                return
        self._holder = here
        with capture_output(stdout=False, stderr=False) as captured:
            extension()
        for output in captured.outputs:
            publish_display_data(_packed(output.data), output.metadata)


def _packed(data: dict[str, Any]) -> dict[str, Any]:
    """Return an output with its script compressed. Panel sends 3 MB of it, in two copies."""
    if len(data.get(_SCRIPT, "")) < _LARGE:
        return data
    packed = base64.b64encode(gzip.compress(data[_SCRIPT].encode(), 6))
    return {_SCRIPT: _UNPACK % packed.decode()}


_scripts = _Scripts()


def output_notebook() -> None:
    """Let plots and Panel's components show in Jupyter, with no network.

    It stands in for ``hv.extension("bokeh", inline=True)``, at a fifth of the size. An explorer
    and its panels need neither.
    """
    _scripts.send(lambda: hv.extension("bokeh", inline=True, logo=False), again=True)


class Shown(pn.viewable.Viewer):
    """A Viewer that shows in a notebook as it is."""

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        _scripts.send(lambda: pn.extension(inline=True))
        with at_once():
            return super()._repr_mimebundle_(include, exclude)
