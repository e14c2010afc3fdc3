"""One validation at a time: its form, its answer in words, its plots and its tables."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import panel as pn
import param

from mind_panel.analysis.fitting.inputs import Inputs, free_name
from mind_panel.model import InputError, Progress
from mind_panel.plots.validation import figures
from mind_panel.public_data import downloading
from mind_panel.ui.access import Access
from mind_panel.ui.figure import Figure
from mind_panel.ui.parts import Html, Note, beside, stack, tag
from mind_panel.ui.state import Snapshot
from mind_panel.ui.table import Table
from mind_panel.ui.transfer import DownloadButton
from mind_panel.ui.view import View
from mind_panel.ui.views.validate.form import Form, Request
from mind_panel.ui.widgets import button, control
from mind_panel.validate.follow_up import FollowUp
from mind_panel.validate.result import ValidationResult
from mind_panel.validate.validations import VALIDATIONS, Subject

SHOWN_ROWS = 20_000
SHOWN_NAMES = 8
"""The rows of a table, and the genes of one of its cells, that are shown. A download has all."""
_DRAFTS = "Validate"


@dataclass(frozen=True, eq=False)
class _Answer:
    key: tuple[Any, ...] = ()
    """What it was worked out from."""
    result: ValidationResult | None = None
    """None while a file that is needed has not been given."""
    figures: list[Any] = field(default_factory=list)
    simulated: bool = False


class ValidateView(View):
    """Replication, cross-validation, heterogeneity, gene sets, and a fit's other uses."""

    analysis: Any = param.Selector(
        objects={kind.title: name for name, kind in VALIDATIONS.items()},
        label="Question",
        precedence=-1,
    )
    request: Any = param.Parameter(doc="What the form on show asks for.")
    table: Any = param.Selector(label="Table", doc="The table to show and to save.", precedence=-1)

    _answer = _Answer()

    @property
    def result(self) -> ValidationResult | None:
        """The result on show."""
        return self._answer.result

    @property
    def form(self) -> Form:
        """The form of the validation on show."""
        return self._forms[self.analysis]

    def build_controls(self) -> pn.Column:
        self._access, self._forms, self._asking = Access.of_session(), dict[str, Form](), stack()
        if drafts := self._drafts():
            self.analysis = list(drafts)[-1]
        self.param.watch(self._turn, "analysis")
        self.state.param.watch(self._offer, "fit")
        self._turn()
        return stack(control(self.param.analysis, buttons=True), self._asking)

    def build(self) -> pn.Column:
        self._words, self._said, self._sheet = Html(), Note(), Table(page_size=8)
        self._figures, self._plots = dict[str, list[Figure]](), stack()
        self._pin = button("Pin the plan", self._pin_plan, "Keep it as a list, under Export.")
        save = DownloadButton(
            "Download the table",
            self._write,
            self._said.error,
            description="Save every row of this table as TSV.",
        )
        self.param.watch(self._show_table, "table")
        tables = beside(control(self.param.table), save, self._pin)
        self._shown = stack(self._words, self._plots, tables, self._said, self._sheet)
        self._shown.visible = False
        return stack(self._shown)

    def _turn(self, *_: object) -> None:
        if self.analysis not in self._forms:
            start = self._drafts().get(self.analysis, Request(VALIDATIONS[self.analysis]))
            self._forms[self.analysis] = Form(start, self._access, self._ask)
            self._asking.append(self.form.layout)
        for name, form in self._forms.items():
            form.layout.visible = name == self.analysis
        if self.result is not None:
            self.withdraw()
        self._offer()
        self._ask()

    def _offer(self, *_: object) -> None:
        self.form.offer([eds.name for eds in self.state.fit.eds])

    def _ask(self) -> None:
        if (request := self.form.request()) != self.request:
            others = {name: own for name, own in self._drafts().items() if name != self.analysis}
            self.state.drafts = {**self.state.drafts, _DRAFTS: {**others, self.analysis: request}}
            self.request = request

    def _drafts(self) -> dict[str, Request]:
        """Return what each form last asked for, the latest last. A reload starts from these."""
        return dict(self.state.drafts.get(_DRAFTS, {}))

    def compute(self, now: Snapshot, progress: Progress) -> _Answer:
        request, fit, last = now.choices.request, now.fit, self._answer
        kind = request.kind
        key = request, now.selection if kind.on_list else now.evidence
        if key == last.key:
            return last
        progress("Reading")
        with downloading(progress):
            files, simulated = request.files(fit.study)
        if kind.files and kind.files.required and not files:
            return _Answer(key)
        roles = {role: getattr(fit.inputs, role) for role in Inputs.roles() if role != "study"}
        progress(kind.title)
        subject = Subject(lambda: now.selection, lambda: roles, fit.settings, files, progress)
        result = kind(**request.choices).run(subject)
        return _Answer(key, result, figures(result), simulated)

    def withdraw(self) -> None:
        self._answer, self._shown.visible = _Answer(), False

    def present(self, answer: _Answer) -> None:
        if answer is self._answer:
            return
        self._answer, result = answer, answer.result
        self._shown.visible = result is not None
        self._said.clear()
        if result is None:
            return
        demo = ["Until you give files, simulated data stands in."] * answer.simulated
        notes = tag("p", " ".join([*demo, *result.notes]), "hint")
        self._words.object = tag("h3", result.summary, "finding") + notes
        self._show_figures(answer.figures)
        self._pin.visible = isinstance(result, FollowUp)
        names = {name.replace("_", " ").capitalize(): name for name in result.tables}
        if names != self.param.table.names:
            self.param.table.objects = names
            self.table = next(iter(result.tables))
        self._show_table()

    def _show_figures(self, drawn: list[Any]) -> None:
        """Each validation has figures of its own, so that new data only refills them."""
        if self.analysis not in self._figures:
            self._figures[self.analysis] = [Figure(f"{self.analysis}-{at}") for at in (1, 2)]
            self._plots.append(beside(*self._figures[self.analysis]))
        for name, own in self._figures.items():
            for figure, plot in zip(own, [*drawn, None, None], strict=False):
                figure.object = plot if name == self.analysis else None

    def _show_table(self, *_: object) -> None:
        if self.result is not None and self.table in self.result.tables:
            frame = self.result.to_frame(self.table).head(SHOWN_ROWS).reset_index(drop=True)
            if "members" in frame:
                frame["members"] = frame["members"].map(_shortened)
            self._sheet.present(frame)

    def _pin_plan(self) -> None:
        if self.runner.busy or self.state.busy:
            self._said.error("The plan is being worked out again. Pin it once it shows.")
        elif isinstance(plan := self.result, FollowUp):
            pinned = self.state.pinned
            again = (name for name, own in pinned.items() if own is plan.selection)
            name = next(again, None) or free_name(plan.selection.name, pinned)
            self.state.pin(name, plan.selection)
            self._said.say(f"Pinned as “{name}”. The Export view lists it, and saves it.")

    async def _write(self, folder: Path) -> Path:
        await self.state.settled()
        await self.runner.settled()
        result, table = self.result, self.table
        if result is None:
            raise InputError("There is no result to save.")
        path = folder / result.file_name(self.analysis, table)
        await asyncio.to_thread(result.export, path, table)
        return path


def _shortened(members: str) -> str:
    """Cut a list of genes to its first few and the number of the rest, on one unbroken line."""
    names = members.split(", ")
    more = f" and {len(names) - SHOWN_NAMES:,} more" * (len(names) > SHOWN_NAMES)
    return (", ".join(names[:SHOWN_NAMES]) + more).replace(" ", "\N{NO-BREAK SPACE}")
