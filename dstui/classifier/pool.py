"""A fitted pool: all that scoring new rows takes. The estimator and a run both hold one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dstui.decide.decider import Decider
from dstui.decide.route.judge import RouteInputs
from dstui.decide.route.ordered import with_every_test
from dstui.decide.route.routes import Routing
from dstui.decide.sources import Source, sources_of
from dstui.errors import DstuiError
from dstui.insight.insight import Insight
from dstui.learners.prepare import Preparation
from dstui.miss_costs import MissCosts, class_costs
from dstui.predictor.predictor import Predictor
from dstui.predictor.ranges import TrainingRanges
from dstui.prices import priced
from dstui.progress import Monitor
from dstui.selection.history import DECLINED
from dstui.settings import ROUTE

if TYPE_CHECKING:  # it imports scikit-learn, which a report has no need of
    from dstui.learners.model import Model


@dataclass(frozen=True, eq=False)
class FittedPool:
    """A history, with the models fitted on all its rows. It makes a predictor for a rule."""

    insight: Insight
    preparation: Preparation
    models: list["Model"]
    prices: Mapping[str, Any] = field(default_factory=dict)
    _predictors: dict[str, Predictor] = field(default_factory=dict, init=False)

    @property
    def decider(self) -> Decider:
        return self.insight.decider

    def predictor(self, rule: str) -> Predictor:
        """`rule` names a policy or a model. A route is learned when it is first wanted."""
        if rule not in self._predictors:
            training, decider = self.insight.training, self.decider
            is_due = rule == ROUTE and not decider.given(ROUTE)
            self._predictors[rule] = Predictor(
                rule,
                self.learn_routing(None) if is_due else decider.policy(rule),
                decider.poller,
                decider.history.names,
                training.classes,
                training.coded.schema,
                tuple(range(len(training.coded.schema.names))),
                self.preparation,
                self.models,
                training.imported,
                self._ranges,
            )
        return self._predictors[rule]

    def under(self, miss_costs: MissCosts) -> "FittedPool":
        """The same models under other costs of mistakes."""
        training = self.insight.training
        costs = class_costs(miss_costs, training.classes.tolist(), training.y)
        return replace(self, insight=self.insight.under(costs))

    def learn_routing(
        self, spend: float | None, subset: Collection[str] = (), monitor: Monitor | None = None
    ) -> Routing:
        """The route fits models of its own to the columns, or to a `subset` of them. So of the
        fitted models without a price it hears only the best that reads no priced column, and the
        best such with an encoder."""
        from dstui.decide.route.learn import learn_routes  # slow to import

        insight, history = self.insight, self.decider.own_history
        training, schema = insight.training, insight.training.coded.schema
        names = history.names[: len(history.names) - history.sam_member]
        unused = set(schema.names).difference(subset or schema.names)
        if not (items := priced(self.prices, schema.names, names)):
            raise DstuiError("Nothing has a price. Give a price to a column or a model.")
        dear = {name for item in items for name in item.columns}
        reads = {
            name: [schema.names[i] for i in model.columns] or list(schema.names)
            for name, model in zip(names, self.models, strict=False)
        }
        free = [names.index(name) for name, read in reads.items() if not dear & {name, *read}]
        heard = [j for j, name in enumerate(names) if name in dear or name not in reads]
        by_view = {
            self.models[j].view == "encoded": j
            for j in sorted(free, key=lambda j: (history.totals[j], -j))
        }
        heard = sorted([*heard, *by_view.values()])
        known = [names[j] for j in heard]
        sources = sources_of(
            (i for i in items if set(i.columns) - unused), schema.names, known, reads
        )
        routes = learn_routes(
            self._route_inputs(heard, sources),
            history.y,
            sources,
            schema,
            training.labels,
            models=[names[j] if history.judged[j] else "" for j in heard],
            stakes=training.stakes.rows(history.table_rows).under(insight.history.stakes.costs),
            spend=spend,
            seed=insight.seed,
            monitor=monitor,
            unused=[schema.position(name) for name in unused],
            rows=history.table_rows,
        )
        return Routing(routes, tuple(heard), spend)

    def _route_inputs(self, heard: list[int], sources: Sequence[Source]) -> RouteInputs:
        """An answer for which the log has no evidence is none, so no route comes to count on it."""
        history, given = self.decider.own_history, self.insight.training.given
        answers, chances = history.answers[0][:, heard], history.probabilities[0][:, heard]
        values, real = with_every_test(self.insight.coded, history.y, sources, self.insight.seed)
        paid, unknown = np.full(real.shape, np.nan), np.zeros_like(real)
        for i, source in enumerate(sources):
            for j in (heard[k] for k in source.models):
                if history.asked is not None and history.known is not None:
                    real[:, i] &= history.asked[:, j] | ~history.known[:, j]
                    unknown[:, i] |= ~history.known[:, j]
                if given and j >= len(self.models):
                    paid[:, i] = given.paid[history.table_rows, j - len(self.models)]
        if history.known is not None:
            silent = ~history.known[:, heard]
            answers[silent], chances[silent] = DECLINED, 1 / history.n_classes
        stated = None if np.isnan(paid).all() else paid
        return RouteInputs(values, answers, chances, stated, real, unknown)

    @cached_property
    def _ranges(self) -> TrainingRanges:
        return TrainingRanges.of(self.insight.training.coded)
