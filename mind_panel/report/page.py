"""The report: one HTML file that needs no network."""

from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

lazy import jinja2

from mind_panel.analysis.output.plan import Plan
from mind_panel.analysis.selection import Selection
from mind_panel.analysis.summaries.credible import ONE_CAUSE
from mind_panel.analysis.summaries.headline import headline, size_of
from mind_panel.analysis.summaries.loci import has_loci
from mind_panel.analysis.summaries.sets import origin
from mind_panel.analysis.summaries.units import as_loci, as_markers
from mind_panel.io.files import refuse_inputs, write_text
from mind_panel.report import tables
from mind_panel.report.methods import methods
lazy from mind_panel.plots.embedding import scripts
lazy from mind_panel.plots.gallery import gallery


def write_report(selection: Selection, path: str | Path) -> None:
    """Write a self-contained HTML report: the lists, every EDS tried, figures and methods."""
    refuse_inputs([Path(path)], Plan.of(selection).paths())
    fit, markers, exhibits = selection.fit, as_markers(selection), list(gallery(selection))
    loci = as_loci(selection) if has_loci(fit) else None
    html = _template().render(
        study=fit.study,
        made=f"mind-panel {version('mind-panel')}, {date.today().isoformat()}",
        rule=origin(selection),
        headline=headline(selection),
        interval=_interval(markers),
        loci=(size_of(loci), *tables.top_loci(loci)) if loci else None,
        one_cause=ONE_CAUSE,
        markers=(size_of(markers), tables.top_markers(markers)) if markers else None,
        eds=tables.eds_tried(fit) if fit.eds else None,
        notes=fit.notes,
        methods=methods(selection),
        inputs=list(tables.inputs(fit)),
        settings=selection.settings.to_dict(),
        exhibits=exhibits,
        scripts=scripts(one.figure for one in exhibits),
    )
    write_text(html, path)


def _interval(markers: Selection) -> str:
    """Say how many of the listed markers may be true."""
    fit = markers.fit
    if not len(markers) or markers.about != fit.about:
        return ""
    _, low, high = fit.expected_true(markers.rows, markers.settings.on)
    return f"Of the {size_of(markers)}, {low:,.0f} to {high:,.0f} are true (95% interval)."


@cache
def _template() -> Any:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("mind_panel", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("report.html")
