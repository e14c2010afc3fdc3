"""The ``mind-panel`` command.

Each command is a module here with ``add_arguments(parser)`` and ``execute(args)``, which may
return an exit status. Only the chosen command's module is imported, and it imports the numerical
libraries lazily, so help answers at once.
"""

import argparse
import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Any, NoReturn
lazy from importlib.metadata import version

from mind_panel.cli.console import explained, finish, warn

INTERRUPTED = 130
"""The exit status after Ctrl-C, as shells give it."""
COMMANDS = {
    "run": "analyse a study and write the selected markers, a report and analysis.toml",
    "serve": "open the explorer in a browser",
    "batch": "analyse many traits against the same EDSs",
    "validate": "replicate, cross-validate, test gene sets, plan a follow-up, and more",
    "settings": "list every setting, with its default",
    "check": "show how a file is read, and what is dropped and why",
    "simulate": "write a simulated study with its EDSs and its truth",
    "fetch": "download public data beforehand, or list the catalogue",
    "example": "download a small real study to try",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(**options, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        print(f"mind-panel {version('mind-panel')}")
        parser.exit()


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mind-panel",
        description="Select genetic markers at a controlled error rate, helped by existing data.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            command.description = module.__doc__
            command.set_defaults(execute=module.execute)
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gives one line on stderr and 1."""
    if argv is None:
        return _as_a_program()
    try:
        return _execute(argv)
    except KeyboardInterrupt:
        warn("interrupted.")
        return INTERRUPTED
    finally:
        finish()


def _execute(argv: Sequence[str]) -> int:
    args = _parser(argv[0] if argv else None).parse_args(argv)

    from mind_panel.model import InputError

    try:
        return args.execute(args) or 0
    except InputError as error:
        warn(explained(error))
    except OSError as error:
        warn(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        warn("there is not enough memory for this analysis.")
    return 1


def _as_a_program() -> int:
    """Run this process's command line. Ctrl-C, or a job scheduler's signal, ends it tidily."""
    signals: list[int] = []

    def interrupt(number: int, _: object) -> NoReturn:
        signals.append(number)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a console that has no Greek letters
    if sys.argv[1:2] == ["run"]:
        gc.set_threshold(50_000)  # A short run is mostly imports, which leave nothing to collect.
        # In a long one, NumPy can then reuse the memory that Arrow frees after reading.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        status = main(sys.argv[1:])
    except Exception:
        if not signals:  # A library that is interrupted as it loads raises an error of its own.
            raise
        warn("interrupted.")
        status = INTERRUPTED
    if signals and sum(not thread.daemon for thread in threading.enumerate()) > 1:
        sys.stdout.flush()
        os._exit(status)  # An ordinary exit would wait for the threads that still read or write.
    gc.freeze()  # Otherwise Python spends a good part of a short run collecting, as it exits.
    return status
