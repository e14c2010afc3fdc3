"""`fit` and its result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import expit

from mind_panel.analysis.fitting import diagnostics, explain, pipeline, remarks
from mind_panel.analysis.fitting.cltdr import Cltdr
from mind_panel.analysis.fitting.family import Family
from mind_panel.analysis.fitting.inputs import Inputs
from mind_panel.analysis.fitting.partition import Markers
from mind_panel.analysis.fitting.public import Completed
from mind_panel.analysis.fitting.q_values import q_values
from mind_panel.analysis.fitting.uncertainty import count_intervals
from mind_panel.genome.index import StudyIndex
from mind_panel.genome.mapping import Mapped
from mind_panel.io.ld import LD
from mind_panel.model import (
    EDS,
    Floats,
    Genes,
    InputError,
    Ints,
    Note,
    Progress,
    Regions,
    Study,
    TwoGroup,
)
from mind_panel.settings import Settings
from mind_panel.stats.permutation import PermutationTest

EdsChoices = Mapping[str, Mapping[str, Any]]


def fit(
    study: Study,
    eds: Iterable[EDS] | EDS = (),
    *,
    genes: Genes | None = None,
    blocks: Regions | None = None,
    exclude: Regions | None = None,
    ld: LD | None = None,
    ld_scores: EDS | None = None,
    public: bool | None = None,
    use: Literal["auto", "on", "off"] | Sequence[str] | None = None,
    samples: Literal["unknown", "independent", "shared"] | None = None,
    smoother: str | None = None,
    null: Literal["auto", "theoretical", "empirical"] | None = None,
    recipe: Literal["default", "published"] | None = None,
    eds_settings: EdsChoices | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **choices: Any,
) -> Fit:
    """Give every marker of a study its probability of having an effect, with and without EDSs.

    Parameters
    ----------
    study, eds
        From ``read_study`` and ``read_eds``.
    genes
        From ``read_genes``. They carry an EDS of genes to a study of variants.
    blocks, exclude
        From ``read_regions``: LD blocks, and regions to leave out.
    ld, ld_scores
        From ``read_ld`` and ``read_ld_scores``.
    public
        Whether to download genes, LD scores and the standard public evidence, and try them.
    use, samples, smoother, null, recipe, **choices
        These and any other setting. One that is not given keeps its value in ``settings``.
    eds_settings
        The settings that differ for one EDS or family, such as ``{"pathway": {"window": 10}}``.
    settings
        The choices to start from, in place of the defaults.
    progress
        Called with the name of each long step.

    Raises
    ------
    InputError
        If the study is cut to its top hits, an EDS cannot be carried to its markers, or a setting
        is unknown or out of range.
    """
    inputs = Inputs(study, eds, genes, blocks, exclude, ld, ld_scores)  # type: ignore[arg-type]
    named = {"public": public, "use": use, "samples": samples, "smoother": smoother, "null": null}
    named |= {"recipe": recipe}
    choices = {key: value for key, value in named.items() if value is not None} | choices
    settings = _changed(settings or Settings(), choices, eds_settings)
    return Fit(inputs, settings, pipeline.run(inputs, settings, {}, progress))


def _changed(settings: Settings, changes: dict[str, Any], by_eds: EdsChoices | None) -> Settings:
    if changes:
        settings = settings.replace(**changes)
    return settings.replace(eds=by_eds) if by_eds else settings


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A study's probabilities, and what was learned of each EDS. Immutable.

    Arrays have a value per row of the study. Markers that are untestable or excluded have NaN
    for a probability and −∞ for log-odds.
    """

    inputs: Inputs
    """As they were given. `completed` has them as they were used."""
    settings: Settings
    _result: pipeline.Result

    def refit(
        self,
        *,
        eds_settings: EdsChoices | None = None,
        settings: Settings | None = None,
        progress: Progress | None = None,
        **changes: Any,
    ) -> Fit:
        """Return the fit with other settings or inputs, redoing only the stages that they touch.

        It takes the keywords of ``fit``. ``eds=`` takes a list of EDSs in place of the present
        ones or, like ``eds_settings=``, their settings by name.
        """
        data = Inputs.pop_from(changes)
        inputs, settings = (
            replace(self.inputs, **data) if data else self.inputs,
            settings or self.settings,
        )
        stays_public = changes.get("public", settings.public)
        before = pipeline.names_in(self.inputs if stays_public else self.completed)
        if gone := (set(before) - set(pipeline.names_in(inputs))) & set(settings.eds):
            settings = settings.without_eds(gone)
        settings = _changed(settings, changes, eds_settings)
        return Fit(inputs, settings, pipeline.run(inputs, settings, self._result.kept, progress))

    def default(self) -> Fit:
        """Return the fit without the choices that `caveats` lists."""
        return self._default if self.caveats else self

    @cached_property
    def _default(self) -> Fit:
        return self.refit(settings=remarks.without_caveats(self._result, self.settings))

    @property
    def completed(self) -> Completed:
        """The inputs with any public data added, and all on one genome build."""
        return self._result.inputs

    @property
    def study(self) -> Study:
        return self.completed.study

    @property
    def eds(self) -> tuple[EDS, ...]:
        return self.completed.eds

    @property
    def genes(self) -> Genes | None:
        return self.completed.genes

    @property
    def index(self) -> StudyIndex:
        """The study's join keys, for matching other tables to it."""
        return self._markers.index

    @property
    def used(self) -> tuple[str, ...]:
        """The names of the EDSs that the priors rest on."""
        return self._result.used

    def __len__(self) -> int:
        return len(self.study)

    @property
    def _markers(self) -> Markers:
        return self._result.ltdr.scaled.markers

    def _tried(self, name: str) -> pipeline.Tried:
        if name not in self._result.tried:
            raise pipeline.no_such_eds(name, list(self._result.tried))
        return self._result.tried[name]

    @property
    def about(self) -> str:
        """What it is to have an effect: "association", or "cause" under the GWAS model of LD."""
        causal = any(joint.linkage.causal for joint in self._result.joint.values())
        return "cause" if causal else "association"

    def families(self, on: str = "cltdr", *, joint: bool = True) -> tuple[Family, ...]:
        """Return the markers as the selection rules see them; without LD unless ``joint``."""
        return self._result.posterior(on, joint).families

    def log_odds(self, on: str = "cltdr", *, joint: bool = True) -> Floats:
        """Return logit clTDR or logit ℓTDR, which keeps strong markers in order."""
        return self._result.posterior(on, joint).log_odds_by_row

    def log_odds_at(self, rows: Ints, on: str = "cltdr", *, joint: bool = True) -> Floats:
        """Return `log_odds` for some rows, without building it for all."""
        place = self._markers.place_of_row[rows]
        values = self._result.posterior(on, joint).log_odds[place]
        return np.where((place < 0) | np.isnan(values), -np.inf, values)

    def prior_log_odds(self, on: str = "cltdr") -> Floats:
        """Return the log-odds of an effect before the study's statistic is seen."""
        return self._markers.spread(self._result.posterior(on).prior_log_odds, -np.inf)

    def _chance(self, log_odds: Floats) -> Floats:
        return self._markers.spread(expit(log_odds), np.nan)

    @cached_property
    def ltdr(self) -> Floats:
        """The probability of an effect, given the study alone."""
        return self._chance(self._result.posterior("ltdr").log_odds)

    @cached_property
    def prior(self) -> Floats:
        """The probability of an effect, given the EDSs alone."""
        return self._chance(self._result.posterior("cltdr").prior_log_odds)

    @cached_property
    def cltdr(self) -> Floats:
        """The probability of an effect, given the study and the EDSs."""
        return self._chance(self._result.posterior("cltdr").log_odds)

    @property
    def z(self) -> Floats:
        """The statistics on the scale of `model`: the study's, over the null's sd."""
        return self._markers.spread(self._result.ltdr.scaled.z, np.nan)

    @property
    def block(self) -> Ints:
        """Each marker's LD block, or its own row where there are no positions."""
        return self._markers.block_by_row

    @property
    def model(self) -> TwoGroup:
        """The two-group model behind ℓTDR."""
        return self._result.ltdr.model

    @property
    def working_model(self) -> TwoGroup:
        """`model`, plus as many modest effects as the study could hold unnoticed."""
        return self._result.ltdr.working_model

    @property
    def inflation(self) -> float:
        """The genomic inflation λ."""
        return self._result.ltdr.inflation

    @property
    def intercept(self) -> float:
        """The variance of the study's z under the null in force."""
        return self._result.ltdr.scaled.intercept

    @property
    def null_origin(self) -> str:
        """Where `intercept` comes from."""
        return self._result.ltdr.scaled.origin

    @property
    def untestable(self) -> int:
        """How many markers are left out for having p = 1 exactly."""
        return self._markers.untestable

    @property
    def design_effect(self) -> float:
        """How many markers carry the information of one independent marker."""
        return self._result.ltdr.scaled.design_effect

    @property
    def m1(self) -> float:
        """The number of fitted markers that have an effect, by the study alone."""
        return self.model.share * self._markers.fitted.stop

    @property
    def m1_interval(self) -> tuple[float, float]:
        """A 95% profile-likelihood interval on `m1`."""
        low, high = self._result.ltdr.share_interval
        return low * self._markers.fitted.stop, high * self._markers.fitted.stop

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What was assumed or left out, in sentences."""
        return remarks.notes(self._result)

    @cached_property
    def caveats(self) -> tuple[str, ...]:
        """The choices made by hand that can void α, in sentences."""
        return remarks.caveats(self._result, self.settings)

    def to_frame(self, rows: ArrayLike | slice | None = None) -> pd.DataFrame:
        """Return the study's table, or these rows of it, with ltdr, prior, cltdr and q.

        q is the least α at which the default rule selects the marker. Genes that the study names
        by Ensembl or Entrez ids also get their symbol, where it is known.
        """
        at = slice(None) if rows is None else rows
        at = at if isinstance(at, slice) else np.asarray(at, dtype=np.intp)
        place, posterior = self._markers.place_of_row[at], self._result.posterior("cltdr")
        log_odds = {
            "ltdr": self._result.posterior("ltdr").log_odds,
            "prior": posterior.prior_log_odds,
            "cltdr": posterior.log_odds,
        }
        table = self.study.table.iloc[at].assign(
            **{name: np.where(place < 0, np.nan, expit(x[place])) for name, x in log_odds.items()},
            q=q_values(self.families(), len(self), None if rows is None else at),
        )
        if self.study.level == "gene" and "gene" not in table and not self.index.is_symbolic:
            symbols = np.asarray(self.index.symbols(np.arange(len(self))[at]))
            if (symbols != table["id"]).any():
                table.insert(1, "gene", symbols)
        return table

    def effects(self, rows: ArrayLike, on: str = "cltdr") -> pd.DataFrame:
        """Return what the effects of these rows are likely to be, without the winner's curse.

        ``wrong_sign`` is the chance that a marker has no effect, or one of the other sign than its
        estimate. ``z_corrected`` and ``beta_corrected`` are the expected true values.
        """
        return explain.effects_frame(self._result, np.asarray(rows, dtype=np.intp), on)

    def replication_chance(
        self, rows: ArrayLike, ratio: float = 1.0, p: float = 0.05, on: str = "cltdr"
    ) -> Floats:
        """Return each row's chance of the same sign and a two-sided p below ``p`` in a new study.

        ``ratio`` is the new study's sample size over this one's.
        """
        places = self._markers.place_of_row[np.asarray(rows, dtype=np.intp)]
        return explain.effect_posterior(self._result, places, on).replication_chance(ratio, p)

    def eds_frame(self) -> pd.DataFrame:
        """Return a row per EDS tried: whether it is used, its verdict, weights and overlap."""
        return self._eds_frame.copy()

    @cached_property
    def _eds_frame(self) -> pd.DataFrame:
        return diagnostics.eds_frame(self._result)

    @property
    def asks(self) -> tuple[str, ...]:
        """The EDSs that are held back until the user says that their samples are independent."""
        return diagnostics.asking(self._result)

    def eds_block_terms(self, name: str) -> Floats:
        """Return each block's term in the two score tests of an EDS's ranks, as tests × blocks."""
        tests = self._tried(name).curve.tests
        return np.array([tests.overall.parts, tests.top.parts])

    def mapped(self, name: str) -> Mapped:
        """Return one EDS as carried to the study's markers."""
        return self._tried(name).curve.tests.ranked.mapped

    def curve(self, name: str) -> pd.DataFrame:
        """Return one EDS's cumulative contribution and what it implies, a row per bin of rank."""
        return diagnostics.curve_frame(self._result, self._tried(name))

    def paper_curve(self, name: str, *, kappa: float | None, psi: float | None) -> Floats:
        """Return the ``smooth`` column that `curve` would have with this κ* and Ψ."""
        return replace(self._tried(name).curve, smoother="paper", options=(kappa, psi)).smooth

    def levels(self, name: str) -> pd.DataFrame:
        """Return a row per range or category of an EDS whose order is learned; else no rows."""
        return diagnostics.levels_frame(self._tried(name).curve)

    def permutation_test(self, name: str) -> PermutationTest:
        """Return one EDS's O curve, with 1,000 permutations of whole genes or blocks."""
        return self._tried(name).permutations.test

    def explain_steps(self, row: int) -> pd.DataFrame:
        """Return the steps from the share of effects to one marker's ℓTDR, and on to its clTDR.

        An EDS has a step for each ``part`` of an effect that it tells of: its likelihood, size or
        direction. "refitted model" is what the EDSs reveal of the study's effects as a whole.
        """
        return explain.steps(self._result, int(self._markers.place_of_row[row]))

    def explain(self, row: int) -> pd.Series:
        """Split one marker's logit clTDR by source: `explain_steps`, with one value per EDS."""
        steps = self.explain_steps(row)
        return steps.groupby("source", sort=False)["log_odds"].sum(min_count=1).rename_axis(None)

    def expected_true(self, rows: ArrayLike, on: str = "cltdr") -> tuple[float, float, float]:
        """Return the expected number of effects among these rows, and a 95% interval."""
        rows = np.asarray(rows, dtype=np.intp)
        whole = np.zeros(rows.size, np.intp), csr_array([[1.0]])
        total, low, high = self._intervals(on, rows, *whole)
        return float(total[0]), float(low[0]), float(high[0])

    def expected_by_group(
        self, segment: Ints, membership: csr_array, on: str = "cltdr"
    ) -> tuple[Floats, Floats, Floats]:
        """Return `expected_true` for many groups at once.

        ``segment`` has a number per row of the study, or −1, and ``membership`` marks the
        segments of each group.
        """
        rows = np.flatnonzero(segment >= 0)
        return self._intervals(on, rows, segment[rows], membership)

    def _intervals(self, on: str, *groups: Any) -> tuple[Floats, Floats, Floats]:
        unseen = self._result.ltdr.unseen if self.about == "association" else 0.0
        return count_intervals(self._result.posterior(on), unseen, *groups)

    def prior_at(self, scores: Mapping[str, Floats]) -> Floats:
        """Return the prior of units outside the study, from their score in each used EDS.

        NaN stands for a unit that an EDS does not cover.
        """
        posterior = self._result.cltdr
        if not isinstance(posterior, Cltdr):
            raise InputError(f"No EDS is informative for {self.study.name}, so it gives no priors.")
        return posterior.prior_at(dict(scores))

    def __repr__(self) -> str:
        lines = [
            f"Fit of {self.study.name!r}: {len(self):,} markers, about {self.m1:,.0f} with an "
            f"effect, λ = {self.inflation:.2f}"
        ]
        if self.eds:
            lines.append(diagnostics.summary(self._eds_frame))
        return "\n".join([*lines, *self.caveats, *self.notes])
