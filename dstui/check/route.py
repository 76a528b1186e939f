"""New rows under a route: what they spend, and how its answers fare."""

from dataclasses import dataclass, replace

import numpy as np

from dstui.check.batch import Batch
from dstui.check.forecast import Forecast, Shares
from dstui.check.outcome import Outcome, outcome_alone
from dstui.check.shares import DOUBT, Sizes
from dstui.classifier.following import Follower
from dstui.evidence import Estimate, wilson
from dstui.runs.run import Run

_TOLERATED = 0.1


@dataclass(frozen=True)
class Spend:
    """Mean prices of a row. For `waiting` rows, `now` counts the next source and no later one."""

    planned: float
    now: float
    waiting: int
    too_high: bool


def free_part(run: Run, batch: Batch) -> Batch:
    """With known rows' values in the priced columns. Those are bought only for unusual rows, so
    they would always seem to have changed."""
    known, X = run.dataset.training.coded, batch.rows.X
    dear = [name for name in Follower(run.pool).priced_columns if name in known.schema.names]
    donors = known.rows(np.resize(np.random.default_rng(0).permutation(len(known)), len(X)))
    usual = X.assign(**{name: donors.frame()[name].array for name in dear})
    return replace(batch, rows=replace(batch.rows, X=usual))


def route_findings(run: Run, batch: Batch, sizes: Sizes) -> tuple[Spend, Forecast, Outcome | None]:
    routing, history = run.pool.routing, run.history
    answers = Follower(run.pool).answers(batch.rows)
    prices = {source.name: source.price for source in routing.routes.sources}
    due = np.array([prices.get(name, 0.0) for name in answers.next]) + answers.spent
    planned, unit = routing.route.spend, max(prices.values()) or 1
    excess = batch.evidence.estimate((due - planned) / unit)
    error = excess.error * np.sqrt(1 + sizes.new / sizes.old)
    is_clear = Estimate(excess.mean, error, excess.units).is_above_zero(DOUBT)
    waiting = sum(name is not None for name in answers.next)
    spend = Spend(
        planned,
        float(due.mean()),
        waiting,
        bool(is_clear and due.mean() > (1 + _TOLERATED) * planned),
    )
    accuracy = float(answers.confidence.mean())
    low, high = wilson(accuracy, 1 / (1 / sizes.new + 1 / sizes.old))
    cost = float(history.stakes.expected_cost(answers.chances, answers.classes).mean())
    before = np.bincount(history.y, minlength=history.n_classes) / len(history.y)
    shares = Shares(run.dataset.labels, before, answers.chances.mean(axis=0), False, False)
    forecast = Forecast(
        accuracy,
        (float(low), float(high)),
        cost if history.stakes.has_costs else None,
        shares,
        False,
    )
    outcome = None if batch.labels is None else outcome_alone(run, batch, answers, run.rule, sizes)
    return spend, forecast, outcome
