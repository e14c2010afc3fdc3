"""One trait's analysis, as it runs on a worker."""

import json
import pickle
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mind_panel import io
from mind_panel.analysis.fitting.fit import Fit, fit
from mind_panel.analysis.output import saved
from mind_panel.analysis.output.formats import Writer
from mind_panel.analysis.output.results import check_folder, remove_partial, write_results
from mind_panel.analysis.selection import Selection, select
from mind_panel.analysis.summaries.contrast import reference
from mind_panel.analysis.summaries.headline import caveats
from mind_panel.analysis.summaries.loci import as_loci, has_loci
from mind_panel.io.files import write_text
from mind_panel.io.table.sources import checksum
from mind_panel.model import EDS, Source
from mind_panel.settings import Settings

RECORD = "batch.json"
"""Written with a trait's results: what they were made from, and the trait's summary row."""


@dataclass(frozen=True)
class Common:
    """What all the traits share. It is stored once, and each worker loads it once."""

    inputs: Mapping[str, Any]
    """The genes and the other inputs of ``fit``, apart from the EDSs."""
    eds: tuple[EDS, ...]
    covariates: tuple[str, ...]
    settings: Settings


@dataclass(frozen=True)
class Task:
    """One trait. It is small, so any executor can send it."""

    study: Source
    folder: Path
    common: Path
    fingerprint: str
    """Of the shared inputs and the settings."""
    files: Mapping[str, Writer]
    force: bool


class _Memory(threading.local):
    """What a worker keeps from one trait to the next: the EDSs, and the fit that mapped them."""

    path: Path | None = None
    common: Common
    last: Fit | None = None


_memory = _Memory()


def forget() -> None:
    """Free what this thread kept."""
    vars(_memory).clear()


def analyse(task: Task) -> dict[str, Any]:
    """Analyse a trait, unless its folder already holds that analysis. Return its summary row."""
    study = [checksum(path) if path.is_file() else "" for path in task.study.paths]
    basis = json.loads(json.dumps([task.fingerprint, study, task.study.options], default=str))
    names = [*task.files, RECORD]
    earlier = _record(task.folder / RECORD)
    same = earlier.get("basis") == basis
    expected = [*names, saved.NAME, *saved.outputs_of(task.folder / saved.NAME)]
    if same and not task.force and all((task.folder / name).exists() for name in expected):
        remove_partial(task.folder)
        return {**earlier["summary"], "status": "skipped"}
    check_folder(task.folder, names, task.study.paths, task.force or same)

    picked = select(_fitted(task))
    summary = _summary(picked)
    record = json.dumps({"basis": basis, "summary": summary}, indent=2)
    files: dict[str, Writer] = {**task.files, RECORD: lambda _, path: write_text(record, path)}
    write_results(picked, task.folder, files, force=task.force or same)
    return {**summary, "status": "done"}


def summaries(out: Path) -> Iterator[dict[str, Any]]:
    """Yield the summary row of every trait that has results in a folder."""
    for path in sorted(out.glob(f"*/{RECORD}")):
        if summary := _record(path).get("summary"):
            yield {**summary, "status": "earlier", "folder": path.parent.name}


def _record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def _fitted(task: Task) -> Fit:
    """Fit a trait. Refitting the last one keeps its joins, where the markers are the same."""
    if _memory.path != task.common:
        forget()
        _memory.common, _memory.path = pickle.loads(task.common.read_bytes()), task.common
    study = io.reread("study", task.study)
    common = _memory.common
    eds = [*common.eds, *(io.read_eds(study, rank_by=column) for column in common.covariates)]
    if _memory.last is None:
        _memory.last = fit(study, eds, **common.inputs, settings=common.settings)
    else:
        _memory.last = _memory.last.refit(study=study, eds=eds, settings=common.settings)
    return _memory.last


def _summary(picked: Selection) -> dict[str, Any]:
    return {
        "trait": picked.fit.study.name,
        "markers": len(picked.fit),
        "selected": len(picked),
        "loci": len(as_loci(picked)) if has_loci(picked.fit) else None,
        "expected_false": picked.expected_false,
        "without_eds": len(reference(picked, "ltdr")),
        "bh": len(reference(picked, "bh")),
        "inflation": float(picked.fit.inflation),
        "eds_used": ", ".join(picked.fit.used),
        "eds_asking": ", ".join(picked.fit.asks),
        "alpha_caveat": " ".join(caveats(picked)),
    }
