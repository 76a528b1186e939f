"""A fitted pool: all that scoring new rows takes. The estimator and a run both hold one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dstui.arguments import one_of
from dstui.arrays import Integers
from dstui.classifier.usual import Usual
from dstui.insight.insight import Insight
from dstui.learners.prepare import Inputs, Preparation
from dstui.miss_costs import MissCosts, class_costs
from dstui.selection.imported import read_imported
from dstui.selection.polling import deciders, poll_models
from dstui.selection.rules import Decision, Poll, Rules
from dstui.settings import RULES
from dstui.tables.coding import Coded, Schema
from dstui.tables.table import Table

if TYPE_CHECKING:  # it imports scikit-learn, which a report has no need of
    from dstui.learners.model import Model


@dataclass(frozen=True, eq=False)
class FittedPool:
    insight: Insight
    preparation: Preparation
    models: list["Model"]

    @property
    def rules(self) -> Rules:
        return self.insight.rules

    @property
    def schema(self) -> Schema:
        """What rows to score must have."""
        return self.insight.training.new_rows_schema

    @property
    def classes(self) -> Any:
        return self.insight.training.classes

    @cached_property
    def usual(self) -> Usual:
        return Usual(self.insight.training.coded)

    def under(self, miss_costs: MissCosts) -> "FittedPool":
        """The same models under other costs of mistakes."""
        costs = class_costs(miss_costs, self.classes.tolist(), self.insight.training.y)
        return replace(self, insight=replace(self.insight, rules=self.rules.under(costs)))

    def poll(self, rows: Table, raw: Any = None) -> Poll:
        """`rows` conform to `schema`. Models that take raw columns get `raw`, or else the rows'."""
        training = self.insight.training
        raw = rows.X[list(training.coded.schema.names)] if raw is None else raw
        given = read_imported(training.imported, rows.X, training.labels, rows.lines)
        inputs = Inputs(self.inputs_of(rows), self.preparation, raw)
        return poll_models(self.models, inputs, self.rules, given)

    def inputs_of(self, rows: Table) -> Coded:
        """The rows without the answers of imported models."""
        training = self.insight.training
        if not training.imported:
            return rows.coded
        return rows.coded.columns(range(len(training.coded.schema.names)))

    def decide(self, poll: Poll, rule: str) -> Decision:
        """`rule` is one of the four, or a model's name."""
        return self.rules.decide(poll, one_of("rule", rule, [*RULES, *self.rules.history.names]))

    def explain(self, poll: Poll, rule: str, decision: Decision) -> pd.DataFrame:
        support, exact = self.rules.support(poll, rule)
        columns = {
            "prediction": self.classes[decision.classes],
            "confidence": self.rules.confidence(poll, rule, decision),
            "support": support,
            "models": deciders(decision.weights, self.rules.history.names),
            "match": np.where(exact, "exact", "nearest"),
        }
        return pd.DataFrame(columns)

    def locate(self, poll: Poll, rows: Table) -> pd.DataFrame:
        """Each row's broad region, and the segments that it falls in, by number."""
        segments = pd.Series(self.insight.segments_of(self.inputs_of(rows)), dtype=object)
        regions = self.insight.broad.locate(poll.answers)
        return pd.DataFrame({"broad_region": regions, "segments": segments})

    def supporting_rows(self, poll: Poll, rule: str) -> Integers:
        """The rows of the history behind the decision, for a poll of one row."""
        return self.rules.supporting_rows(poll, rule)
