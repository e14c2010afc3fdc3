"""Each validation's choices and files, declared once for the command line and the explorer."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, ClassVar

import param

from mind_panel import io
from mind_panel.model import InputError, Progress, Source
from mind_panel.settings import Settings
lazy from mind_panel.analysis.selection import Selection
lazy from mind_panel.simulate import Design, Simulation
lazy from mind_panel.validate.concordance import concordance
lazy from mind_panel.validate.cross_validation import cross_validate, validate_by_simulation
lazy from mind_panel.validate.enrichment import enrich
lazy from mind_panel.validate.follow_up import follow_up
lazy from mind_panel.validate.gene_ranking import rank_genes
lazy from mind_panel.validate.group_sums import sum_groups
lazy from mind_panel.validate.heterogeneity import heterogeneity
lazy from mind_panel.validate.replication import replicate
lazy from mind_panel.validate.result import ValidationResult
lazy from mind_panel.validate.weights import weights


@dataclass(frozen=True)
class FurtherInput:
    """The further input that a validation takes."""

    flag: str
    doc: str
    read: Callable[[Source], Any]
    required: bool = True
    several: bool = False
    example: Callable[[Simulation], list[Any]] | None = None
    """What stands in for it in a simulated study."""
    public: str = ""
    """The kind of entry in the public catalogue that can serve as it."""


class EdsName(param.String):
    """A choice that names one of the analysis's EDSs."""


class EdsNames(param.List):
    """A choice that names several."""


@dataclass(frozen=True)
class Subject:
    """What is validated. The analysis is read, or fitted, only if it is called for."""

    selection: Callable[[], Selection]
    inputs: Callable[[], dict[str, Any]]
    """The keywords of ``fit`` other than the study and the settings."""
    settings: Settings
    files: Sequence[Any]
    progress: Progress
    executor: Executor | None = None

    @property
    def file(self) -> Any:
        """The one file, or None."""
        return self.files[0] if self.files else None

    @property
    def common(self) -> Settings:
        """The settings that name no EDS."""
        return self.settings.without_eds(self.settings.eds)


def _study(source: Source) -> Any:
    return io.reread("study", source)


def _later(source: Source) -> Any:
    return io.check(source, **source.options)


def _list(source: Source) -> Any:
    return io.read_eds(source, **{**source.options, "rank_by": ""})


def _cohorts(simulation: Simulation) -> list[Any]:
    return [simulation.cohort(number, size=0.125) for number in range(2, 10)]


def _length() -> param.Integer:
    doc = "The list length for the summary and the plot by rank. By default it suits the study."
    return param.Integer(None, bounds=(1, None), label="List length", doc=doc)


def _threshold() -> param.Number:
    doc = "A marker replicates if its later p is below this, with the same direction of effect."
    return param.Number(
        0.01,
        bounds=(0, 1),
        softbounds=(0, 0.1),
        step=0.001,
        inclusive_bounds=(False, False),
        label="Replication p",
        doc=doc,
    )


class Validation(param.Parameterized):
    """One validation. Its docstring is its question, and its parameters are its choices."""

    title: ClassVar[str]
    files: ClassVar[FurtherInput | None] = None
    on_list: ClassVar[bool] = False
    """Whether α and the other choices of a list can change the answer."""
    parallel: ClassVar[bool] = False

    @classmethod
    def summary(cls) -> str:
        """Return the question in words."""
        return str(cls.__doc__).splitlines()[0]

    @classmethod
    def declared(cls) -> dict[str, param.Parameter]:
        """Return the choices by name."""
        return {key: cls.param[key] for key in cls.param if key != "name"}

    @property
    def choices(self) -> dict[str, Any]:
        """The values of the choices."""
        return {key: getattr(self, key) for key in self.declared()}

    def choose(self, key: str, value: Any) -> None:
        """Set a choice, and refuse a number that is out of bounds in plain words."""
        declared = self.param[key]
        try:
            setattr(self, key, value)
        except ValueError:
            low, high = declared.bounds
            span = f"from {low} to {high:,}" if high else f"of {low} or more"
            raise InputError(
                f"{declared.label} cannot be {value!r}: give a number {span}."
            ) from None

    def run(self, subject: Subject) -> ValidationResult:
        """Answer the question."""
        raise NotImplementedError


class Replicate(Validation):
    """Do the top markers or loci hold up in an independent study, ranked by p and by clTDR?"""

    title, on_list = "Replication", True
    files = FurtherInput(
        "replication",
        "an independent study, or a list of later hits",
        _later,
        example=lambda simulation: [simulation.replication],
    )
    n, threshold = _length(), _threshold()

    def run(self, subject: Subject) -> ValidationResult:
        return replicate(subject.selection().fit, subject.file, **self.choices)


class CrossValidate(Validation):
    """Do markers picked from most of the cohorts replicate in the rest?"""

    title, parallel = "Cross-validation", True
    files = FurtherInput("cohorts", "a file per cohort", _study, several=True, example=_cohorts)
    n, threshold = _length(), _threshold()
    splits = param.Integer(50, bounds=(1, 1_000), label="Splits", doc="The most splits to try.")

    def run(self, subject: Subject) -> ValidationResult:
        return cross_validate(
            subject.files,
            **subject.inputs(),
            **self.choices,
            settings=subject.settings,
            executor=subject.executor,
            progress=subject.progress,
        )


