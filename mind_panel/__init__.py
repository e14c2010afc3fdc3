"""Select genetic markers at a controlled error rate, with the help of existing data.

Each public name is imported on first use, so importing the package loads no numerical or plotting
library.
"""

lazy from mind_panel import plots
lazy from mind_panel.analysis.fitting.fit import Fit, fit
lazy from mind_panel.analysis.output.saved import load, save
lazy from mind_panel.analysis.output.script import python_code
lazy from mind_panel.analysis.selection import Rule, Selection, calibrate, select
lazy from mind_panel.analysis.summaries.compare import compare
lazy from mind_panel.analysis.summaries.credible import credible_sets, susie_priors
lazy from mind_panel.analysis.summaries.eds_families import family_table
lazy from mind_panel.analysis.summaries.genes import gene_table
lazy from mind_panel.analysis.summaries.loci import loci
lazy from mind_panel.analysis.summaries.search import find
lazy from mind_panel.analysis.summaries.sensitivity import intercept_curve
lazy from mind_panel.analysis.summaries.sets import combine, compare_sets
lazy from mind_panel.analysis.summaries.side_by_side import side_by_side
lazy from mind_panel.batch.executors import executor
lazy from mind_panel.batch.traits import run_batch
lazy from mind_panel.examples import height_example
lazy from mind_panel.io import (
    Upload,
    check,
    read_eds,
    read_eds_each,
    read_genes,
    read_ld_scores,
    read_regions,
    read_study,
)
lazy from mind_panel.io.ld import read_ld
lazy from mind_panel.io.own import own_covariates
lazy from mind_panel.model import EDS, Genes, InputError, Regions, Study, TwoGroup
lazy from mind_panel.public_data import catalogue
lazy from mind_panel.report import methods, write_report
lazy from mind_panel.settings import Settings
lazy from mind_panel.simulate import Design, Simulation, demo, draw
lazy from mind_panel.stats.mixture import fit_mixture
lazy from mind_panel.ui.explorer import Explorer
lazy from mind_panel.ui.notebook import output_notebook
lazy from mind_panel.validate.cohorts import meta_analyse
lazy from mind_panel.validate.concordance import concordance
lazy from mind_panel.validate.cross_validation import cross_validate, validate_by_simulation
lazy from mind_panel.validate.enrichment import enrich
lazy from mind_panel.validate.follow_up import follow_up
lazy from mind_panel.validate.gene_ranking import rank_genes
lazy from mind_panel.validate.group_sums import sum_groups
lazy from mind_panel.validate.heterogeneity import heterogeneity
lazy from mind_panel.validate.replication import replicate
lazy from mind_panel.validate.weights import weights

__all__ = [
    "EDS",
    "Design",
    "Explorer",
    "Fit",
    "Genes",
    "InputError",
    "Regions",
    "Rule",
    "Selection",
    "Settings",
    "Simulation",
    "Study",
    "TwoGroup",
    "Upload",
    "calibrate",
    "catalogue",
    "check",
    "combine",
    "compare",
    "compare_sets",
    "concordance",
    "credible_sets",
    "cross_validate",
    "demo",
    "draw",
    "enrich",
    "executor",
    "family_table",
    "find",
    "fit",
    "fit_mixture",
    "follow_up",
    "gene_table",
    "height_example",
    "heterogeneity",
    "intercept_curve",
    "load",
    "loci",
    "meta_analyse",
    "methods",
    "output_notebook",
    "own_covariates",
    "plots",
    "python_code",
    "rank_genes",
    "read_eds",
    "read_eds_each",
    "read_genes",
    "read_ld",
    "read_ld_scores",
    "read_regions",
    "read_study",
    "replicate",
    "run_batch",
    "save",
    "select",
    "side_by_side",
    "sum_groups",
    "susie_priors",
    "validate_by_simulation",
    "weights",
    "write_report",
]
