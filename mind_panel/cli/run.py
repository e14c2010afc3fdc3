"""Analyse a study and write the results to a folder.

The folder gets selected.tsv, markers.parquet, eds.tsv, report.html and
analysis.toml. Variants with positions also get loci.tsv and credible_sets.tsv.

  mind-panel run gwas.tsv.gz --eds constraint.tsv:LOEUF:low --genes GRCh37 --out results
  mind-panel run results/analysis.toml --alpha 0.1 --out again
"""

import argparse

from mind_panel.cli import inputs, outputs
from mind_panel.cli.console import reporter, warn
lazy from mind_panel.analysis.output import results, saved
lazy from mind_panel.analysis.selection import select
lazy from mind_panel.cli.summary import summary
lazy from mind_panel.report.outputs import writers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    outputs.add_arguments(parser)


def execute(args: argparse.Namespace) -> None:
    progress = reporter(args.quiet)

    plan = inputs.plan_from(args)
    files = writers(outputs.asked_for(args))
    results.check_folder(args.out, files, plan.paths(), args.force)
    fit = plan.fit(progress)
    progress("Selecting markers")
    picked = select(fit)
    said = summary(picked)
    written = results.write_results(picked, args.out, files, force=args.force, progress=progress)

    shown = dict.fromkeys("".join(name.partition("/")[:2]) for name in written)
    print(said, f"Wrote to {args.out}: {', '.join(shown)}", sep="\n\n")
    if plan.result and plan.result != saved.digest(picked):
        warn("this list differs from the one that was saved. Compare the two mind_panel versions.")
