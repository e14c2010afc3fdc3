"""Settings that cannot change once they are made."""

import difflib
import math
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from typing import Any, ClassVar, Self

import param

from mind_panel.model import InputError, TwoGroup
from mind_panel.settings.eds import EdsChoices
from mind_panel.settings.fitting import FitChoices
from mind_panel.settings.gwas import GwasChoices
from mind_panel.settings.selection import SelectionChoices


class EdsSettings(EdsChoices):
    """The choices that can differ from one EDS to the next. Immutable."""

    _sealed = False

    def __init__(self, **values: Any) -> None:
        super().__init__()
        for key, value in values.items():
            self._accept(key, value)
        self._sealed = True

    @classmethod
    def keys(cls) -> list[str]:
        """Return the name of every setting."""
        return [key for key in cls.param if key != "name"]

    def _accept(self, key: str, value: Any) -> None:
        if key not in self.keys():
            near = difflib.get_close_matches(key, self.keys(), n=1)
            cure = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(self.keys())}."
            raise InputError(f"There is no setting {key!r}. {cure}")
        declared = type(self).param[key]
        if hasattr(value, "tolist"):
            value = value.tolist()
        try:
            if isinstance(declared, param.Number) and value is not None:
                if isinstance(value, bool) or not math.isfinite(value):
                    raise ValueError(value)
                value = value if isinstance(declared, param.Integer) else float(value)
            if value is not declared.default:
                setattr(self, key, value)
        except TypeError, ValueError:
            raise InputError(f"{key} cannot be {value!r}: give {_allowed(declared)}.") from None

    def __setattr__(self, key: str, value: Any) -> None:
        if self._sealed and not key.startswith("_"):
            raise AttributeError(f"Settings cannot change; use replace({key}=...).")
        super().__setattr__(key, value)

    def changed(self) -> dict[str, Any]:
        """Return the settings that differ from their defaults."""
        values = {key: getattr(self, key) for key in self.keys()}
        return {key: v for key, v in values.items() if v != type(self).param[key].default}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.changed() == other.changed()

    def __hash__(self) -> int:
        return hash(frozenset(self.changed()))

    def __repr__(self) -> str:
        shown = ", ".join(f"{key}={value!r}" for key, value in self.changed().items())
        return f"{type(self).__name__}({shown})"

    def __str__(self) -> str:
        return repr(self)


_PER_EDS = {key: EdsSettings.param[key].default for key in EdsSettings.keys()}  # noqa: SIM118
_eds_settings = lru_cache(maxsize=256)(EdsSettings)


class Settings(SelectionChoices, GwasChoices, FitChoices, EdsSettings):
    """All the choices of one analysis. Immutable: ``replace`` returns a changed copy.

    The choices of `EdsSettings` apply here to every EDS; ``eds`` overrides them by the name of an
    EDS or of a family.

    Examples
    --------
    >>> Settings(smoother="spline", eds={"constraint": {"window": 10}}).of("constraint")
    EdsSettings(window=10.0, smoother='spline')
    """

    eds: Any = param.Parameter(default={}, doc="The choices that differ for one EDS, by its name.")

    SELECTION: ClassVar = tuple(key for key in SelectionChoices.param if key != "name")
    """The settings that change a list but no probability."""

    def __init__(self, **values: Any) -> None:
        super().__init__(**_merged({}, values))

    def _accept(self, key: str, value: Any) -> None:
        if key == "eds":
            checked = {name: (EdsSettings(**own), own) for name, own in value.items() if own}
            value = {
                name: frozendict({k: getattr(valid, k) for k in own})
                for name, (valid, own) in checked.items()
            }
            value = frozendict(value)
        elif key == "model" and isinstance(value, Mapping):
            value = TwoGroup(null=value.get("null", ()), alt=value.get("alt", ()))
        elif key == "thresholds":
            value = _thresholds(value)
        super()._accept(key, value)

    @property
    def weighs_eds(self) -> bool:
        """Whether the EDSs' votes get fitted weights, and are not just multiplied."""
        return self.combine == "weighted" or (self.combine == "auto" and self.recipe == "default")

    def list_choices(self) -> dict[str, Any]:
        """Return the values of `SELECTION`, as keywords for ``select``."""
        return {key: getattr(self, key) for key in self.SELECTION}

    @property
    def most_false(self) -> float:
        """The expected number of false markers at which procedure ev stops."""
        return 1.0 if self.max_false is None else self.max_false

    def of(self, name: str, family: str = "") -> EdsSettings:
        """Return the choices in force for one EDS: its own, then its family's, then everyone's."""
        common = {key: getattr(self, key) for key in _PER_EDS}
        return _eds_settings(**{**common, **self.eds.get(family, {}), **self.eds.get(name, {})})

    def replace(self, **changes: Any) -> Self:
        """Return a copy with other values.

        Set one EDS's choice with ``eds={"NAME": {"psi": 2}}`` or the key ``"eds.NAME.psi"``.
        ``use=[names]`` puts those EDSs on auto and turns the others off.
        """
        return type(self)(**_merged(self.to_dict(), changes))

    def without_eds(self, names: Iterable[str]) -> Self:
        """Return a copy that forgets these EDSs' own choices."""
        gone = set(names)
        kept = {name: dict(own) for name, own in self.eds.items() if name not in gone}
        return type(self)(**{**self.to_dict(), "eds": kept})

    def renamed(self, old: str, new: str) -> Self:
        """Return a copy in which an EDS's own choices go by its new name."""
        moved = {new if name == old else name: dict(own) for name, own in self.eds.items()}
        return type(self)(**{**self.to_dict(), "eds": moved})

    def with_text(self, assignments: Iterable[str]) -> Self:
        """Return a copy changed by ``KEY=VALUE`` texts: values are TOML, bare words or "none"."""
        changes: dict[str, Any] = {}
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.partition("="))
            if not equals:
                raise InputError(f"{assignment!r} sets nothing: write KEY=VALUE.")
            changes[key] = _typed(text)
        return self.replace(**changes)

    def to_dict(self) -> dict[str, Any]:
        """Return what differs from the defaults as plain data, which ``Settings(**...)`` reads."""
        values = self.changed()
        if "eds" in values:
            values["eds"] = {name: dict(own) for name, own in self.eds.items()}
        if self.model is not None:
            values["model"] = asdict(self.model)
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.to_dict(),)

    def __repr__(self) -> str:
        return f"Settings({', '.join(f'{k}={v!r}' for k, v in self.to_dict().items())})"


