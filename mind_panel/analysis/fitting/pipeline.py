"""The order of the stages, and the reuse of each one whose arguments did not change."""

import difflib
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

from mind_panel.analysis.fitting import ld, verdicts
from mind_panel.analysis.fitting.cltdr import fit_cltdr
from mind_panel.analysis.fitting.curves import Curve
from mind_panel.analysis.fitting.eds_tests import run_tests
from mind_panel.analysis.fitting.inputs import Inputs
from mind_panel.analysis.fitting.ltdr import Ltdr, fit_ltdr
from mind_panel.analysis.fitting.null_scale import scale
from mind_panel.analysis.fitting.partition import partition
from mind_panel.analysis.fitting.permutations import Permutations
from mind_panel.analysis.fitting.pieces import Responses, cut_pieces, gene_segments
from mind_panel.analysis.fitting.posterior import Posterior
from mind_panel.analysis.fitting.public import Completed, complete
from mind_panel.analysis.fitting.ranks import rank
from mind_panel.analysis.fitting.top_hits import refuse_top_hits
from mind_panel.analysis.fitting.verdicts import Verdict
from mind_panel.analysis.fitting.weights import FaintVotes, faint_votes
from mind_panel.genome.index import KEY_COLUMNS, StudyIndex
from mind_panel.genome.mapping import Mapped, map_eds
from mind_panel.model import EDS, InputError, Progress, Study
from mind_panel.settings import EdsSettings, Settings
from mind_panel.settings.smoothers import SMOOTHERS

Kept = dict[Hashable, tuple[tuple[Any, ...], Any]]

PUBLISHED_THRESHOLDS = (2.0, 2.5, 3.0)
"""The paper leaves D open. These are used where its recipe is asked for and none are given."""


class Stages:
    """Runs stages. A stage is a pure function, so equal arguments give the earlier value."""

    def __init__(self, earlier: Kept, progress: Progress | None) -> None:
        self.earlier, self.progress = earlier, progress
        self.kept: Kept = {}
        self.families: dict[str, str] = {}
        """Each EDS's family, by its name."""
        self._told = ""

    def __call__[T](
        self, step: str, function: Callable[..., T], *arguments: Any, of: str = "", **told: Any
    ) -> T:
        """Return ``function(*arguments, **told)``, where ``told`` has no bearing on the value."""
        slot = function, of
        found = self.kept.get(slot) or self.earlier.get(slot)
        if found is None or found[0] != arguments:
            self._tell(step, of)
            found = arguments, function(*arguments, **told)
        self.kept[slot] = found
        return found[1]

    def _tell(self, step: str, of: str) -> None:
        """Report a step. All the steps of a family's members are reported as one."""
        if self.progress and step:
            family = self.families.get(of)
            text = f"Testing {family}" if family else f"{step} {of}".strip()
            if text != self._told:
                self.progress(text)
            self._told = text


@dataclass(frozen=True, eq=False)
class Tried:
    """One EDS, with what became of it."""

    eds: EDS
    choices: EdsSettings
    samples: str
    """Whether it shares samples with the study, as far as is known."""
    curve: Curve
    permutations: Permutations
    mark: float = 0.0
    """The z that it needed."""
    verdict: Verdict = verdicts.UNJUDGED


@dataclass(frozen=True, eq=False)
class Result:
    """Every stage of one analysis."""

    inputs: Completed
    ltdr: Ltdr
    tried: dict[str, Tried]
    """By EDS name, in the order given."""
    used: tuple[str, ...]
    """In order of name, so that the order given cannot matter."""
    cltdr: Posterior
    joint: dict[str, ld.Joint]
    """ℓTDR and clTDR given the neighbours' statistics too; empty unless dependence is modelled."""
    kept: Kept

    def posterior(self, on: str, joint: bool = True) -> Posterior:
        """Return ℓTDR or clTDR; without LD unless ``joint``."""
        if on not in ("cltdr", "ltdr"):
            raise InputError(f"on cannot be {on!r}: give cltdr or ltdr.")
        if joint and self.joint:
            return self.joint[on]
        return self.cltdr if on == "cltdr" else self.ltdr


def run(given: Inputs, settings: Settings, earlier: Kept, progress: Progress | None) -> Result:
    """Run the pipeline, reusing the ``earlier`` stages where it can."""
    stage = Stages(earlier, progress)
    inputs = complete(given, settings.public, stage, progress)
    _check_names(inputs, settings)
    stage.families = {eds.name: eds.family for eds in inputs.eds}
    ltdr = _study_alone(stage, inputs, settings)
    tried = _judged([_try(stage, ltdr, eds, settings) for eds in inputs.eds], settings)

    in_order = [tried[name] for name in sorted(tried)]
    voting = tuple(
        one.curve
        for one in in_order
        if one.choices.use == "on"
        or (one.choices.use == "auto" and one.verdict.name in verdicts.VOTING)
    )
    faint = _faint(stage, ltdr, in_order) if settings.weighs_eds else None
    cltdr: Posterior = ltdr
    used: tuple[str, ...] = ()
    if voting or faint:
        cltdr = fitted = stage(
            "Combining the EDSs", fit_cltdr, ltdr, voting, faint, settings.weighs_eds
        )
        used = tuple(sorted(fitted.terms))
    joint = _with_ld(stage, inputs, settings, ltdr, cltdr)
    return Result(inputs, ltdr, tried, used, cltdr, joint, stage.kept)


