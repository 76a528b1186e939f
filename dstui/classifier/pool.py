"""A fitted pool: all that scoring new rows takes. The estimator and a run both hold one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.checks import one_of
from dstui.insight.insight import Insight
from dstui.learners.model import Model
from dstui.learners.prepare import Inputs, Preparation
from dstui.selection.imported import read_imported
from dstui.selection.polling import deciders, poll_models
from dstui.selection.rules import Decision, Poll, Rules
from dstui.settings import RULES
from dstui.tables.coding import Schema, code


@dataclass(frozen=True, eq=False)
class FittedPool:
    insight: Insight
    preparation: Preparation
    models: list[Model]

    @property
    def rules(self) -> Rules:
        return self.insight.rules

    @property
    def schema(self) -> Schema:
        return self.insight.training.coded.schema

    @property
    def classes(self) -> Any:
        return self.insight.training.classes

    @property
    def columns(self) -> list[str]:
        """What new rows must have: the inputs, then any imported models' answers."""
        imported = self.insight.training.imported
        return [*self.schema.names, *(name for model in imported for name in model.columns)]

    def poll(self, frame: pd.DataFrame, *, as_array: bool = False) -> Poll:
        """`frame` has `columns`, in order. `as_array` is how a Pipeline was given them."""
        training = self.insight.training
        inputs = frame.iloc[:, : len(self.schema.names)]
        raw = inputs.to_numpy() if as_array else inputs
        prepared = Inputs(code(inputs, self.schema), self.preparation, raw)
        given = read_imported(training.imported, frame, training.labels)
        return poll_models(self.models, prepared, self.rules, given)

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

    def supporting_rows(self, poll: Poll, rule: str) -> Integers:
        """The rows of the history behind the decision, for a poll of one row."""
        return self.rules.supporting_rows(poll, rule)
