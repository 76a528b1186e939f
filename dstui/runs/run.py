"""The record of one build."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dstui.classifier.pool import FittedPool
from dstui.compare.results import Comparison
from dstui.errors import DstuiError
from dstui.insight.insight import Insight
from dstui.insight.segments import Segment
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.runs.asking import check_condition
from dstui.runs.dataset import Dataset
from dstui.runs.models import ModelCache
from dstui.runs.store import Stored, read_run, write_run
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.history import History
from dstui.selection.regions import Regions
from dstui.selection.rules import Rules

if TYPE_CHECKING:
    from dstui.classifier.estimator import DynamicSelectionClassifier

_COUNTS_ROWS = (
    "This run is from an older dstui, whose confidence in a prediction counts the rows of a group "
    "as independent. It predicts as it did; build it again for a confidence that counts groups."
)


@dataclass(eq=False)
class Run:
    """A build's table, settings and results, as `build_run` and `open_run` return them.

    Attributes
    ----------
    classifier : DynamicSelectionClassifier
        The fitted classifier. A reopened run loads or refits its models on first use.
    warnings : list of str
        All that went wrong or needs care, from reading the table on.
    """

    dataset: Dataset
    plan: Plan
    rules: Rules
    ranking: Ranking
    models: ModelCache | None = None
    """None while the build goes on and the history is partial."""
    comparison: Comparison | None = None
    threshold: float | None = None
    """The confidence under which a row goes to a person."""
    subset_effect: SubsetEffect | None = None
    build_warnings: list[str] = field(default_factory=list)
    reused: int = 0

    def __repr__(self) -> str:
        rows, models = len(self.dataset.lines), len(self.history.names)
        return f"<Run of {self.dataset.name}: {rows:,} rows, {models} models>"

    @property
    def history(self) -> History:
        return self.rules.history

    @property
    def knowledge(self) -> Knowledge | None:
        return self.plan.expert

    @property
    def warnings(self) -> list[str]:
        found = [*self.dataset.warnings, *self.build_warnings, *self.ranking.warnings]
        if self.rules.edition == 1 and self.history.groups is not None:
            found.append(_COUNTS_ROWS)
        return found + (self.models.notes if self.models else [])

    @cached_property
    def insight(self) -> Insight:
        return Insight(self.dataset.training, self.rules, self.plan.build.seed)

    @cached_property
    def pool(self) -> FittedPool:
        fitted = self.finished().load(self.dataset, self.plan)
        return FittedPool(self.insight, fitted.preparation, fitted.models)

    @cached_property
    def classifier(self) -> DynamicSelectionClassifier:
        from dstui.classifier.estimator import wrap_pool  # scikit-learn is slow to import

        learners = self.finished().load(self.dataset, self.plan).learners
        return wrap_pool(self.pool, learners, self.plan.build)

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        return self.insight.regions(view, granularity)

    def ask(self, condition: str) -> Segment:
        """The segment of a typed condition."""
        return self.insight.segment_where(check_condition(self.dataset, condition))

    def rerank(self, plan: Plan, ranking: Ranking) -> None:
        """Take a newer ranking of the same table, with the settings that it came from."""
        self.ranking = ranking
        self.plan = replace(
            self.plan,
            rank=ranking.settings,
            expert=plan.expert,
            knowledge=plan.knowledge,
            costs=plan.costs,
        )

    def threshold_for(self, rule: str | None) -> float | None:
        """The threshold was chosen for the confidence of the run's own rule."""
        return self.threshold if rule in (None, self.plan.build.rule) else None

    def finished(self) -> ModelCache:
        if self.models is None:
            raise DstuiError("The history is not finished. Wait for the build to end.")
        return self.models

    def save(self, path: str | Path) -> None:
        """Write the run as one file.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.dstui``. If writing fails, an earlier file is left as it was.
        """
        self.finished()
        write_run(Stored(*(getattr(self, name) for name in Stored._fields)), path)


def open_run(path: str | Path, *, trust: bool = False) -> Run:
    """Open a saved run.

    Parameters
    ----------
    path : str or Path
        A file that ``Run.save``, ``dstui build -o`` or the app wrote, with any release of dstui.
    trust : bool, default=False
        Whether the run may import learners from outside the catalogue. Without it, nothing that
        the file names is imported or run.

    Returns
    -------
    Run
        It has ``classifier``, ``warnings`` and ``save(path)``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from dstui import build_run, open_run
    >>> path = pathlib.Path(tempfile.mkdtemp(), "iris.dstui")
    >>> build_run("iris", learners="quick", n_repeats=1).save(path)
    >>> open_run(path)
    <Run of iris: 150 rows, 4 models>
    """
    return Run(**read_run(path, trust=trust)._asdict())
