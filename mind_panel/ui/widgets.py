"""The widget of any parameter, in the explorer's look."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import panel as pn
import param

from mind_panel.analysis.summaries.wording import SCORES
from mind_panel.model import InputError, TwoGroup
from mind_panel.settings import Settings
from mind_panel.settings.procedures import PROCEDURES
from mind_panel.settings.smoothers import SMOOTHERS
from mind_panel.ui.parts import Folded, Note
from mind_panel.ui.styles import stylesheet

LOOK: dict[str, Any] = {
    "stylesheets": [stylesheet("widgets.css")],
    "sizing_mode": "stretch_width",
    "margin": (4, 10),
}
"""The keywords that give one of Panel's widgets the explorer's look."""
SWITCH: dict[str, Any] = {**LOOK, "stylesheets": [stylesheet("switch.css")]}
"""The same for tick boxes, which then look like switches."""
_HELP = stylesheet("help.css")
CHOICES = {
    **SCORES,
    **{name: procedure.label for name, procedure in PROCEDURES.items()},
    **{name: smoother.label for name, smoother in SMOOTHERS.items()},
    "theorem3": "Theorem 3",
    "corollary4": "Corollary 4",
    "gwas": "GWAS",
}
"""How a setting's choice is written, where capitalising it will not do."""


def options(choices: Iterable[str]) -> dict[str, str]:
    """Return the choices of a setting by their labels."""
    return {CHOICES.get(choice, choice.capitalize()): choice for choice in choices}


def helped(text: str | None, look: dict[str, Any] = LOOK) -> dict[str, Any]:
    """Return the keywords of a look, with a sentence of help to show under the pointer.

    This stands in for ``description``, which adds a tooltip's models to the page for each widget.
    """
    if not text:
        return look
    quoted = re.sub(r'["\\<]', lambda sign: f"\\{ord(sign[0]):06x} ", " ".join(text.split()))
    sheet = f':host {{ --help: "{quoted}"; }}\n{_HELP}'
    return {**look, "stylesheets": [*look["stylesheets"], sheet]}


def button(
    label: str,
    on_click: Callable[[], object],
    description: str = "",
    *,
    primary: bool = False,
    **params: Any,
) -> pn.widgets.Button:
    """Return a button, as wide as its label unless ``params`` say otherwise."""
    return pn.widgets.Button(
        label=label,
        on_click=lambda _: on_click(),
        color="primary" if primary else "default",
        **{**helped(description), "sizing_mode": None, "align": "end", **params},
    )


def control(declared: Any, *, buttons: bool = False, boxes: bool = False, **params: Any) -> Any:
    """Return the widget of an object's parameter, linked to it both ways.

    A choice is a row of ``buttons`` or a menu; several choices are tick ``boxes`` or a field.
    """
    if "width" in params:
        params.setdefault("sizing_mode", None)
    if isinstance(declared, param.Boolean):
        return _switch(declared, **params)
    if isinstance(declared, param.Selector):
        if isinstance(declared, param.ListSelector):
            kind: Any = pn.widgets.CheckBoxGroup if boxes else pn.widgets.MultiChoice
        else:
            kind = pn.widgets.RadioButtonGroup if buttons else pn.widgets.Select
        if declared.name in Settings.param and not declared.names:
            params.setdefault("options", options(declared.objects))
    elif isinstance(declared, param.Range):
        kind = pn.widgets.RangeSlider
    elif isinstance(declared, param.String):
        kind = pn.widgets.TextInput
    else:
        return TypedControl(declared, **params)
    look = helped(params.pop("description", None if buttons or boxes else declared.doc))
    if "description" in kind.param:
        params["description"] = None
    return kind.from_param(declared, **{**look, **params})


def _switch(declared: Any, label: str | None = None, **params: Any) -> pn.widgets.CheckBoxGroup:
    """Return a group of one tick box: Panel's single box does not answer a click on its label."""
    owner, key, label = declared.owner, declared.name, label or declared.label
    look = {**helped(declared.doc, SWITCH), **params}
    box = pn.widgets.CheckBoxGroup(options=[label], value=[label] * getattr(owner, key), **look)

    def show(*_: object) -> None:
        box.value = [label] * getattr(owner, key)

    def flipped(event: param.parameterized.Event) -> None:
        if bool(event.new) != getattr(owner, key):
            setattr(owner, key, bool(event.new))

    box.param.watch(flipped, "value")
    owner.param.watch(show, key)
    return box


def place(slider: Any, value: float, start: float, end: float, step: float) -> None:
    """Give a slider a range and a value, in an order in which no new end falls short of the value.

    The browser would move the handle to such an end, and report that as the user's doing.
    """
    slider.value = value = min(max(value, start), end)
    if value > slider.end:
        slider.end = end
    slider.start, slider.end, slider.step = start, end, step


