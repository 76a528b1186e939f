"""Choosing the cheapest route for a promise, and testing it on the reserved rows."""

from typing import Any, cast

import numpy as np

from dstui.arrays import Integers
from dstui.decide.promise import Promise, handed_over, limits_of
from dstui.decide.route.routes import Route, Routing
from dstui.decide.sources import Source
from dstui.errors import DstuiError
from dstui.evidence import Evidence
from dstui.plan import Plan
from dstui.predictor.intake import Arrivals
from dstui.predictor.predictor import Predictor
from dstui.runs.dataset import Dataset
from dstui.runs.imputation import asking_strata
from dstui.selection.build.training import Training
from dstui.selection.history import UNKNOWN_SHARE, Given

_USABLE = 0.75
_DEAR_PERSON = 20
"""Without a price, a person counts as so many times all the sources."""
_RARELY = 0.02


def cheapest_spend(routing: Routing, dataset: Dataset, plan: Plan) -> float:
    """With the person's part. It goes by held-out answers, and by none of the reserved rows."""
    routes, training = routing.routes, dataset.training
    limits, price = limits_of(plan.build.max_errors, training.labels), dataset.person_price(plan)
    price = _DEAR_PERSON * sum(own.price for own in routes.sources) if price is None else price

    def cost(route: Route) -> float:
        rows, answers = cast(Any, routes.held_out_answers(route))
        drawn = training.stakes.rows(rows).drawn(len(rows))
        return route.spend + price * handed_over(
            limits, answers.rows(drawn), training.y[rows[drawn]], _USABLE
        )

    return min(routes.landmarks(), key=cost).spend


def tested_promise(predictor: Predictor, dataset: Dataset, plan: Plan) -> Promise:
    training = dataset.training
    assert training.reserved is not None
    if training.covered < 1 - UNKNOWN_SHARE:
        raise DstuiError(f"Nothing can be promised of all rows. {training.gaps[0]}")
    rows = training.rows(reserved := np.flatnonzero(training.reserved))
    given = rows.given or Given.unasked(len(reserved), 0, len(training.classes))
    arrived = Arrivals(rows.coded, given, rows.raw)
    answers, _ = predictor.answer(arrived)
    weights, y = rows.stakes.counted(len(reserved)).weights.copy(), rows.y
    # Rows that had a source in the log stand in for like rows that lacked it.
    for source, there in zip(predictor.policy.sources, predictor.there(arrived)[0].T, strict=True):
        if not there.all():
            strata = _strata(source, predictor, training)[reserved]
            shares = (np.bincount(strata, there) / np.bincount(strata).clip(1))[strata]
            is_waiting = answers.next == source.name
            has_it = [source.name in own for own in answers.asked]
            weights *= np.where(has_it, 1 / shares.clip(_RARELY), ~is_waiting | (shares < _RARELY))
            # Where next to none had it, nothing is known, and the worst is assumed.
            answers.classes[is_waiting] = (y[is_waiting] + 1) % len(training.classes)
            answers.chances[is_waiting] = np.eye(len(training.classes))[answers.classes[is_waiting]]
    limits = limits_of(plan.build.max_errors, training.labels)
    evidence = Evidence(weights, rows.groups)
    return Promise.tested(limits, dataset.person_price(plan), answers, y, evidence)


def _strata(source: Source, predictor: Predictor, rows: Training) -> Integers:
    """A test may have been ordered for a reason, so for columns they are the classes."""
    models = [j - len(predictor.models) for j in source.models if j >= len(predictor.models)]
    if not (models and rows.given):
        return rows.y
    return asking_strata(rows.imported, rows.given, models[0], rows.coded, rows.labels).of_row