class Simulate(Validation):
    """With these settings, does clTDR find more true effects than p in simulated studies?"""

    title, parallel = "Simulation", True
    kind: param.Selector = param.Selector(
        objects=["genome", "independent", "expression", "paper"],
        label="Design",
        doc="A genome with LD, independent markers, an expression study, or the paper's design.",
    )
    n = _length()
    replicates = param.Integer(
        20, bounds=(1, 1_000), label="Studies", doc="How many studies to simulate."
    )

    def run(self, subject: Subject) -> ValidationResult:
        return validate_by_simulation(
            Design(kind=self.kind, seed=subject.settings.seed),
            n=self.n,
            replicates=self.replicates,
            settings=subject.common,
            executor=subject.executor,
            progress=subject.progress,
        )


class Heterogeneity(Validation):
    """Do the cohorts agree on the top markers? I² is 0 where they differ by chance alone."""

    title = "Heterogeneity"
    files = FurtherInput(
        "cohorts",
        "a file per cohort, unless the study has a column of I²",
        _study,
        required=False,
        several=True,
        example=_cohorts,
    )
    column = param.String("", label="Column", doc="The study's I², where it is not recognised.")

    def run(self, subject: Subject) -> ValidationResult:
        return heterogeneity(
            subject.selection().fit, subject.files or None, column=self.column or None
        )


class Enrich(Validation):
    """Which gene sets hold more selected genes than gene length and LD explain?"""

    title, on_list = "Gene sets", True
    files = FurtherInput(
        "sets",
        "a GMT file of gene sets, or a public collection",
        io.read_sets,
        example=lambda drawn: [drawn.gene_sets()],
        public="gene sets",
    )
    without = EdsNames(
        label="Leave out EDSs", doc="EDSs that draw on the same knowledge as the sets, by name."
    )

    def run(self, subject: Subject) -> ValidationResult:
        return enrich(subject.selection(), subject.file, **self.choices)


class Groups(Validation):
    """How many markers of a gene, a locus or a pathway have an effect?"""

    title, on_list = "Summed clTDR", True
    files = FurtherInput(
        "sets", "a GMT file, to sum over pathways", io.read_sets, required=False, public="gene sets"
    )
    by = param.String(
        "genes", label="Groups", doc="Genes, loci, or names such as APOE and 6:25-35Mb."
    )

    def run(self, subject: Subject) -> ValidationResult:
        return sum_groups(subject.selection(), self.by, sets=subject.file)


class FollowUp(Validation):
    """Which markers should a budget buy, how many will be real, and how many will replicate?"""

    title, on_list = "Follow-up", True
    files = FurtherInput("known", "known hits, whose loci are left out", _list, required=False)
    n = param.Integer(
        1_000,
        bounds=(1, None),
        label="Budget",
        doc="How many markers, or loci if that is the unit.",
    )
    per_locus = param.Integer(
        None, bounds=(1, None), label="Most per locus", doc="The most markers from one locus."
    )
    include = param.String("", label="Must be in", doc="Ids, genes or regions to include.")
    skip = param.String("", label="Leave out", doc="Ids, genes or regions to leave out.")
    sample_size = param.Integer(
        None, bounds=(1, None), label="New study's N", doc="For a study that has a column of N."
    )
    sample_ratio = param.Number(
        None,
        bounds=(0, None),
        label="Or its relative size",
        doc="The new study's sample size over this one's. By default they are equal.",
    )
    threshold = _threshold()
    indels = param.Boolean(True, label="Indels", doc="Allow insertions and deletions.")
    palindromes = param.Boolean(True, label="Palindromes", doc="Allow A/T and C/G SNPs.")

    def run(self, subject: Subject) -> ValidationResult:
        choices = self.choices
        choices["exclude"] = choices.pop("skip")
        return follow_up(subject.selection().fit, known=subject.file or (), **choices)


class RankGenes(Validation):
    """How likely is each gene to matter, by the existing data alone?"""

    title = "Rank genes"
    as_study = EdsName(
        None,
        label="EDS as the study",
        doc="An EDS of p-values to learn from, by name. By default the study's priors are applied.",
    )

    def run(self, subject: Subject) -> ValidationResult:
        if self.as_study is None:
            return rank_genes(subject.selection().fit)
        inputs = subject.inputs()
        return rank_genes(
            inputs["eds"],
            study=self.as_study,
            genes=inputs.get("genes"),
            settings=subject.settings.without_eds([self.as_study]),
        )


class Concordance(Validation):
    """How many effects does the study share with others, shared samples aside?"""

    title = "Concordance"
    files = FurtherInput(
        "others",
        "a file per other study",
        _study,
        several=True,
        example=lambda simulation: [simulation.replication],
    )

    def run(self, subject: Subject) -> ValidationResult:
        fit = subject.selection().fit
        return concordance([fit, *subject.files], genes=fit.genes, progress=subject.progress)


class Weights(Validation):
    """Priors for rare-variant tests, and p-value weights with a mean of 1, for other tools."""

    title = "Weights"
    per: param.Selector = param.Selector(
        objects=["marker", "gene"], label="Per", doc="What each row is."
    )

    def run(self, subject: Subject) -> ValidationResult:
        return weights(subject.selection().fit, self.per)


VALIDATIONS: dict[str, type[Validation]] = {
    "replicate": Replicate,
    "cross-validate": CrossValidate,
    "simulate": Simulate,
    "heterogeneity": Heterogeneity,
    "enrich": Enrich,
    "groups": Groups,
    "follow-up": FollowUp,
    "rank-genes": RankGenes,
    "concordance": Concordance,
    "weights": Weights,
}
