"""What the user chose, and what follows from it. It holds values, never widgets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from types import SimpleNamespace
from typing import Any, Self

import panel as pn
import param
from param.parameterized import Event

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.fitting.inputs import Inputs
from mind_panel.analysis.selection import Selection, select
from mind_panel.model import EDS, InputError, Ints, require_kind
from mind_panel.plots.markers import NO_ROWS
from mind_panel.settings import Settings
from mind_panel.ui.changes import Change, Outcome, asked, carry_out, same_evidence, worth_keeping
from mind_panel.ui.live import KEYS, OWN_KEYS, LiveEds, LiveSettings, assign, differing, values_of
from mind_panel.ui.runner import Runner

SETTING = "setting"
"""The origin of a change that was made by assigning a parameter."""
TITLES = (
    "Data", "EDSs", "Smoother", "ℓTDR and clTDR", "Procedures", "Markers", "Validate", "Export",
    "Learn",
)  # fmt: skip
"""The views, in the order of their tabs."""
_FIRST_BUDGET = 100
"""The length of the list when the user turns to procedure top from an empty one."""


@dataclass(frozen=True)
class Snapshot:
    """The state at one moment, which a thread can read while the user goes on."""

    selection: Selection
    fit: Fit
    evidence: Fit
    focus: int | None
    picked: Ints
    found: Ints
    listing: str
    pinned: Mapping[str, Selection]
    choices: SimpleNamespace
    """The values of the view's own parameters."""

    @property
    def settings(self) -> Settings:
        """The settings of the fit."""
        return self.fit.settings

    def picked_set(self, name: str = "picked") -> Selection:
        """Return the picked markers as a selection, with its own expected false share."""
        return Selection.from_rows(self.fit, self.picked, name)


class Exploring(LiveSettings):
    """The settings, and what the user is looking at."""

    view: Any = param.Selector(default="ℓTDR and clTDR", objects=[*TITLES], doc="The view on show.")
    focus = param.Integer(None, doc="The study row of the marker being looked at.")
    picked = param.Array(NO_ROWS, doc="The study rows picked by box, lasso or table.")
    pinned = param.Dict({}, doc="Selections kept by name. Assign a new dict to change it.")


