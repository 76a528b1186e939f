"""The record of one build."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dstui.classifier.pool import FittedPool
from dstui.classifier.routing import learn_routing
from dstui.compare.quick import quick_trials
from dstui.compare.results import Comparison
from dstui.compare.shipping import against_baseline
from dstui.compare.summary import summarise
from dstui.decide.answers import Cutoff
from dstui.decide.crossfit import TooFewRows
from dstui.decide.decider import Decider
from dstui.decide.route.policy import ROUTE, Routing
from dstui.errors import DstuiError
from dstui.files import made_from
from dstui.insight.baseline import Challenge
from dstui.insight.by_group import GroupFigures, figures_on, values_of
from dstui.insight.insight import Insight
from dstui.insight.segments import Segment
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.runs.asking import check_by, check_condition, coded_column
from dstui.runs.dataset import Dataset
from dstui.runs.models import ModelCache
from dstui.runs.saving import Stored, read_run, write_run
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.history import History
from dstui.selection.regions import Regions

if TYPE_CHECKING:
    from dstui.classifier.estimator import DynamicSelectionClassifier


@dataclass(frozen=True, eq=False)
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
    insight: Insight
    ranking: Ranking
    models: ModelCache | None = None
    """None while the build goes on and the history is partial."""
    comparison: Comparison | None = None
    threshold: float | None = None
    """The confidence under which a row goes to a person."""
    cutoff: Cutoff | None = None
    asked: tuple[str, ...] = ()
    """Conditions that the user has asked about."""
    challenges: tuple[Challenge, ...] = ()
    """Against the baseline. They come with the comparison."""
    subset_effect: SubsetEffect | None = None
    build_warnings: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    """Warnings that may hold a row or a path, and so go into no file."""
    reused: int = 0
    sources: tuple[str, ...] = ()
    """The files that it was read from."""

    def __repr__(self) -> str:
        rows, models = len(self.dataset.lines), len(self.history.names)
        return f"<Run of {self.dataset.name}: {rows:,} rows, {models} models>"

    @property
    def history(self) -> History:
        return self.insight.history

    @property
    def decider(self) -> Decider:
        return self.insight.decider

    @property
    def warnings(self) -> list[str]:
        return [*self.lasting_warnings, *self.details, *(self.models.notes if self.models else [])]

    @property
    def lasting_warnings(self) -> list[str]:
        return [*self.dataset.warnings, *self.build_warnings, *self.ranking.warnings]

    @cached_property
    def asked_segments(self) -> list[Segment]:
        return [self.ask(condition) for condition in self.asked]

    @cached_property
    def pool(self) -> FittedPool:
        fitted = self.finished().load(self.dataset, self.plan)
        cutoffs = {self.plan.build.rule: self.cutoff} if self.cutoff else {}
        return FittedPool(
            self.insight,
            fitted.preparation,
            fitted.models,
            cutoffs,
            self.plan.rank.costs,
            self._spend,
        )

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

    def asking(self, *conditions: str) -> Run:
        """With these conditions before those that were asked earlier."""
        texts = [self.insight.text_of(self.ask(condition)) for condition in conditions]
        return replace(self, asked=tuple(dict.fromkeys([*texts, *self.asked])))

    def reranked(self, plan: Plan, ranking: Ranking) -> Run:
        """With a newer ranking of the same table, and the settings that it came from."""
        ranked = replace(
            self.plan,
            rank=plan.rank,
            expert=plan.expert,
            knowledge=plan.knowledge,
            costs=plan.costs,
        )
        return replace(self, ranking=ranking, plan=ranked)

    def compared(self, monitor: Monitor | None = None) -> Run:
        """With a comparison, by default the quick one, and the challenges to any baseline."""
        build, comparison = self.plan.build, self.comparison
        if comparison and (self.challenges or self.insight.baseline is None):
            return self
        trials = comparison.trials if comparison and comparison.quick else None
        with suppress(TooFewRows):
            trials = trials or quick_trials(self.decider, self.dataset.training, build.seed)
            comparison = comparison or summarise(
                trials, self.history.stakes.costs, build.rule, monitor
            )
        challenged = replace(self, challenges=against_baseline(self.insight, trials))
        return replace(challenged, comparison=self._naming(comparison))

    @property
    def routing(self) -> Routing | None:
        known = self.decider.given(ROUTE)
        return known if isinstance(known, Routing) else None

    @property
    def rule(self) -> str:
        """Who answers new rows, unless another is named."""
        return ROUTE if self.routing else self.plan.build.rule

    def routed(self, monitor: Monitor | None = None) -> Run:
        """With a route for the plan's prices and spend."""
        models = self.finished().load(self.dataset, self.plan).models
        routing = learn_routing(self.insight, models, self.plan.rank.costs, self._spend, monitor)
        return replace(self, insight=self.insight.with_policy(ROUTE, routing)).spending(self._spend)

    def spending(self, spend: float | None) -> Run:
        """With another route of the same frontier, or by default the advised one."""
        if self.routing is None:
            raise DstuiError(
                "This run has no route, so there is no spend to choose. Make one with dstui route."
            )
        self.routing.routes.chosen(spend)  # too low a spend is refused here
        build = replace(self.plan.build, spend="auto" if spend is None else spend)
        insight = self.insight.with_policy(ROUTE, replace(self.routing, spend=spend))
        return replace(self, insight=insight, plan=replace(self.plan, build=build))

    @property
    def _spend(self) -> float | None:
        spend = self.plan.build.spend
        return None if spend == "auto" else spend

    @property
    def advised(self) -> str:
        """Without prices: a rule if combining clearly pays, and else the one model."""
        rule = self.comparison.clear_leader if self.comparison else None
        doubted = any(one.name == rule and one.sign <= 0 for one in self.challenges)
        return rule if rule and not doubted else self.history.names[self.insight.best]

    @property
    def by_choices(self) -> list[str]:
        """The columns that figures can be given by."""
        dataset = self.dataset
        kept = [*dataset.training.coded.schema.names, *dataset.by_cells, *dataset.identifiers]
        return list(dict.fromkeys(kept))

    def grouped_by(self, *columns: str) -> Run:
        """With figures by these columns too."""
        named = [check_by(self.dataset, self.by_choices, column) for column in columns]
        by = tuple(dict.fromkeys([*self.by, *named]))
        return replace(self, plan=replace(self.plan, build=replace(self.plan.build, by=by)))

    @property
    def by(self) -> list[str]:
        return [check_by(self.dataset, self.by_choices, column) for column in self.plan.build.by]

    def figures_by(self, column: str) -> list[GroupFigures]:
        table, position = coded_column(self.dataset, column)
        values = values_of(table.rows(self.history.table_rows), position)
        return [figures_on(self.history, *value, self.insight.baseline) for value in values]

    def with_comparison(self, comparison: Comparison | None, kept: float) -> Run:
        """The threshold for referral follows, so that about this share of the rows is `kept`."""
        referral = comparison and comparison.referral_keeping(kept)
        threshold = comparison.threshold_of(referral) if comparison and referral else None
        return replace(self, comparison=self._naming(comparison), threshold=threshold)

    def _naming(self, comparison: Comparison | None) -> Comparison | None:
        return comparison and replace(comparison, one_model=self.history.names[self.insight.best])

    @property
    def kept(self) -> float:
        """The share of the rows that go to no person."""
        return self.comparison.referral_at(self.threshold).kept if self.comparison else 1.0

    def threshold_for(self, rule: str | None) -> float | None:
        """The threshold was chosen for the confidence of the run's own rule."""
        return self.threshold if (rule or self.rule) == self.plan.build.rule else None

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
        whole = self.compared()
        with made_from(*self.sources):
            write_run(Stored(*(getattr(whole, name) for name in Stored._fields)), path)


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
    return Run(
        **read_run(path, trust=trust)._asdict(), sources=(os.path.abspath(Path(path).expanduser()),)
    )
