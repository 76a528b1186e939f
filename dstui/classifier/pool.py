"""A fitted pool: all that scoring new rows takes. The estimator and a run both hold one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dstui.arrays import Integers
from dstui.classifier.routing import learn_routing
from dstui.classifier.training_ranges import TrainingRanges
from dstui.decide.answers import Answers, Cutoff, Poll
from dstui.decide.decider import Decider
from dstui.decide.polling import poll_models
from dstui.decide.route.policy import ROUTE, Routing
from dstui.insight.insight import Insight
from dstui.learners.prepare import Inputs, Preparation
from dstui.miss_costs import MissCosts, class_costs
from dstui.selection.imported import read_imported
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema
from dstui.tables.table import Table

if TYPE_CHECKING:  # it imports scikit-learn, which a report has no need of
    from dstui.learners.model import Model


@dataclass(frozen=True, eq=False)
class FittedPool:
    insight: Insight
    preparation: Preparation
    models: list["Model"]
    cutoffs: Mapping[str, Cutoff] = field(default_factory=dict)
    """For the rules whose threshold the user has moved."""
    prices: Mapping[str, Any] = field(default_factory=dict)
    spend: float | None = None

    @property
    def decider(self) -> Decider:
        return self.insight.decider

    @property
    def schema(self) -> Schema:
        """What rows to score must have."""
        return self.insight.training.new_rows_schema

    @property
    def classes(self) -> Any:
        return self.insight.training.classes

    @cached_property
    def ranges(self) -> TrainingRanges:
        return TrainingRanges(self.insight.training.coded)

    @cached_property
    def routing(self) -> Routing:
        """The run's route or, if it has prices and none, one that is learned now."""
        if isinstance(known := self.decider.given(ROUTE), Routing):
            return known
        return learn_routing(self.insight, self.models, self.prices, self.spend)

    def under(self, miss_costs: MissCosts) -> "FittedPool":
        """The same models under other costs of mistakes."""
        costs = class_costs(miss_costs, self.classes.tolist(), self.insight.training.y)
        return FittedPool(
            self.insight.under(costs), self.preparation, self.models, {}, self.prices, self.spend
        )

    def poll(self, rows: Table, raw: Any = None, only_for: str | None = None) -> Poll:
        """`rows` conform to `schema`. Models that take raw columns get `raw`, or else the rows'.

        A poll that is `only_for` one rule asks only the models that it needs.
        """
        training = self.insight.training
        raw = rows.X[list(training.coded.schema.names)] if raw is None else raw
        given = read_imported(training.imported, rows.X, training.labels, rows.lines)
        inputs = Inputs(self.inputs_of(rows), self.preparation, raw)
        needed = self.decider.needs(only_for) if only_for else None
        return poll_models(self.models, inputs, self.decider, given, needed)

    def inputs_of(self, rows: Table) -> Coded:
        """The rows without the answers of imported models."""
        training = self.insight.training
        if not training.imported:
            return rows.coded
        return rows.coded.columns(range(len(training.coded.schema.names)))

    def decide(self, poll: Poll, rule: str, threshold: float | None = None) -> Answers:
        """`rule` names a policy or a model. A `threshold` marks the rows for a person."""
        answers = self.decider.decide(poll, rule)
        stakes, cutoff = self.decider.history.stakes, self.cutoffs.get(rule)
        return answers.settled(stakes, threshold, cutoff)

    def places(self, poll: Poll, rows: Table) -> tuple[Integers, Any]:
        """Each row's broad region, and the segments that it falls in."""
        insight = self.insight
        return insight.broad.locate(poll.answers), insight.segments_of(self.inputs_of(rows))

    def located(self, answers: Answers, poll: Poll, rows: Table) -> Answers:
        regions, segments = self.places(poll, rows)
        return replace(answers, regions=regions, segments=segments)

    def supporting_rows(self, poll: Poll, rule: str) -> Integers:
        """The rows of the history behind the decision, for a poll of one row."""
        return self.decider.policy(rule).supporting_rows(self.decider.history, poll)
