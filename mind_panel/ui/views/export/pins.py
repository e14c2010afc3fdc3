"""Pin sets under names, compare them and combine them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import panel as pn
import param

from mind_panel.analysis.fitting.inputs import free_name
from mind_panel.analysis.selection import Selection
from mind_panel.analysis.summaries.headline import caveats
from mind_panel.analysis.summaries.sets import COMBINATIONS, combine, compare_sets
from mind_panel.model import InputError, Progress
from mind_panel.ui.parts import Html, Note, beside, heading, html_table, stack
from mind_panel.ui.state import Snapshot
from mind_panel.ui.view import View
from mind_panel.ui.views.export.downloads import CURRENT, PICKED
from mind_panel.ui.widgets import button, control, options

MOST_SETS = 20
"""Each set keeps the fit that it came from in memory."""
_TITLES = {
    "origin": "rule",
    "eds_used": "EDSs used",
    "expected_true": "expected true",
    "posterior_fdp": "false share",
}


def unused(name: str, taken: Iterable[str]) -> str:
    """Return the name, numbered if a set already has it."""
    return free_name(name, {*taken, CURRENT, PICKED})


class Pins(View):
    """The pinned sets of a state. A set keeps its markers whatever changes afterwards."""

    next_name = param.String(label="Name", precedence=-1, doc="What to call the next set.")
    chosen: Any = param.ListSelector(
        default=[], objects=[], label="Sets", precedence=-1, doc="The sets to combine or remove."
    )
    how: Any = param.Selector(
        objects=options(COMBINATIONS),
        label="Markers in",
        precedence=-1,
        doc=" ".join(f"{how.capitalize()}: {text}" for how, text in COMBINATIONS.items()),
    )

    watches = ("pinned", "picked")

    def build_controls(self) -> pn.Column:
        self._refusal = Note()
        about = "Keep the markers picked by box, lasso or table."
        self._pin_picked = button("Pin the picked markers", self._later(self.pin_picked), about)
        self._pin_picked.disabled = not len(self.state.picked)
        about = "Keep the current list, to compare it with later ones."
        return stack(
            heading("Pinned sets", "Pin a list, change a setting, and see what the two share."),
            beside(
                control(self.param.next_name, max_length=60),
                button("Pin the list", self._later(self.pin_list), about),
                self._pin_picked,
            ),
            self._refusal,
        )

    def build(self) -> pn.Column:
        self._table, self._caveats = Html(styles={"overflow-x": "auto"}), Note()
        self.param.chosen.objects = list(self.state.pinned)
        about = "Pin the combination as a new set. α does not apply to it."
        self._sets = stack(
            self._table,
            self._caveats,
            control(self.param.chosen, boxes=True, inline=True),
            beside(
                control(self.param.how),
                button("Combine", self._later(self.combine), about),
                button("Remove", self.remove, "Unpin the ticked sets."),
            ),
            visible=False,
        )
        return stack(self._sets)

    def compute(self, now: Snapshot, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
        said = [f"{name}: {text}" for name, one in now.pinned.items() for text in caveats(one)]
        return compare_sets(now.pinned).rename(columns=_TITLES), said

    def present(self, result: tuple[pd.DataFrame, list[str]]) -> None:
        comparison, said = result
        names = list(comparison["set"])
        self._table.object = html_table(comparison) if names else ""
        self._caveats.say(*said, tone="caution")
        self.chosen = [name for name in self.chosen if name in names]
        self.param.chosen.objects = names
        self._sets.visible = bool(names)
        self._pin_picked.disabled = not len(self.state.picked)

    def pin_list(self) -> None:
        """Pin the current list."""
        self._keep(self.state.selection, f"set {len(self.state.pinned) + 1}")

    def pin_picked(self) -> None:
        """Pin the picked markers."""
        self._keep(self.state.picked_set(), "picked")

    def combine(self) -> None:
        """Pin the combination of the ticked sets, judged by the current fit where it can be."""
        fit, pinned = self.state.fit, self.state.pinned
        names = [name for name in self.chosen if name in pinned]
        sets, name = [pinned[name] for name in names], f"{self.how}: {', '.join(names)}"
        judge = fit if all(one.fit.study is fit.study for one in sets) else None
        try:
            self._keep(combine(sets, self.how, fit=judge, name=name), name)
        except InputError as error:
            self._refusal.error(str(error))

    def remove(self) -> None:
        """Unpin the ticked sets."""
        self._refusal.error("" if self.chosen else "Tick the sets to remove.")
        self.state.pinned = {k: v for k, v in self.state.pinned.items() if k not in self.chosen}

    def _later(self, action: Any) -> Any:
        """Return a click's handler, which acts once every change is through."""

        async def when_settled() -> None:
            await self.state.settled()
            action()

        return lambda: pn.state.execute(when_settled)

    def _keep(self, selection: Selection, default_name: str) -> None:
        pinned = self.state.pinned
        if len(pinned) >= MOST_SETS:
            self._refusal.error(f"{MOST_SETS} sets are pinned, which is the most: remove one.")
            return
        self._refusal.clear()
        typed, self.next_name = self.next_name.strip(), ""
        if typed or not any(one is selection for one in pinned.values()):  # a double click
            self.state.pin(unused(typed or default_name, pinned), selection)