def _typed(text: str) -> Any:
    """Return what a typed value means: a number such as .05, a TOML value or a bare word."""
    for read in (int, float, lambda text: tomllib.loads(f"value = {text}")["value"]):
        with suppress(ValueError):
            return read(text)
    return {"none": None, "true": True, "false": False}.get(text.lower(), text)


def _restore(values: dict[str, Any]) -> Settings:
    return Settings(**values)


def _merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Apply changes to plain settings. A choice made for all EDSs replaces each one's own."""
    own = {name: dict(choices) for name, choices in base.get("eds", {}).items()}
    merged = dict(base)
    by_name: list[tuple[str, Mapping[str, Any]]] = []
    for key, value in changes.items():
        if key.startswith("eds."):
            name, _, choice = key.removeprefix("eds.").rpartition(".")
            by_name.append((name, {choice: value}))
        elif key in ("eds", "eds_settings"):
            if not (
                isinstance(value, Mapping) and all(isinstance(v, Mapping) for v in value.values())
            ):
                raise InputError('Give the settings of one EDS as eds={"NAME": {"psi": 2}}.')
            by_name += value.items()
        else:
            if key == "use" and isinstance(value, Iterable) and not isinstance(value, str):
                by_name = [(name, {"use": "auto"}) for name in value] + by_name
                value = "off"
            merged[key] = value
            for choices in own.values():
                choices.pop(key, None)
    for name, new in by_name:
        own.setdefault(name, {}).update(new)
    # A choice that repeats the common one is kept only where it may be overriding a family's.
    common = {**_PER_EDS, **merged}
    varied = {
        key
        for choices in own.values()
        for key, value in choices.items()
        if key not in _PER_EDS or value != common[key]
    }
    merged["eds"] = {
        name: {key: value for key, value in choices.items() if key in varied}
        for name, choices in own.items()
    }
    return merged


def _thresholds(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        value = value.replace(",", " ").split()
    try:
        cuts = {float(d) for d in (value if isinstance(value, Iterable) else [value])}
        if all(0 < d <= 30 for d in cuts):
            return tuple(sorted(cuts))
    except TypeError, ValueError:
        pass
    raise InputError(f"thresholds cannot be {value!r}: give cut-offs on |z| between 0 and 30.")


def _allowed(declared: param.Parameter) -> str:
    if isinstance(declared, param.ClassSelector):
        return "a TwoGroup"
    if isinstance(declared, param.Selector):
        return "one of " + ", ".join(declared.objects)
    if isinstance(declared, param.Number):
        kind = "a whole number" if isinstance(declared, param.Integer) else "a number"
        low, high = declared.bounds or (0, None)
        return f"{kind} of {low} or more" if high is None else f"{kind} between {low} and {high}"
    return "true or false"
