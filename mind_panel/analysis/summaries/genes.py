"""The genes at a fit's markers."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from mind_panel.genome.clumping import nearest
from mind_panel.genome.intervals import range_max
from mind_panel.genome.keys import Sorted, expand, span_keys
from mind_panel.genome.names import gene_index
from mind_panel.model import InputError, Ints
lazy from mind_panel.analysis.fitting.fit import Fit
lazy from mind_panel.analysis.selection import Selection

_NAMED = 8
"""How many of a stretch's genes are named. The rest are counted."""


def has_genes(fit: Fit) -> bool:
    """Say whether the fit's rows are genes, or can be placed in genes."""
    return fit.study.level == "gene" or (fit.genes is not None and "pos" in fit.study.table)


def principal_genes(fit: Fit) -> pd.DataFrame:
    """Return the protein-coding genes along the genome, under their rows in the gene table.

    Raises
    ------
    InputError
        If the markers cannot be placed in genes.
    """
    if "pos" not in fit.study.table:
        raise InputError(f"{fit.study.name}: genes need marker positions. Add chr and pos columns.")
    if fit.genes is None:
        raise InputError(
            f'{fit.study.name}: give a gene table (a file, "GRCh37" or "GRCh38") to place its '
            "markers in genes."
        )
    return fit.genes.table.iloc[gene_index(fit.genes).principal]


def nearest_genes(fit: Fit, rows: ArrayLike) -> np.ndarray:
    """Return the name of the protein-coding gene nearest to each row; "" where there is none."""
    rows = np.asarray(rows, np.intp)
    if fit.study.level == "gene":
        return fit.index.symbols(rows)
    if not has_genes(fit):
        return np.full(rows.size, "", object)
    genes = principal_genes(fit)
    found, _ = nearest(fit.index.places(rows), *span_keys(genes))
    return np.append(genes["gene"].to_numpy(object), "")[found]


def genes_within(fit: Fit, low: Ints, high: Ints) -> list[str]:
    """Name the protein-coding genes that overlap each stretch of place keys, as one text each."""
    if fit.study.level == "gene" or not has_genes(fit):
        return [""] * low.size
    genes = principal_genes(fit)
    start, end = span_keys(genes)
    first = np.searchsorted(np.maximum.accumulate(end), low)
    stretch, gene = expand(first, np.maximum(first, np.searchsorted(start, high, side="right")))
    overlaps = end[gene] >= low[stretch]
    names = genes["gene"].iloc[gene[overlaps]].tolist()
    edges = np.searchsorted(stretch[overlaps], np.arange(low.size + 1)).tolist()
    return [
        ", ".join(names[a : min(b, a + _NAMED)]) + f" and {b - a - _NAMED} more" * (b - a > _NAMED)
        for a, b in pairwise(edges)
    ]


def gene_table(selection: Selection) -> pd.DataFrame:
    """Return a row per gene that holds a selected marker, best first.

    A marker counts for every protein-coding gene within the ``window`` setting of it. The columns
    are ``gene``, its place where known, its selected ``markers``, how many of those are
    ``expected_true``, and the ``best`` of them with its ``p``, ``ltdr``, ``cltdr`` and ``row``.
    """
    fit, rows = selection.fit, selection.rows
    posterior = expit(selection.log_odds)
    if fit.study.level == "gene":
        _, best, gene, count = np.unique(fit.index.gene_codes[rows], True, True, True)
        genes = pd.DataFrame({"gene": fit.index.symbols(rows[best])}, dtype="str")
        expected = np.bincount(gene, posterior)
    else:
        genes, along = principal_genes(fit), Sorted.of(fit.index.places(rows))
        first, stop = along.between(*span_keys(genes, 1000 * selection.settings.window))
        held = stop > first
        genes, first, stop = (
            genes.loc[held, ["gene", "chr", "start", "end"]],
            first[held],
            stop[held],
        )
        best = -range_max(-along.rows, first, stop).astype(np.intp)
        count = (stop - first).astype(np.intp)
        running = np.append(0, np.cumsum(posterior[along.rows]))
        expected = running[stop] - running[first]
    top = fit.to_frame(rows[best])
    table = genes.assign(
        markers=count,
        expected_true=expected,
        best=top["id"].array,
        **{column: top[column].array for column in ("p", "neglog10p", "ltdr", "cltdr")},
        row=rows[best],
    )
    return table.iloc[np.argsort(best, kind="stable")].reset_index(drop=True)
