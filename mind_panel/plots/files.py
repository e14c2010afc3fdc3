"""Figures as files, with no browser."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import holoviews as hv

from mind_panel.analysis.selection import Selection
from mind_panel.io.files import atomic, safe_name
from mind_panel.model import InputError
from mind_panel.plots.gallery import for_print
lazy from mind_panel.plots.printing import write  # Matplotlib takes a second to load.

FORMATS = ("pdf", "svg", "png")


def save(
    figure: Any, path: str | Path, *, width: float | None = None, height: float | None = None
) -> Path:
    """Save a figure as PDF, SVG or PNG, by the suffix of ``path``.

    ``figure`` is any figure of `mind_panel.plots`, perhaps overlaid (``*``), restyled (``opts``)
    or set beside others (``+``). ``width`` and ``height`` are in mm. By default a figure takes one
    column of a journal, 89 mm, and the Manhattan and locus plots take two, 183 mm.
    """
    path = Path(path)
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .pdf, .svg or .png.")
    if not isinstance(figure, hv.core.Dimensioned):
        raise InputError(f"{path}: a {type(figure).__name__} is not a figure. See mp.plots.")
    if any(size is not None and not 30 <= size <= 500 for size in (width, height)):
        raise InputError(f"{path}: give the width and height in mm, from 30 to 500.")
    with atomic(path) as partial:
        write(figure, partial, width, height)
    return path


def save_all(
    selection: Selection, folder: str | Path, formats: Sequence[str] = FORMATS
) -> list[Path]:
    """Save a selection's figures in a folder: its report's, and its best loci. Return the paths."""
    return [
        save(one.figure, Path(folder, f"{safe_name(one.name)}.{suffix}"))
        for one in for_print(selection)
        for suffix in formats
    ]
