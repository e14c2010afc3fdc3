"""The form in which one input is chosen, previewed, corrected and put to use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mind_panel.input_kinds import INPUTS
from mind_panel.io.columns.formats import ROLES
from mind_panel.io.preview import Preview
from mind_panel.model import Source
from mind_panel.ui.access import Access
from mind_panel.ui.parts import Html, Note, Status, beside, heading, html_table, stack, tag
from mind_panel.ui.runner import Runner
from mind_panel.ui.state import ExplorerState
from mind_panel.ui.views.data.at_hand import AtHand
from mind_panel.ui.views.data.attempt import Attempt, attempt
from mind_panel.ui.views.data.fields import Fields
from mind_panel.ui.views.data.in_use import account_of, held
from mind_panel.ui.views.data.picker import Picker
from mind_panel.ui.widgets import button

_SHOWN_COLUMNS = 40
_SHOWN_ACCOUNTS = 3
_WAITS = (
    "This file stays here. If another input must change with it, as the genes do with the build, "
    "add that one next, and both will be used together."
)


class Form:
    """The form of one kind of input. Every change reads the file again, in the background.

    ``use(form)`` is called to put what was `read` into the analysis.
    """

    def __init__(
        self, role: str, state: ExplorerState, access: Access, use: Callable[[Form], None]
    ) -> None:
        self.role, self.kind, self._state, self._use = role, INPUTS[role], state, use
        self.runner = Runner()
        self.replaced: Any = None
        """The input that is being corrected."""
        self.is_refused = False
        """Whether the fit would not take what was read."""
        self._source: Source | None = None
        self._options: dict[str, Any] = {}
        self._attempt = Attempt()
        self._is_wanted = self._is_sent = False

        self._preview, self._account, self._problem = Html(margin=(4, 10)), Note(), Note()
        self._picker = Picker(access, self._take, self._lose, is_genotypes=role == "ld")
        self._at_hand = AtHand(role, state, self.open)
        self._picker.layout.append(self._at_hand.menu)
        self._fields = Fields(self.kind, self._set, self._problem.error)
        self._button = button("", self.confirm, primary=True)
        self._details = stack(self._preview)
        self._buttons = beside(self._button, button("Cancel", self.close))
        # Messages stand below the buttons, so that none moves a button from under a click.
        self.layout = stack(
            Status(self.runner.param.status),
            heading("", self.kind.hint),
            self._picker.layout,
            self._details,
            self._buttons,
            self._problem,
            self._account,
        )
        state.param.watch(self._settled, "busy")
        self.close()

    @property
    def read(self) -> Sequence[Any]:
        """The inputs that the form holds: one, or an EDS for each column."""
        return self._attempt.read

    def open(self, source: Source, replaced: Any = None) -> None:
        """Start on a source with its options, or on correcting the input ``replaced``."""
        self.replaced = replaced
        self._picker.show(source)
        name = {} if replaced is None or not self.kind.options else {"name": replaced.name}
        self._start(source, {**source.options, **name})

    def close(self) -> None:
        """Go back to the empty form."""
        self.replaced = None
        self._lose("")
        self._picker.show()
        self._at_hand.reset()

    def confirm(self) -> None:
        """Put the input to use: now, or once the reading that is under way is through."""
        self._is_wanted = self.runner.busy
        if self.read and not (self._is_wanted or self._is_sent):
            self._use(self)

    def send(self) -> None:
        """Take note that what was read is about to go to the fit."""
        self._is_sent, self.is_refused, self._button.disabled = True, False, True
        self._problem.clear()

    def _take(self, source: Source) -> None:
        """Go on with another file or text. A text that is being edited keeps the form's choices."""
        is_edit = self._source is not None and source.filename == self._source.filename != ""
        kept = {key: value for key, value in self._options.items() if key not in _OF_COLUMNS}
        name = {} if self.replaced is None or self.role != "eds" else {"name": self.replaced.name}
        self._start(source, kept if is_edit else name)

    def _lose(self, problem: str) -> None:
        """Let go of the file, so that it is not taken for the one that could not be had."""
        self.runner.cancel()
        self._source, self._attempt = None, Attempt()
        self._is_wanted = self._is_sent = self.is_refused = False
        self._details.visible, self._buttons.visible = False, self.replaced is not None
        self._account.clear()
        self._problem.error(problem)

    def _start(self, source: Source, options: dict[str, Any]) -> None:
        self._source, self._options, self._attempt = source, options, Attempt()
        self._is_wanted = False
        self._fields.show_options(options)
        action = "Add this EDS" if self.role == "eds" else "Use this file"
        self._button.label = action if self.replaced is None else "Use the correction"
        self._read()

    def _set(self, option: str, value: Any) -> None:
        seen = self._attempt.preview
        if option == "sheet":
            self._options = {k: v for k, v in self._options.items() if k not in _OF_COLUMNS}
        elif option == "rank_by":
            self._options.pop("sets", None)
        elif option == "build" and self._options.get("name") == self._options.get("build", ""):
            self._options["name"] = value  # downloaded genes are named after their build
            self._fields.show_options({**self._options, option: value})
        elif option in ROLES and value:
            # A column plays one role, and the ids stay as shown whichever other column is named.
            shown = {"id": seen.columns.get("id")} if seen else {}
            self._options = {
                key: column
                for key, column in (shown | self._options).items()
                if key not in ROLES or column != value
            }
        self._options[option] = value
        self._read()

    def _read(self) -> None:
        if self._source is None:
            return
        self._is_sent = self.is_refused = self._button.disabled = False
        options = {key: value for key, value in self._options.items() if value is not None}
        work = partial(attempt, self.kind, replace(self._source, options=options))
        self.runner.submit(work, self._show, lambda problem: self._show(Attempt(problem=problem)))

    def _show(self, outcome: Attempt) -> None:
        seen = outcome.preview or self._attempt.preview
        self._attempt = replace(outcome, preview=seen)
        self._problem.error(outcome.problem)
        more = len(outcome.read) - _SHOWN_ACCOUNTS
        accounts = map(account_of, outcome.read[:_SHOWN_ACCOUNTS])
        self._account.say(*accounts, f"And {more} more." if more > 0 else "")
        self._preview.object = "" if seen is None else _table(seen)
        self._fields.show_columns(self._attempt, self._options)
        if self._fields.layout not in self._details:
            # Only now: Bokeh fails on a menu that changes while it is still being laid out.
            self._details.append(self._fields.layout)
        self._details.visible = self._buttons.visible = True
        if self._is_wanted and outcome.read:
            self._use(self)
        self._is_wanted = False

    def _settled(self, *_: object) -> None:
        """Close once the fit has the input. If the fit refuses it, say why and keep the form."""
        if self._state.busy or not self._is_sent:
            return
        source = self._attempt.read[0].source
        if any(item.source is source for _, item in held(self._state.fit.inputs)):
            self.close()
            return
        self._is_sent = self._button.disabled = False
        self.is_refused = True
        problem = self._state.error or "The analysis could not take this file. Try again."
        self._problem.error(problem if self.role == "eds" else f"{problem}\n{_WAITS}")


_OF_COLUMNS = {*ROLES, "rank_by"}
"""The options that name a column, and so do not carry over to another table."""


def _table(seen: Preview) -> str:
    """Return the first rows as written, with each column's role above it."""
    rows = seen.rows.iloc[:, :_SHOWN_COLUMNS].astype("str")
    rows = rows.apply(lambda cells: cells.str.slice(0, 60 if seen.sets else 30))
    labels = {column: ROLES[role].label for role, column in seen.columns.items()}
    roles = "".join(tag("td", labels.get(column, ""), "hint") for column in rows)
    table = html_table(rows).replace("<thead>", f"<thead><tr>{roles}</tr>", 1)
    return f'<div class="preview" style="overflow-x: auto; white-space: nowrap">{table}</div>'
