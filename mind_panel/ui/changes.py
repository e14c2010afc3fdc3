"""Changes to an analysis: what they ask for, and carrying them out. Nothing here is live."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mind_panel.analysis.fitting.fit import Fit
from mind_panel.analysis.fitting.inputs import Inputs
from mind_panel.analysis.selection import Selection, select
from mind_panel.model import InputError, Progress
from mind_panel.settings import Settings


@dataclass(frozen=True)
class Change:
    """Inputs and settings, as keywords for ``Fit.refit``."""

    values: Mapping[str, Any]
    origin: object
    """Who asked, so that a refusal can be shown there."""

    def apply(self, inputs: Inputs, settings: Settings) -> tuple[Inputs, Settings]:
        """Return the inputs and settings as changed. An EDS that goes takes its settings along."""
        values = dict(self.values)
        changed = replace(inputs, **Inputs.pop_from(values))
        gone = {eds.name for eds in inputs.eds} - {eds.name for eds in changed.eds}
        return changed, values.pop("settings", settings).replace(**values).without_eds(gone)


@dataclass(frozen=True)
class Outcome:
    """The list after some changes, and why one of them was refused, if any was."""

    selection: Selection
    error: str = ""
    origin: object = None


def asked(fit: Fit, changes: Sequence[Change]) -> tuple[Inputs, Settings]:
    """Return the inputs and settings that the changes lead to, passing over invalid ones."""
    inputs, settings = fit.inputs, fit.settings
    for change in changes:
        with suppress(InputError):
            inputs, settings = change.apply(inputs, settings)
    return inputs, settings


def carry_out(
    start: Selection, changes: Sequence[Change], progress: Progress, before: Fit | None
) -> Outcome:
    """Make the changes. One that is refused does not take the others with it.

    Changes that lead back to the fit ``before`` take up its work.
    """

    def make(fit: Fit, some: Sequence[Change]) -> Selection:
        inputs, settings = fit.inputs, fit.settings
        for change in some:
            inputs, settings = change.apply(inputs, settings)
        if before is not None and _gives(before, inputs, settings):
            fit = before
        swapped = {role: getattr(inputs, role) for role in Inputs.roles()}
        changed = fit.refit(progress=progress, settings=settings, **swapped)
        progress("Selecting markers")
        return select(changed)

    if len(changes) > 1:
        with suppress(InputError):
            return Outcome(make(start.fit, changes))
    outcome = Outcome(start)
    for change in changes:
        try:
            outcome = replace(outcome, selection=make(outcome.selection.fit, [change]))
        except InputError as error:
            outcome = replace(outcome, error=str(error), origin=change.origin)
    return outcome


def same_evidence(old: Fit, new: Fit) -> bool:
    """Say whether two fits differ at most in how their lists are selected."""
    return _gives(old, new.inputs, new.settings)


def worth_keeping(old: Fit, new: Fit) -> bool:
    """Say whether a fit shares its inputs and its ℓTDR, and so most memory, with the next."""
    same_ltdr = old.families("ltdr", joint=False) == new.families("ltdr", joint=False)
    return same_ltdr and vars(old.inputs) == vars(new.inputs)


def _gives(fit: Fit, inputs: Inputs, settings: Settings) -> bool:
    """Say whether a fit has the probabilities that these inputs and settings ask for."""
    listing = settings.list_choices()
    return vars(fit.inputs) == vars(inputs) and fit.settings.replace(**listing) == settings
