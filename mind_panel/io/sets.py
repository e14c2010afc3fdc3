"""Read gene sets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from mind_panel.io.columns.roles import listed
from mind_panel.io.errors import needs_option
from mind_panel.io.table import sources, text
from mind_panel.io.table.sources import Data
from mind_panel.model import InputError, Source


def is_gmt(source: Source) -> bool:
    """Whether a source is a file of gene sets."""
    if isinstance(source.data, pd.DataFrame):
        return False
    return all(file.suffix == ".gmt" for file in sources.files_of(source))


def read_sets(data: Data | Mapping[str, Iterable[str]]) -> pd.DataFrame:
    """Return gene sets as a row per member: ``set``, ``description`` and ``gene``.

    ``data`` is a GMT file (a line per set: name, description and genes, separated by tabs), a
    mapping from names to genes, or a DataFrame that has ``set`` and ``gene``.
    """
    if isinstance(data, Mapping):
        label, rows = "The sets", [(str(name), "", list(genes)) for name, genes in data.items()]
        table = pd.DataFrame(rows, columns=["set", "description", "gene"]).explode("gene")
    elif isinstance((source := sources.locate(data)).data, pd.DataFrame):
        label, table = "The sets", source.data
        if not {"set", "gene"} <= {*table}:
            raise InputError("The sets: give a table with the columns set and gene.")
        table = table.reindex(columns=["set", "description", "gene"], fill_value="")
    else:
        files = sources.files_of(source)
        label, rows = files[0].name, [row for file in files for row in _lines(file)]
        table = pd.DataFrame(rows, columns=["set", "description", "gene"]).explode("gene")
    table = table.astype("str").apply(lambda cells: cells.str.strip(' "'))
    table = table[table["gene"].notna() & (table["gene"] != "")]
    if table.empty:
        raise InputError(
            f"{label}: there are no gene sets. "
            "Each line needs a name, a description and genes, separated by tabs."
        )
    return table.drop_duplicates(["set", "gene"], ignore_index=True)


def list_sets(data: Data) -> pd.DataFrame:
    """Return a row per set of a GMT file: ``set``, ``description`` and its number of ``genes``."""
    sets = read_sets(data).groupby("set", sort=False)
    return sets.agg(description=("description", "first"), genes=("gene", "size")).reset_index()


def members_of_sets(source: Source, chosen: Sequence[str], encoding: str | None) -> pd.DataFrame:
    """Return `read_sets` of the chosen sets, or of all, with what each was ``asked`` for by.

    A set may be asked for by its name or its description, in any case.
    """
    members = read_sets(replace(source, options={"encoding": encoding}) if encoding else source)
    if not chosen:
        return members
    sets = members.drop_duplicates("set")
    known = pd.concat(sets.assign(key=_folded(sets[column])) for column in ("set", "description"))
    asked = pd.DataFrame({"asked": pd.array([*dict.fromkeys(chosen)], dtype="str")})
    asked = asked.assign(key=_folded(asked["asked"]))
    links = asked.merge(known[["key", "set"]].drop_duplicates(), how="left")
    for wanted, key in links.loc[links["set"].isna(), ["asked", "key"]].to_numpy():
        near = known[known["key"].str.contains(key, regex=False)].drop_duplicates("set")
        shown = map(
            set_label,
            *(near if len(near) else sets)[["set", "description"]].to_numpy().T,
            strict=True,
        )
        raise needs_option(
            f"{sources.files_of(source)[0].name}: there is no set {wanted!r}. "
            f"It has {listed(shown, 5)}",
            "sets",
        )
    return links.drop(columns="key").merge(members)


def set_label(name: str, description: str) -> str:
    """Return a set's name, with its description if that adds anything. Many are only a link."""
    says_more = description.lower() not in ("", "na", name.lower()) and "://" not in description
    return f"{name} ({description})" if says_more else name


def _folded(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace("_", " ").str.strip()


def _lines(file: sources.File) -> list[tuple[str, str, list[str]]]:
    with sources.readable(file.name):
        text.head(file)
        rows = (
            line.split("\t") for block in text.blocks(file) for line in block.decode().split("\n")
        )
        return [(row[0], row[1], row[2:]) for row in rows if len(row) > 2 and row[0][:1] != "#"]
