"""A route as a way of deciding."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.decide.answers import Answers, Poll
from dstui.decide.policy import Policy
from dstui.decide.route.line import RouteInputs
from dstui.decide.route.routes import Route, Routes
from dstui.decide.sources import Source
from dstui.stored import stored


@stored
class Routing(Policy):
    """The route for `spend`, or the advised one. Routes know only these `models` of the pool."""

    routes: Routes
    models: tuple[int, ...]
    spend: float | None

    @cached_property
    def route(self) -> Route:
        return self.routes.chosen(self.spend)

    @cached_property
    def needs(self) -> Mask:
        dear = [j for source in self.sources for j in source.models]
        return np.bincount(np.setdiff1d(self.models, dear).astype(int)) > 0

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        return tuple(
            replace(source, models=tuple(self.models[j] for j in source.models))
            for source in self.routes.sources
        )

    @property
    def columns(self) -> Collection[int]:
        return {terms.column for judge in self.routes.judges for terms in judge.columns}

    @property
    def values(self) -> Collection[tuple[int, int]]:
        forks = (own for move in self.route.plan for own in move.conditions if own.is_nominal)
        told = {(fork.column, int(fork.value)) for fork in forks}
        for judge in self.routes.judges:
            columns = [terms.column for terms in judge.columns]
            told |= {(own.column, int(value)) for own in judge.columns for value in own.values}
            told |= {
                (columns[i], value) for i, value in (judge.trees.values if judge.trees else ())
            }
        return told

    @property
    def planned_spend(self) -> float:
        return self.route.spend

    def decide(self, poll: Poll) -> Answers:
        assert poll.columns is not None
        assert poll.have is not None
        known = list(self.models)
        inputs = RouteInputs(poll.columns, poll.own_answers[:, known], poll.probabilities[:, known])
        return self.routes.follow(self.route, inputs, poll.have)

    def held_out(self) -> tuple[Integers, Answers] | None:
        return self.routes.held_out_answers(self.route)

    def bare(self) -> "Routing":
        return replace(self, routes=self.routes.only(self.route), spend=None)
