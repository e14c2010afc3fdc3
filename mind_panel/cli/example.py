"""Download a real study to try: height in UK Biobank, on chromosome 22 (0.4 MB).

mind-panel example --out height
mind-panel serve height/ukb_height_chr22.fastGWA.gz --genes GRCh37
"""

import argparse

from mind_panel.cli import inputs
lazy from mind_panel import examples
lazy from mind_panel.io.files import atomic, refuse_existing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, type=inputs.path, metavar="FOLDER", help="where the file goes"
    )
    parser.add_argument("--force", action="store_true", help="replace an earlier file")


def execute(args: argparse.Namespace) -> None:
    file = examples.height_file()
    path = args.out / file.filename
    if not args.force:
        refuse_existing([path])
    with atomic(path) as partial:
        partial.write_bytes(file.content)
    print(examples.CREDIT, f"Wrote {path}", sep="\n")
