"""Write reference.md from the code's own docstrings and records.

python docs/make_reference.py
"""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import param

import mind_panel as mp
from mind_panel.report.outputs import ALL_OUTPUTS
from mind_panel.settings import EdsSettings
from mind_panel.settings.procedures import PROCEDURES

PAGE = Path(__file__).with_name("reference.md")
WIDTH = 100
INTRODUCTION = """\
# Reference

This page lists every setting, procedure, output and public name, for look-up. [The API](api.md)
shows how they fit together. The page is made from the code, by `python docs/make_reference.py`.

[Settings](#settings) · [Procedures](#procedures) · [Outputs](#outputs) · [Functions](#functions) ·
[Classes](#classes) · [Figures](#figures)"""


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [
        [" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in (header, *rows)
    ]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def parameters(owner: type[param.Parameterized], keys: Iterable[str]) -> str:
    """Return a table of declared choices, each with its default and its range."""

    def row(key: str) -> list[str]:
        declared, allowed = owner.param[key], ""
        if choices := getattr(declared, "objects", ()):
            allowed = ", ".join(f"`{choice}`" for choice in choices)
        elif bounds := getattr(declared, "bounds", None):
            low, high = bounds
            allowed = f"{low:,} or more" if high is None else f"{low:,} to {high:,}"
        return [f"`{key}`", f"`{declared.default!r}`", allowed, declared.doc or ""]

    return table(["name", "default", "values", "meaning"], map(row, keys))


def call(name: str, function: object) -> str:
    """Return how a function is called, without its type annotations."""
    signature = inspect.signature(function)
    plain = [
        one.replace(annotation=one.empty)
        for one in signature.parameters.values()
        if one.name != "self"
    ]
    text = name + str(signature.replace(parameters=plain, return_annotation=signature.empty))
    lines = [""]
    for piece in re.split(r"(?<=,) ", text):
        if len(lines[-1]) + len(piece) >= WIDTH:
            lines.append("   ")
        lines[-1] = f"{lines[-1]} {piece}" if lines[-1] else piece
    return "\n".join(lines)


def prose(docstring: str | None) -> Iterator[str]:
    """Yield a docstring in NumPy's style as paragraphs of Markdown, less its examples."""
    text = inspect.cleandoc(docstring or "").replace("``", "`")
    summary, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", text, flags=re.MULTILINE)
    yield summary.strip()
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        entries = re.findall(r"^(\S.*)\n((?:(?: +.*)?\n)*)", body + "\n", re.MULTILINE)
        if title in ("Parameters", "Attributes"):
            yield "\n".join(f"- `{name}`: {' '.join(about.split())}" for name, about in entries)
        elif title in ("Returns", "Raises"):
            yield from (f"{title} `{kind}`. {' '.join(about.split())}" for kind, about in entries)
        elif title != "Examples":
            yield body.strip()


def members(owner: type) -> Iterator[list[str]]:
    """Yield a row for each documented field, method and property of a class."""
    body = ast.parse(inspect.getsource(owner)).body[0].body
    for field, after in pairwise(body):
        match field, after:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(about)) if name[0] != "_":
                yield [f"`{name}`", next(prose(about))]
    for name in sorted(name for name in dir(owner) if not name.startswith("_")):
        member = inspect.getattr_static(owner, name, None)
        if isinstance(member, property | cached_property):
            function, shown = member.fget if isinstance(member, property) else member.func, name
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            shown = call(name, function := getattr(owner, name))
        else:
            continue
        if function.__doc__ and function.__module__.startswith("mind_panel"):
            yield [f"`{shown}`", next(prose(function.__doc__)).split("\n\n")[0]]


def entry(name: str, value: object) -> Iterator[str]:
    yield f"### {name}"
    if not inspect.isclass(value):
        yield f"```text\n{call(name, value)}\n```"
    yield from prose(value.__doc__)
    if value is mp.Design:
        yield parameters(value, [key for key in value.param if key != "name"])
    if inspect.isclass(value) and (rows := list(members(value))):
        yield table(["member", "meaning"], rows)


def sections() -> Iterator[str]:
    own = EdsSettings.keys()
    common = [key for key in mp.Settings.keys() if key not in (*own, "eds")]  # noqa: SIM118
    yield INTRODUCTION
    yield "## Settings"
    yield (
        "Give a setting as a keyword of `fit` or `refit`, as `--set KEY=VALUE` on the command\n"
        "line, or under `[settings]` in analysis.toml. In the explorer, each is a live parameter."
    )
    yield parameters(mp.Settings, common)
    yield "These apply to every EDS, unless you set them for one EDS or one family by its name."
    yield parameters(mp.Settings, own)
    yield "## Procedures"
    yield table(
        ["name", "label", "what it holds"],
        ([f"`{one.name}`", one.label, one.holds] for one in PROCEDURES.values()),
    )
    yield "## Outputs"
    yield "These are the names that `--also` takes. The explorer offers the same files."
    yield table(
        ["name", "file", "what it holds"],
        ([f"`{one.name}`", f"`{one.file}`", one.about] for one in ALL_OUTPUTS.values()),
    )
    public = {f"mp.{name}": getattr(mp, name) for name in sorted(mp.__all__)}
    figures = {f"mp.plots.{name}": getattr(mp.plots, name) for name in sorted(mp.plots.__all__)}
    for title, names, belongs in [
        ("Functions", public, lambda value: callable(value) and not inspect.isclass(value)),
        ("Classes", public, inspect.isclass),
        ("Figures", figures, callable),
    ]:
        yield f"## {title}"
        for name, value in names.items():
            if belongs(value):
                yield from entry(name, value)


def reference() -> str:
    """Return the text of the page."""
    return "\n\n".join(filter(None, sections())) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
