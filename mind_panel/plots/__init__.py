"""Results in, HoloViews figures out. One definition serves the app, notebooks, report and print.

Overlay a figure with ``*``, restyle it with ``opts``, and write it to a file with `save`.
HoloViews is loaded when the first figure is asked for.
"""

lazy from mind_panel.plots import validation
lazy from mind_panel.plots.diagnostics import histogram, intercept, qq
lazy from mind_panel.plots.families import family
lazy from mind_panel.plots.files import save, save_all
lazy from mind_panel.plots.gains import cumulative, gain, ltdr_against_cltdr
lazy from mind_panel.plots.genome_wide import manhattan
lazy from mind_panel.plots.heights import height
lazy from mind_panel.plots.priors import (
    agreement,
    contribution,
    levels,
    permutations,
    prior_by_rank,
    size_by_rank,
)
lazy from mind_panel.plots.regional import locus
lazy from mind_panel.plots.rules import false_shares, size_against_alpha
lazy from mind_panel.plots.steps import evidence

__all__ = [
    "agreement",
    "contribution",
    "cumulative",
    "evidence",
    "false_shares",
    "family",
    "gain",
    "height",
    "histogram",
    "intercept",
    "levels",
    "locus",
    "ltdr_against_cltdr",
    "manhattan",
    "permutations",
    "prior_by_rank",
    "qq",
    "save",
    "save_all",
    "size_against_alpha",
    "size_by_rank",
    "validation",
]
