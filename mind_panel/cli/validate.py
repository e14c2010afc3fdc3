"""Check a list against other data, or put a fit to another use.

Each analysis takes the inputs of run, or an analysis.toml. It prints its result and, with --out,
writes its tables as TSV and its plots as HTML.

  mind-panel validate replicate results/analysis.toml --replication later.tsv --out checks
  mind-panel validate enrich results/analysis.toml --sets public:reactome
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import param

from mind_panel.analysis.selection import select
from mind_panel.cli import inputs, workers
from mind_panel.cli.console import reporter
from mind_panel.io.files import refuse_existing, refuse_inputs, write_text
from mind_panel.model import InputError
from mind_panel.validate.result import ValidationResult
from mind_panel.validate.validations import VALIDATIONS, Subject
lazy from mind_panel.plots.validation import page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    analyses = parser.add_subparsers(title="analyses", metavar="ANALYSIS", required=True)
    for name, validation in VALIDATIONS.items():
        summary = validation.summary()
        command = analyses.add_parser(name, help=summary, description=summary)
        command.set_defaults(analysis=name)
        inputs.add_arguments(command)
        own = command.add_argument_group(name)
        if files := validation.files:
            own.add_argument(
                f"--{files.flag}",
                action=inputs.Input,
                nargs="+",
                required=files.required,
                metavar="FILE",
                help=files.doc,
            )
        for key, declared in validation.declared().items():
            options = {"default": declared.default, "help": declared.doc, **_kind(declared)}
            own.add_argument(f"--{key.replace('_', '-')}", **options)
        own.add_argument("--out", type=inputs.path, metavar="FOLDER", help="where the files go")
        own.add_argument("--force", action="store_true", help="replace earlier files")
        if validation.parallel:
            workers.add_arguments(command)


def _kind(declared: param.Parameter) -> dict[str, object]:
    if isinstance(declared, param.Boolean):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(declared, param.Selector):
        return {"choices": list(declared.objects)}
    if isinstance(declared, param.List):
        return {"nargs": "+", "metavar": "NAME"}
    if isinstance(declared, param.Number):
        return {"type": int if isinstance(declared, param.Integer) else float, "metavar": "N"}
    return {"metavar": "TEXT"}


def execute(args: argparse.Namespace) -> None:
    kind, progress = VALIDATIONS[args.analysis], reporter(args.quiet)
    validation, plan = kind(), inputs.plan_from(args)
    for key in kind.declared():
        validation.choose(key, getattr(args, key))
    sources = [
        inputs.source_from(replace(named, files=files))
        for named in args.inputs
        if kind.files and named.role == kind.files.flag
        for files in ([[file] for file in named.files] if kind.files.several else [named.files])
    ]
    if kind.files and not kind.files.several and len(sources) > 1:
        raise InputError(f"--{kind.files.flag} is given twice: give it once.")
    read = [*plan.paths(), *(path for source in sources for path in source.paths)]
    _check(args, [f"{args.analysis}.tsv", f"{args.analysis}.html"], read)

    files = [kind.files.read(source) for source in sources if kind.files]
    with workers.executor_from(args) if kind.parallel else nullcontext() as executor:
        subject = Subject(
            selection=lambda: select(plan.fit(progress)),
            inputs=lambda: plan.without_study().read(progress),
            settings=plan.settings,
            files=files,
            progress=progress,
            executor=executor,
        )
        result = validation.run(subject)
    print(result)
    if args.out:
        _write(result, args, read)


def _check(args: argparse.Namespace, names: list[str], read: list[Path]) -> None:
    if args.out:
        targets = [args.out / name for name in names]
        refuse_inputs(targets, read)
        if not args.force:
            refuse_existing(targets)


def _write(result: ValidationResult, args: argparse.Namespace, read: list[Path]) -> None:
    tables = {result.file_name(args.analysis, table): table for table in result.tables}
    names = [*tables, f"{args.analysis}.html"]
    _check(args, names, read)
    html = page(result, VALIDATIONS[args.analysis].title)
    for name, table in tables.items():
        result.export(args.out / name, table)
    write_text(html, args.out / names[-1])
    print(f"\nWrote to {args.out}: {', '.join(names)}")
