"""The record of one build."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dstui.compare.results import Comparison
from dstui.errors import DstuiError
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.runs.models import ModelCache
from dstui.selection.describe import Description
from dstui.selection.estimator import DynamicSelectionClassifier
from dstui.selection.history import History
from dstui.selection.regions import FEW_ROWS, Regions, find_regions
from dstui.selection.rules import Rules


@dataclass(frozen=True)
class SubsetEffect:
    """The held-out majority vote on all columns and on a subset, with the change's interval."""

    columns: list[str]
    before: float
    after: float
    interval: list[float]


@dataclass(eq=False)
class Run:
    """A build's table, settings and results. `classifier` and `save` are public.

    `models` is None while the build goes on and the history is partial. Under `threshold`, the
    confidence that the user chose from the comparison, a row goes to a person.
    """

    dataset: Dataset
    plan: Plan
    history: History
    ranking: Ranking
    models: ModelCache | None = None
    knowledge: Knowledge | None = None
    comparison: Comparison | None = None
    threshold: float | None = None
    subset_effect: SubsetEffect | None = None
    build_warnings: list[str] = field(default_factory=list)
    reused: int = 0
    _views: dict[tuple[str, str], Regions] = field(default_factory=dict)

    def __repr__(self) -> str:
        rows, models = self.history.performance.shape
        return f"<Run of {self.dataset.name}: {rows:,} rows, {models} models>"

    @property
    def warnings(self) -> list[str]:
        refits = self.models.notes if self.models else []
        return [*self.dataset.warnings, *self.build_warnings, *self.ranking.warnings, *refits]

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.history, self.plan.build.regions)

    @cached_property
    def classifier(self) -> DynamicSelectionClassifier:
        """The fitted classifier. A reopened run loads or refits its models on first use."""
        settings, training = self.plan.build, self.dataset.training
        learners, models = self.finished().load(training, self.plan)
        classifier = DynamicSelectionClassifier(
            learners,
            rule=settings.rule,
            regions=settings.regions,
            n_folds=settings.folds,
            n_repeats=self.history.n_repeats,
            sam_member=settings.sam_member,
            random_state=settings.seed,
        )
        classifier.feature_names_in_ = training.raw.columns.to_numpy(dtype=object)
        classifier.n_features_in_ = len(classifier.feature_names_in_)
        return classifier._adopt(training, self.rules, models)

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        key = view, (view == "paper" and granularity) or self.plan.build.regions
        if key not in self._views:
            own = key[1] == self.rules.granularity
            self._views[key] = find_regions(
                self.rules if own else Rules(self.history, key[1]), view
            )
        return self._views[key]

    def describe(self, regions: Regions, region: int) -> Description | None:
        """A short rule for the region, or None if it has too few rows for one to mean much."""
        if regions.sizes[region] < FEW_ROWS:
            return None
        return self.dataset.describer.describe(regions.of_row == region)

    def threshold_for(self, rule: str | None) -> float | None:
        """The threshold was chosen for the confidence of the run's own rule."""
        return self.threshold if rule in (None, self.plan.build.rule) else None

    def finished(self) -> ModelCache:
        if self.models is None:
            raise DstuiError("The history is not finished. Wait for the build to end.")
        return self.models

    def save(self, path: str | Path) -> None:
        """Write one .dstui file. If that fails, an earlier file at the path is left as it was."""
        from dstui.runs.store import save_run  # store makes Runs, so it imports this module

        save_run(self, path)
