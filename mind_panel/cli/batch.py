"""Analyse many traits against the same EDSs, each into a folder of its own.

One bad trait loses no other, and a rerun skips those that are done. summary.tsv has a row each.

  mind-panel batch traits/*.tsv.gz --eds constraint.tsv:LOEUF:low --genes GRCh37 --out results
"""

import argparse

from mind_panel.cli import inputs, outputs, workers
from mind_panel.cli.console import reporter, warn
lazy from mind_panel.batch.traits import run_batch
lazy from mind_panel.io.files import check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(
        parser, study="a file per trait, and perhaps an analysis.toml for the EDSs and settings"
    )
    outputs.add_arguments(parser)
    workers.add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    progress = reporter(args.quiet)

    plan = inputs.plan_from(args)
    traits, also = plan.study(), outputs.asked_for(args)
    check_writable(args.out)
    shared = plan.without_study().read(progress)
    with workers.executor_from(args) as executor:
        summary = run_batch(
            traits.paths,
            out=args.out,
            read=traits.options,
            settings=plan.settings,
            covariates=plan.covariates,
            also=also,
            executor=executor,
            force=args.force,
            progress=progress,
            **shared,
        )
    shown = summary[["trait", "status", "selected", "without_eds", "bh"]]
    print(shown.astype("str").to_string(index=False, na_rep=""))
    for trait, names in summary.set_index("trait")["eds_asking"].dropna().items():
        if names:
            print(f"{trait}: add --independent for any of these that shares no samples: {names}")
    failures = summary.dropna(subset="error")
    for trait, error in zip(failures["trait"], failures["error"], strict=True):
        warn(f"{trait} failed: {error}")
    return 1 if len(failures) else 0
