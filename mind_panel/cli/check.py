"""Show how a file is read: the columns taken, the rows kept, and the rows dropped by reason.

mind-panel check gwas.tsv.gz
mind-panel check gwas.tsv.gz --read p=P_BOLT_LMM --read 'where=INFO > 0.8'
mind-panel check constraint.tsv:LOEUF:low
"""

import argparse

from mind_panel.cli import inputs
from mind_panel.input_kinds import READERS
lazy from mind_panel import io


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="+", action=inputs.Input, metavar="FILE", help="one file, or its parts"
    )
    parser.add_argument("--as", dest="kind", choices=READERS, help="what it is (default: a guess)")
    inputs.add_read_option(parser)


def execute(args: argparse.Namespace) -> None:
    (named,) = args.inputs
    if len(named.files) == 1:
        named.role = "eds"
    source = inputs.source_from(named)
    table = io.check(source, **{"kind": args.kind, **source.options})
    print(table, table.to_frame().head().to_string(index=False, max_cols=12), sep="\n\n")