def _study_alone(stage: Stages, inputs: Inputs, settings: Settings) -> Ltdr:
    study, safeguards, known = inputs.study, settings.recipe == "default", settings.model
    if known is None:
        stage("", refuse_top_hits, study)
    keyed = stage.earlier[StudyIndex, ""][1].study if stage.earlier else study
    index = stage("", StudyIndex, keyed if _same_markers(keyed, study) else study, inputs.genes)
    trusted = known is not None or not safeguards
    mhc = "include" if settings.mhc == "auto" and trusted else settings.mhc
    regions = inputs.blocks, inputs.exclude
    markers = stage("Cutting blocks", partition, study, index, *regions, mhc, safeguards)
    null = "theoretical" if settings.null == "auto" and trusted else settings.null
    scaled = stage("Setting the null", scale, markers, null, settings.intercept, inputs.ld_scores)
    doubts_null = null == "auto" and inputs.ld is None and not scaled.measured
    return stage("Fitting the study", fit_ltdr, scaled, known, safeguards, doubts_null)


def _map(index: StudyIndex, eds: EDS, window: float) -> Mapped:
    return map_eds(index, eds, window_kb=window)


def _try(stage: Stages, ltdr: Ltdr, eds: EDS, settings: Settings) -> Tried:
    """Run the stages of one EDS."""
    name, own, markers = eds.name, settings.of(eds.name, eds.family), ltdr.scaled.markers
    safeguards = settings.recipe == "default"
    mapped = stage("Matching", _map, markers.index, eds, own.window, of=name)

    segments = gene_segments(mapped)
    cut = "" if segments is None else f"genes within {own.window} kb"
    pieces = stage("", cut_pieces, markers, segments, of=cut)
    thresholds = settings.thresholds or (() if safeguards else PUBLISHED_THRESHOLDS)
    responses = stage("", Responses, ltdr, pieces, thresholds, of=cut)

    samples = verdicts.samples_of(eds, own.samples) if safeguards else "independent"
    ranked = stage("Ranking", rank, mapped, responses, samples, of=name)
    tests = stage("Testing", run_tests, ranked, safeguards, of=name)
    options = tuple(getattr(own, key) for key in SMOOTHERS[own.smoother].reads)
    coverage = settings.coverage == "theorem3" or (settings.coverage == "auto" and safeguards)
    doubted = samples == "unknown" and own.use != "on" and verdicts.like_a_sibling(ranked)
    curve = stage(
        "", Curve, tests, own.smoother, options, coverage, safeguards, not doubted, of=name
    )
    return Tried(eds, own, samples, curve, stage("", Permutations, tests, settings.seed, of=name))


def _judged(tried: list[Tried], settings: Settings) -> dict[str, Tried]:
    """Give each EDS its verdict. The pass mark allows for how many there are in its family."""
    safeguards, families = settings.recipe == "default", Counter(one.eds.family for one in tried)
    marks = {name: verdicts.pass_mark(size if safeguards else 1) for name, size in families.items()}
    return {
        one.eds.name: replace(
            one,
            mark=(mark := marks[one.eds.family]),
            verdict=verdicts.judge(one.curve.tests, mark, one.samples, safeguards),
        )
        for one in tried
    }


def _faint(stage: Stages, ltdr: Ltdr, tried: list[Tried]) -> FaintVotes | None:
    """Return the votes of the EDSs that missed the mark, if they help together."""
    missed = tuple(
        (one.curve.tests, one.samples)
        for one in tried
        if one.choices.use == "auto" and one.verdict.name in verdicts.MISSED
    )
    if not (group := stage("", verdicts.help_together, missed)):
        return None
    votes = stage("", faint_votes, ltdr, group)
    return votes if votes.terms else None


def _with_ld(
    stage: Stages, inputs: Inputs, settings: Settings, ltdr: Ltdr, cltdr: Posterior
) -> dict[str, ld.Joint]:
    if inputs.ld is None or not ld.models_dependence(inputs.study, inputs.ld, settings.dependence):
        return {}
    told: dict[str, Any] = {"progress": stage.progress}
    asked = settings.dependence, settings.ld_window, settings.model is not None
    linkage = stage("Matching LD", ld.link, ltdr.scaled, inputs.ld, *asked, **told)
    how = linkage, settings.ld_method, settings.seed
    alone = helped = stage("Allowing for LD", ld.joint, ltdr, *how, **told)
    if cltdr is not ltdr:
        helped = stage("Allowing for LD", ld.joint, cltdr, *how, of="with the EDSs", **told)
    return {"ltdr": alone, "cltdr": helped}


def _same_markers(first: Study, second: Study) -> bool:
    """Say whether two studies, such as two traits of one cohort, can share their joins."""
    if first is second:
        return True
    same_kind = (first.level, first.build) == (second.level, second.build)
    return same_kind and first.table.filter(KEY_COLUMNS).equals(second.table.filter(KEY_COLUMNS))


def names_in(inputs: Inputs) -> list[str]:
    """Return the names under which EDSs can have settings: their own and their families'."""
    families = (eds.family for eds in inputs.eds if eds.family)
    return list(dict.fromkeys([*(eds.name for eds in inputs.eds), *families]))


def _check_names(inputs: Inputs, settings: Settings) -> None:
    names = names_in(inputs)
    for name in settings.eds:
        if name not in names:
            raise no_such_eds(name, names)


def no_such_eds(name: object, names: list[str]) -> InputError:
    """Return the error for a name that is no EDS's."""
    near = difflib.get_close_matches(str(name), names, n=1)
    listed = ", ".join(names[:20]) + (" and more" if len(names) > 20 else "")
    cure = f"Did you mean {near[0]!r}?" if near else f"The EDSs are: {listed or 'none'}."
    return InputError(f"There is no EDS named {name!r}. {cure}")
