"""A switch for each EDS, and one for each family of EDSs."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import panel as pn
from param.parameterized import Event

from mind_panel.model import Progress
from mind_panel.settings import Settings
from mind_panel.ui.parts import error_note, heading, stack
from mind_panel.ui.state import Snapshot
from mind_panel.ui.view import View
from mind_panel.ui.widgets import SWITCH

Row = dict[Hashable, Any]


@dataclass(frozen=True)
class Switch:
    """One EDS, or all the members of a family."""

    label: str
    names: tuple[str, ...]
    """The EDSs and families whose ``use`` it sets."""
    on: bool
    use_when_on: str
    """Auto, unless the EDS fails its tests and so has to be forced."""
    use_when_off: str


class EdsSwitches(View):
    """Shows which EDSs are in use, and turns them on and off."""

    watches = ("evidence", "error")

    def build(self) -> pn.Column:
        self._switches: dict[str, Switch] = {}
        self._presenting = self._waiting = False
        self.state.param.watch(self._after_selection, "selection")
        self._boxes = pn.widgets.CheckBoxGroup(**SWITCH)
        self._boxes.param.watch(self._flipped, "value")
        self._none = heading("", "None yet. Add some in the Data view.", visible=False)
        listed = stack(self._boxes, styles={"max-height": "330px", "overflow": "hidden auto"})
        return stack(listed, self._none, error_note(self.state, self))

    def compute(self, now: Snapshot, progress: Progress) -> dict[str, Switch]:
        fit = now.evidence
        switches, families = {}, defaultdict(list)
        for eds in fit.eds_frame().to_dict("records"):
            if eds["family"]:
                families[eds["family"]].append(eds)
            else:
                switches[eds["name"]] = _single(eds)
        return switches | {name: _family(name, own, fit.settings) for name, own in families.items()}

    def present(self, result: dict[str, Switch]) -> None:
        self._waiting = self.state.settings.eds != self.state.fit.settings.eds
        if self._waiting:
            return  # A switch has been flipped since.
        self._switches, self._presenting = result, True
        try:
            self._boxes.param.update(
                options={switch.label: key for key, switch in result.items()},
                value=[key for key, switch in result.items() if switch.on],
            )
        finally:
            self._presenting = False
        self._none.visible = not result

    def _after_selection(self, _: Event) -> None:
        if self._waiting:
            self.refresh()

    def _flipped(self, event: Event) -> None:
        if self._presenting:
            return
        uses: dict[str, dict[str, str]] = {}
        for key in set(event.old) ^ set(event.new):
            switch = self._switches[key]
            use = switch.use_when_on if key in event.new else switch.use_when_off
            uses |= {name: {"use": use} for name in switch.names}
        self.state.change(self, eds=uses)


def _single(eds: Row) -> Switch:
    name = eds["name"]
    if eds["passes"]:
        return Switch(name, (name,), eds["used"], "auto", "off")
    return Switch(f"{name} ({eds['verdict']})", (name,), eds["used"], "on", "auto")


def _family(name: str, members: list[Row], settings: Settings) -> Switch:
    """Return a family's switch, which overrules its members' own but never forces one on."""
    names = [eds["name"] for eds in members]
    apart = [member for member in names if "use" in settings.eds.get(member, {})]
    on = any(settings.of(member, name).use != "off" for member in names)
    label = f"{name} ({sum(eds['used'] for eds in members)} of {len(members)} in use)"
    return Switch(label, (name, *apart), on, "auto", "off")
