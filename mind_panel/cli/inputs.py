"""The arguments that describe an analysis, shared by every command that needs a fit."""

import argparse
import os
import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mind_panel.input_kinds import FILE_OPTIONS, INPUTS
lazy from mind_panel.analysis.output.plan import ROLES, Plan
lazy from mind_panel.analysis.output.saved import is_saved, read_plan
lazy from mind_panel.io.table.sources import locate, name_of
lazy from mind_panel.model import InputError, Source
lazy from mind_panel.public_data.naming import PREFIX

_DIRECTIONS = ("low", "high", "abs", "any", "categories")
SEVERAL: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
"""For an option that takes several values, and may be repeated."""
_SHORTCUTS = ("procedure", "alpha", "unit", "public")


@dataclass
class Named:
    """An input as the command line names it, with the ``--read`` options that follow it."""

    role: str
    files: list[str]
    options: dict[str, Any] = field(default_factory=dict)


class Input(argparse.Action):
    """Collects inputs in ``args.inputs``, in the order given."""

    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        files = [values] if isinstance(values, str) else list(values)
        groups = [[file] for file in files] if self.dest == "eds" else [files]
        named = [Named(self.dest, group) for group in groups if group]
        args.inputs = [*args.inputs, *named]


class _Read(argparse.Action):
    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        key, equals, text = (part.strip() for part in values.partition("="))
        if not (equals and args.inputs):
            parser.error(f"--read {values}: write --read KEY=VALUE after the file that it is for")
        try:
            value = tomllib.loads(f"value = {text}")["value"] if text[:1] in ("[", '"') else text
        except tomllib.TOMLDecodeError:
            parser.error(f'--read {values}: write a list as ["first", "second"]')
        options = args.inputs[-1].options
        if key in options:
            value = [*_listed(options[key]), *_listed(value)]
        options[key] = value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def add_read_option(parser: Any) -> None:
    """Add ``--read``, which passes a reader's keyword for the `Input` named before it."""
    parser.set_defaults(inputs=[])
    parser.add_argument(
        "--read",
        action=_Read,
        metavar="KEY=VALUE",
        help="an option for reading the file named just before, such as p=PVAL, build=GRCh38, "
        "name=NAME or 'where=INFO > 0.8'",
    )


