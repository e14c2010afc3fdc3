"""Download public data into the cache, so that later analyses need no network.

  mind-panel fetch                    everything in the catalogue
  mind-panel fetch loeuf genes_human  some entries
  mind-panel fetch --list tissue      look through the catalogue, and download nothing

MIND_PANEL_CACHE names the cache's folder. For a machine with no network, copy that folder there
and name the copy in MIND_PANEL_MIRROR.
"""

import argparse

from mind_panel.cli.console import reporter, warn
lazy from mind_panel.public_data import (
    ENTRIES,
    Unavailable,
    catalogue,
    download,
    downloading,
    entry,
)
lazy from mind_panel.public_data.prepare import prepared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="entries (default: all)")
    parser.add_argument(
        "--list", action="store_true", help="describe the entries that mention these words"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")


def execute(args: argparse.Namespace) -> int:
    names = [name.removeprefix("public:") for name in args.names]
    return _list(" ".join(names)) if args.list else _fetch(names, args.quiet)


def _list(words: str) -> int:
    found = [ENTRIES[name] for name in catalogue(words)["name"]]
    for one in found:
        print(f"public:{one.name} ({one.kind}, {one.size / 1e6:.2f} MB)")
        print(f"  {one.about}\n  {one.credit}")
    if not found:
        warn(f"no entry mentions {words!r}.")
    return 0 if found else 1


def _fetch(names: list[str], quiet: bool) -> int:
    """Fetch every entry that can be had, and report each different failure once."""
    asked = [entry(name) for name in names] or list(ENTRIES.values())
    wanted = dict.fromkeys([*asked, *(ENTRIES[name] for one in asked for name in one.helpers)])
    ready, failures = [], dict[str, None]()
    with downloading(reporter(quiet)):
        for one in wanted:
            try:
                for build in one.builds or [""]:
                    download.fetch(one, build)  # a mirror needs these even if prepared
                    prepared(one, build)
            except Unavailable as error:
                failures[str(error)] = None
            else:
                ready.append(one.name)
    for failure in failures:
        warn(failure)
    if ready:
        print(f"Ready in {download.cache_folder()}: {', '.join(ready)}")
    return 1 if failures else 0