class ExplorerState(Exploring):
    """One analysis as it is being explored. Every view of an explorer shares it.

    The settings show what was asked for. ``fit``, ``selection`` and ``evidence`` follow together,
    once the work is done. A setting that is refused springs back, and ``error`` says why.
    """

    fit: Any = param.Parameter(constant=True, doc="The Fit on show.")
    selection: Any = param.Parameter(constant=True, doc="The list that the fit's settings select.")
    evidence: Any = param.Parameter(
        constant=True, doc="The fit as of the last change to any probability; α leaves it alone."
    )
    settings: Any = param.ClassSelector(
        class_=Settings, constant=True, doc="The settings asked for; ahead of the fit while busy."
    )
    busy = param.Boolean(False, allow_refs=True, doc="Whether a change is being worked out.")
    status = param.String("", allow_refs=True, doc="The step under way, when a change is slow.")
    error = param.String("", doc="Why the last change was refused.")
    error_origin = param.Parameter(doc="The origin that the refused change gave.")

    found = param.Array(NO_ROWS, doc="The study rows that the last search found.")
    drafts = param.Dict({}, doc="What each view's forms hold, so that a reload can keep it.")
    listing: Any = param.Selector(
        objects={
            "Selected": "selected",
            "Gained": "gained",
            "Lost": "lost",
            "Picked": "picked",
            "Found by search": "found",
        },
        label="List",
        doc="Which markers the table lists. Gained and lost are against the study alone, or BH.",
    )

    def __init__(self, fit: Fit, **params: Any) -> None:
        require_kind(fit, Fit, "fit")
        self._runner = Runner()
        self._pending: list[Change] = []
        self._before: Fit | None = None
        """The evidence before the present one, since people flip a switch to and fro to compare."""
        own = {key: params.pop(key) for key in _OWN if key in params}
        if params:
            fit = fit.refit(**params)
        super().__init__(
            busy=self._runner.param.busy,
            status=self._runner.param.status,
            **values_of(fit.settings, KEYS),
            **own,
        )
        self._show(fit.settings, fit, fit=fit, evidence=fit, selection=select(fit))
        self.param.watch(self._assigned, list(KEYS))

    @property
    def inputs(self) -> Inputs:
        """The inputs asked for: those of the fit, with the changes still under way."""
        return asked(self.fit, self._pending)[0]

    def change(self, origin: object = None, /, **values: Any) -> None:
        """Change settings or inputs, given as to ``Fit.refit``, in the background.

        A change that cannot be made leaves everything as it was, and sets ``error`` and, so that
        the message can stand beside its cause, ``error_origin``.
        """
        self._start([*self._pending, Change(values, origin)])

    def replace_eds(self, old: EDS, new: Sequence[EDS], origin: object = None) -> None:
        """Put EDSs in the place of one. They take over its settings, whatever their names."""
        held = list(self.inputs.eds)
        at = held.index(old)
        held[at : at + 1] = new
        own = self.settings.eds.get(old.name, {})
        settings = self.settings.replace(eds={eds.name: own for eds in new})
        self.change(origin, eds=held, settings=settings)

    def complain(self, message: str, origin: object = None) -> None:
        """Say why something could not be done; with no origin, under the headline."""
        self.param.update(error=message, error_origin=origin)

    def wait(self) -> Selection:
        """Block until every change is through, and return the selection."""
        self._runner.wait()
        return self.selection

    async def settled(self) -> Selection:
        """Await every change, and return the selection. Downloads start with this."""
        await self._runner.settled()
        return self.selection

    def snapshot(self, **choices: Any) -> Snapshot:
        """Return the present values, with those of a view's own parameters."""
        keys = [field.name for field in fields(Snapshot) if field.name != "choices"]
        return Snapshot(**values_of(self, keys), choices=SimpleNamespace(**choices))

    def copy(self) -> Self:
        """Return the same work, with the changes under way, in a state that nothing watches."""
        pending = self._pending  # Before the fit, which another thread may be about to replace.
        twin = type(self)(self.fit, **values_of(self, _OWN))
        if pending:
            twin._start([Change(change.values, None) for change in pending])
        return twin

    def picked_set(self, name: str = "picked") -> Selection:
        """Return the picked markers as a selection, with its own expected false share."""
        return self.snapshot().picked_set(name)

    def pin(self, name: str, selection: Selection | None = None) -> None:
        """Keep a selection, by default the current one, under a name."""
        self.pinned = {**self.pinned, name: self.wait() if selection is None else selection}

    def _assigned(self, *events: Event) -> None:
        values = differing(self, self.settings, [event.name for event in events])
        if values.get("procedure") == "top" and self.n is None:
            values["n"] = len(self.selection) or _FIRST_BUDGET
        if values:
            self._ask(values)

    def _assigned_own(self, *events: Event) -> None:
        eds = events[0].obj
        in_force = self.settings.of(eds.name, eds.family)
        if own := differing(eds, in_force, [event.name for event in events]):
            self._ask({"eds": {eds.name: own}})

    def _ask(self, values: Mapping[str, Any]) -> None:
        """Make an assignment's change. Code that no page has called waits, and hears a refusal."""
        self.change(SETTING, **values)
        if pn.state.curdoc is None:
            self.wait()
            if self.error:
                raise InputError(self.error)

    def _start(self, changes: list[Change]) -> None:
        self._pending, start, before = changes, self.selection, self._before
        self.complain("")
        self._runner.submit(
            lambda progress: carry_out(start, changes, progress, before),
            self._publish,
            lambda message: self._publish(Outcome(start, message, changes[-1].origin)),
        )
        # This comes last, so that a watcher of a setting who waits for the list gets the new one.
        self._show(asked(self.fit, self._pending)[1], self.fit)

    def _publish(self, outcome: Outcome) -> None:
        old, fit = self.fit, outcome.selection.fit
        values: dict[str, Any] = {}
        if outcome.error:
            values |= {"error": outcome.error, "error_origin": outcome.origin}
        if outcome.selection is not self.selection:
            values |= {"fit": fit, "selection": outcome.selection}
        if not same_evidence(old, fit):
            values["evidence"] = fit
            self._before = old if worth_keeping(old, fit) else None
        if fit.study is not old.study:
            values |= {"focus": None, "picked": NO_ROWS, "found": NO_ROWS, "listing": "selected"}
        with param.parameterized.batch_call_watchers(self):
            self._show(fit.settings, fit, **values)
            self._pending = []

    def _show(self, settings: Settings, of: Fit, /, **values: Any) -> None:
        """Give the parameters these settings, for the EDSs of a fit, and any other values."""
        with param.parameterized.batch_call_watchers(self):
            wanted = [(eds.name, eds.family) for eds in of.eds]
            wanted += {(eds.family, ""): None for eds in of.eds if eds.family}
            held = {(eds.name, eds.family): eds for eds in self.eds.values()}
            if wanted != list(held):
                values["eds"] = {key[0]: held.get(key) or self._live(*key) for key in wanted}
            assign(self, settings=settings, **differing(settings, self, KEYS), **values)
            for name, eds in self.eds.items():
                if own := differing(settings.of(name, eds.family), eds, OWN_KEYS):
                    eds.param.update(own)

    def _live(self, name: str, family: str) -> LiveEds:
        eds = LiveEds(name=name, family=family)
        eds.param.watch(self._assigned_own, list(OWN_KEYS))
        return eds


_OWN = ("view", "focus", "picked", "pinned", "found", "listing", "drafts")
"""What the user has done apart from changing settings and inputs."""
