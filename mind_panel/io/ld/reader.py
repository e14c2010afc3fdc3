"""`read_ld`, which tells the kinds of input apart."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mind_panel.io.columns.tables import open_table
from mind_panel.io.errors import needs_option
from mind_panel.io.ld import matrices, plink
from mind_panel.io.ld.kinds import LD, Genotypes, Matrix
from mind_panel.io.study import read_study
from mind_panel.io.table import sources
from mind_panel.io.table.opening import open_file
from mind_panel.io.table.scan import Scan
from mind_panel.model import Account, InputError, Note, Source, Study


def read_ld(
    data: Any,
    *,
    name: str | None = None,
    ids: Sequence[str] | None = None,
    bands: Sequence[float] | None = None,
    samples: int | None = None,
    by_row: bool = False,
    keep_allele_order: bool = False,
    **unknown: Any,
) -> LD:
    """Read the correlations between markers, for ``fit(..., ld=)``.

    Parameters
    ----------
    data
        PLINK genotypes (a .bed, its prefix or a folder of filesets); a file or DataFrame that is a
        square matrix, or pairs with the columns SNP_A, SNP_B and R; an array, a sparse matrix or
        a list of blocks; or, with ``bands``, the study. A .bim given with a matrix names its
        markers and their alleles.
    ids
        The markers of an array. With none, they are the study's rows in order.
    bands
        The correlation between rows of the study that are 1, 2, … apart.
    samples
        How many people a matrix was measured in, if they are not the study's own.
    by_row
        Ignore the names in a table: its markers are the study's rows in order.
    keep_allele_order
        Say that PLINK wrote its pairs with ``--keep-allele-order``, so that they count the first
        allele of the .bim. Without that flag it counts the minor allele.
    """
    if unknown:
        raise InputError(f"read_ld has no option {min(unknown)!r}: give name, bands or samples.")
    if samples is not None and not (
        str(samples).isdecimal() and int(samples) >= plink.FEWEST_PEOPLE
    ):
        raise InputError(f"samples cannot be {samples!r}: give {plink.FEWEST_PEOPLE} or more.")
    people = None if samples is None else int(samples)
    options: dict[str, Any] = {"name": name, "samples": people}
    if isinstance(data, pd.DataFrame) and isinstance(data.columns, pd.RangeIndex):
        data = data.to_numpy()
    if isinstance(data, Study) or _is_array(data):
        name = name or "correlations"
        r = matrices.checked(name, _held(name, data, bands))
        table = _named(name, None if ids is None else pd.DataFrame({"id": list(ids)}), r.shape[0])
        by_row = ids is None
        source = Source(data=matrices.as_pairs(r, table["id"]))
    else:
        source = sources.locate(data)
        source = sources.locate(replace(source, paths=plink.filesets(source.paths)))
        name = name or sources.name_of(source)
        files = [] if isinstance(source.data, pd.DataFrame) else sources.files_of(source)
        if any(file.suffix == ".bed" for file in files):
            table, packed, people = plink.genotypes(files)
            account = Account(
                len(table), notes=(Note(f"Genotypes of {people:,} people.", "format"),)
            )
            source = sources.recorded(source, options)
            return Genotypes(
                name=name,
                table=table,
                account=account,
                source=source,
                samples=people,
                packed=packed,
            )
        if bands is not None:
            found, given = None, matrices.banded(name, bands, read_study(source).table)
            options["bands"] = bands if isinstance(bands, str) else np.ravel(bands).tolist()
        else:
            is_kept = str(keep_allele_order).lower() == "true"
            found, given = _tabulated(name, source, files, is_kept)
            options["keep_allele_order"] = is_kept or None
        r, by_row = matrices.checked(name, given), found is None or str(by_row).lower() == "true"
        table = _named(name, found, r.shape[0])
    source = sources.recorded(source, {**options, "by_row": by_row or None})
    account = Account(
        len(table), notes=(Note("Its markers are the study's rows, in order.", "id"),) * by_row
    )
    return Matrix(
        name=name, table=table, account=account, source=source, samples=people, by_row=by_row, r=r
    )


def _is_array(data: Any) -> bool:
    first = data[0] if isinstance(data, list | tuple) and data else data
    return isinstance(first, np.ndarray | list) or sparse.issparse(first)


def _held(name: str, data: Any, bands: Sequence[float] | None) -> Any:
    """Return what is already in memory as one matrix."""
    if isinstance(data, Study) != (bands is not None):
        raise InputError(
            f"{name}: bands go with a study. Give the study as the data, and the bands."
        )
    if bands is not None:
        return matrices.banded(name, bands, data.table)
    try:
        if sparse.issparse(data) or np.ndim(data[0]) < 2:
            return sparse.coo_array(data, dtype=float)
        return sparse.block_diag([sparse.coo_array(block, dtype=float) for block in data])
    except TypeError, ValueError, IndexError:
        raise InputError(f"{name}: give a square matrix of numbers, or a list of them.") from None


def _tabulated(
    name: str, source: Source, files: list[sources.File], is_kept: bool
) -> tuple[pd.DataFrame | None, Any]:
    """Read each table as an independent block, with the markers of any .bim files."""
    bims = [file for file in files if file.suffix == ".bim"]
    tables: list[Scan] = [
        open_file(file, matrices.VOCABULARY) for file in files if file.suffix not in plink.SUFFIXES
    ]
    if files and not tables:
        raise InputError(f"{files[0].name}: give the .bed, or the matrix, that goes with it.")
    named, blocks = zip(*map(matrices.tabulated, tables or [open_table(source)]), strict=True)
    found = None if any(t is None for t in named) else pd.concat(named, ignore_index=True)
    if bims and (found is None or "effect_allele" not in found):
        if found is not None and "pos" in found and not is_kept:  # only PLINK adds positions
            raise needs_option(
                f"{name}: PLINK signs r by each marker's minor allele, which {bims[0].name} does "
                "not show. Give the genotypes instead. Or write the pairs with PLINK's "
                "--keep-allele-order, and say so",
                "keep_allele_order",
                "true",
            )
        listed = plink.markers(bims)
        if found is not None:
            found = found[["id"]].merge(listed.drop_duplicates("id"), how="left")
            if found["pos"].isna().any():
                raise InputError(f"{bims[0].name}: it lacks markers of {name}. Give their own.")
        found = listed if found is None else found
    if found is not None and "chr" in found:
        found["chr"] = found["chr"].astype("category")
    return found, sparse.block_diag([sparse.coo_array(block) for block in blocks])


def _named(name: str, table: pd.DataFrame | None, size: int) -> pd.DataFrame:
    table = pd.DataFrame({"id": np.arange(size)}) if table is None else table
    if len(table) != size:
        raise InputError(f"{name}: it has {size:,} markers and {len(table):,} ids. Give one each.")
    return table.astype({"id": "str"})