def add_arguments(parser: argparse.ArgumentParser, study: str | None = None) -> None:
    """Add the study, the EDSs, the other inputs and the settings. ``study`` rewords its help."""
    study = study or "the study's file, its files (one per chromosome), or an analysis.toml"
    parser.add_argument("study", nargs="*", action=Input, metavar="STUDY", help=study)
    inputs = parser.add_argument_group("inputs")
    inputs.add_argument(
        "--eds",
        nargs="+",
        action=Input,
        metavar="FILE[:COLUMN[:BEST]]",
        help="an existing data set (EDS), the column to rank by, and which end of it is best: "
        + ", ".join(_DIRECTIONS),
    )
    inputs.add_argument(
        "--covariate",
        **SEVERAL,
        metavar="COLUMN",
        help="a column of the study itself to use as an EDS, such as baseMean",
    )
    inputs.add_argument(
        "--public",
        action="store_const",
        const="true",
        help="download genes, LD scores and the standard public evidence, and try them",
    )
    for role, kind in INPUTS.items():
        if role not in ("study", "eds"):
            inputs.add_argument(
                f"--{role.replace('_', '-')}",
                nargs="+" if kind.several else None,
                action=Input,
                metavar="FILE|GRCh37|GRCh38" if role == "genes" else "FILE",
                help=kind.hint,
            )
    add_read_option(inputs)
    settings = parser.add_argument_group("settings")
    settings.add_argument("--procedure", metavar="NAME", help="the rule (default: est-mfdr)")
    settings.add_argument("--alpha", metavar="A", help="the error rate to hold (default: 0.05)")
    settings.add_argument(
        "--unit", metavar="marker|locus", help="what the main list counts (default: marker)"
    )
    settings.add_argument(
        "--independent",
        **SEVERAL,
        metavar="EDS",
        help="your word that these EDSs share no samples with the study",
    )
    settings.add_argument(
        "--set",
        **SEVERAL,
        metavar="KEY=VALUE",
        help="any setting, such as on=ltdr or eds.NAME.window=10; see mind-panel settings",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def source_from(named: Named) -> Source:
    """Return how to read an input. An EDS's ``FILE:COLUMN:BEST`` becomes its options."""
    files, options = named.files, named.options
    if named.role == "eds":
        file, ranking = _split_ranking(files[0])
        files, options = [file], {**ranking, **options}
    options = {key: locate(v) if key in FILE_OPTIONS else v for key, v in options.items()}
    return replace(locate(files), options=options)


def path(text: str) -> Path:
    """Return a path as the user means it, even where no shell has expanded its ``~``."""
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path's raises on an unknown user)


def _split_ranking(text: str) -> tuple[str, dict[str, str]]:
    """Split after the longest part that names a file, since both halves may hold colons."""
    parts = text.split(":")
    files = (n for n in range(len(parts), 0, -1) if path(":".join(parts[:n])).exists())
    n = 2 if text.startswith(PREFIX) else next(files, 1)
    rest = parts[n:]
    best = rest.pop().lower() if rest[1:] and rest[-1].lower() in _DIRECTIONS else ""
    ranking = {"rank_by": ":".join(rest), "best": best}
    return ":".join(parts[:n]), {key: value for key, value in ranking.items() if value}


def plan_from(args: argparse.Namespace) -> Plan:
    """Return the analysis that the arguments describe. They add to or override an analysis.toml."""
    plan, given = _saved_plan(args.inputs)
    roles = [named.role for named in given if named.role in ROLES]
    if twice := [role for role in roles if roles.count(role) > 1]:
        raise InputError(f"--{twice[0].replace('_', '-')} is given twice: give it once.")
    sources = {named.role: source_from(named) for named in given if named.role in ROLES}
    eds = _named_apart([source_from(named) for named in given if named.role == "eds"])
    shortcuts = [f"{key}={text}" for key in _SHORTCUTS if (text := getattr(args, key)) is not None]
    settings = plan.settings.with_text([*args.set, *shortcuts])
    settings = settings.replace(eds={name: {"samples": "independent"} for name in args.independent})
    unchanged = not (sources or eds or args.covariate) and settings == plan.settings
    return replace(
        plan,
        sources={**plan.sources, **sources},
        eds=(*plan.eds, *eds),
        covariates=tuple(dict.fromkeys(args.covariate)),
        settings=settings,
        sets={} if "study" in sources else plan.sets,
        result=plan.result if unchanged else "",
    )


def _named_apart(eds: list[Source]) -> list[Source]:
    """Add the column to the default name of EDSs that would otherwise share one."""
    stems = Counter(map(name_of, eds))
    return [
        replace(one, options={"name": f"{name_of(one)}_{one.options['rank_by']}", **one.options})
        if stems[name_of(one)] > 1 and one.options.get("rank_by") and not one.public
        else one
        for one in eds
    ]


def _saved_plan(given: list[Named]) -> tuple[Plan, list[Named]]:
    """Return the analysis.toml among the study's files, or an empty plan, and the other inputs."""
    study = next((named for named in given if named.role == "study"), Named("study", []))
    saved = [file for file in study.files if is_saved(path(file))]
    if not saved:
        return Plan(), given
    files = [file for file in study.files if file not in saved]
    if saved[1:]:
        raise InputError(f"{saved[1]}: give one saved analysis at a time.")
    if study.options and not files:
        raise InputError(f"{saved[0]}: put its reading options in the file, under [study.read].")
    others = [named for named in given if named is not study]
    return read_plan(saved[0]), [replace(study, files=files), *others] if files else others
