"""List every setting, with its default and what it does.

Give one as --set KEY=VALUE, under [settings] in analysis.toml, or as a keyword of fit.
"""

import argparse
import textwrap

lazy from mind_panel.settings import EdsSettings, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command takes no arguments."""


def execute(args: argparse.Namespace) -> None:
    own = EdsSettings.keys()
    common = [key for key in Settings.keys() if key not in [*own, "eds"]]  # noqa: SIM118
    for title, keys in {"The analysis": common, "Every EDS, or one as eds.NAME.KEY": own}.items():
        print(f"{title}:")
        for key in keys:
            declared = Settings.param[key]
            default = str(declared.default).lower().replace("()", "[]")
            choices = ", ".join(getattr(declared, "objects", ()))
            text = f"{declared.doc} One of {choices}." if choices else str(declared.doc)
            print(f"  {key}={default}", textwrap.indent(textwrap.fill(text, 74), " " * 6), sep="\n")
