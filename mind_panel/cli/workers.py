"""The arguments that say where parallel work runs."""

import argparse
from concurrent.futures import Executor
from contextlib import AbstractContextManager

lazy from mind_panel.batch.executors import executor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add ``--workers`` and ``--dask``."""
    where = parser.add_argument_group("parallel work").add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help="local processes (default: one a core, up to 4)"
    )
    where.add_argument("--dask", metavar="ADDRESS", help="the scheduler of a Dask cluster")


def executor_from(args: argparse.Namespace) -> AbstractContextManager[Executor]:
    """Return the executor that the arguments ask for, to use in a ``with`` block."""
    return executor(args.workers, args.dask)