class TypedControl(Folded):
    """A box to type a value in and, for a number with a usual range, a slider over that range.

    Panel's own number boxes turn a value that is out of bounds into another without a word.
    Here it is refused with the reason, and the box goes back to the value in force.
    """

    disabled = param.Boolean(False, allow_refs=True)

    def __init__(
        self, declared: Any, label: str | None = None, placeholder: str = "not set", **params: Any
    ) -> None:
        self._declared, self._showing = declared, False
        super().__init__(lambda: self._build(label, placeholder), **params)

    def _build(self, label: str | None, placeholder: str) -> list[Any]:
        declared = self._declared
        self._note = Note()
        self._box = pn.widgets.TextInput(
            label=declared.label if label is None else label,
            placeholder=placeholder,
            disabled=self.param.disabled,
            **helped(declared.doc),
        )
        self._box.param.watch(self._typed, "value")
        self._box.param.watch(self._show, "enter_pressed")  # Enter puts the typed text back.
        self._slider = None
        if isinstance(declared, param.Number) and None not in (
            declared.default,
            *declared.get_soft_bounds(),
        ):
            whole = isinstance(declared, param.Integer)
            self._slider = (pn.widgets.IntSlider if whole else pn.widgets.FloatSlider)(
                show_value=False,
                tooltips=False,
                disabled=self.param.disabled,
                **{**LOOK, "margin": (0, 10)},
            )
            self._slider.param.watch(self._slid, "value")
            for slot in ("bounds", "softbounds", "step"):
                declared.owner.param.watch(self._show, declared.name, what=slot)
        declared.owner.param.watch(self._changed, declared.name)
        self._show()
        return [part for part in (self._box, self._slider, self._note) if part is not None]

    def _changed(self, _: object) -> None:
        self._note.clear()
        self._show()

    def _show(self, *_: object) -> None:
        declared = self._declared
        value = getattr(declared.owner, declared.name)
        self._showing = True
        try:
            self._box.param.update(value=as_text(value), value_input=as_text(value))
            if self._slider is not None:
                start, end = declared.get_soft_bounds()
                whole = isinstance(declared, param.Integer)
                step = declared.step or (1 if whole else (end - start) / 100)
                place(self._slider, start if value is None else value, start, end, step)
        finally:
            self._showing = False

    def _slid(self, event: param.parameterized.Event) -> None:
        if not self._showing:
            # The browser adds up steps, which gives such values as 0.051000000000000004.
            self._set(type(event.new)(round(event.new, 12)))

    def _typed(self, event: param.parameterized.Event) -> None:
        if not self._showing:
            self._note.clear()
            try:
                self._set(from_text(self._declared, event.new))
            except InputError as error:
                self._note.error(str(error))
            self._show()

    def _set(self, value: Any) -> None:
        try:
            setattr(self._declared.owner, self._declared.name, value)
        except InputError:
            raise
        except ValueError:
            raise _refusal(self._declared, as_text(value)) from None


def from_text(declared: Any, text: str) -> Any:
    """Return the value that a user means by what they typed. Nothing means the default."""
    text = text.strip()
    if not text:
        return type(declared.owner).param[declared.name].default
    if not isinstance(declared, param.Number):
        return getattr(Settings().with_text([f"{declared.name}={text}"]), declared.name)
    try:
        number = _number(text)
    except ValueError:
        raise _refusal(declared, text) from None
    return int(number) if isinstance(declared, param.Integer) and number.is_integer() else number


def _number(text: str) -> float:
    """Read 0.05, 5e-2, 5%, 0,05 or 10,000."""
    grouped = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text)
    digits = text.replace(",", "" if grouped else ".").replace("−", "-")
    number = float(digits.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _refusal(declared: param.Number, text: str) -> InputError:
    kind = "a whole number" if isinstance(declared, param.Integer) else "a number"
    words = [("above", "at least"), ("below", "at most")]
    limits = [
        f"{word[inclusive]} {bound:,g}"
        for word, bound, inclusive in zip(
            words, declared.bounds or (None, None), declared.inclusive_bounds, strict=True
        )
        if bound is not None
    ]
    wanted = f"{kind} that is {' and '.join(limits)}" if limits else kind
    return InputError(f"{declared.label} cannot be {text[:40]}: give {wanted}.")


def as_text(value: Any) -> str:
    """Write a value as a user would type it."""
    if isinstance(value, TwoGroup):
        groups = (
            f"{name} = {[list(part) for part in parts]}" for name, parts in vars(value).items()
        )
        return f"{{{', '.join(groups)}}}"
    if isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
