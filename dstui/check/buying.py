"""What was bought for the new rows, beside what the policy buys for the run's own."""

from dataclasses import dataclass, replace

import numpy as np

from dstui.arrays import Mask
from dstui.check.shares import DOUBT, Sizes
from dstui.decide.answers import Answers, Poll
from dstui.decide.crossfit import history_poll
from dstui.decide.policy import Policy
from dstui.evidence import Estimate, Evidence
from dstui.predictor.intake import Arrivals
from dstui.predictor.predictor import Predictor
from dstui.runs.run import Run
from dstui.tables.coding import Coded
from dstui.tables.table import Table

_TOLERATED = 0.1
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Spend:
    """Mean prices of a row. For `waiting` rows, `now` counts the next source and no later one."""

    planned: float
    now: float
    waiting: int
    too_high: bool

    @classmethod
    def of(cls, policy: Policy, answers: Answers, evidence: Evidence, sizes: Sizes) -> "Spend":
        prices = {source.name: source.price for source in policy.sources}
        due = np.array([prices.get(name, 0.0) for name in answers.next]) + answers.spent
        planned, now = policy.planned_spend, float(due.mean())
        excess = evidence.estimate((due - planned) / (max(prices.values()) or 1))
        error = excess.error * np.sqrt(1 + sizes.new / sizes.old)
        is_clear = Estimate(excess.mean, error, excess.units).is_above_zero(DOUBT)
        waiting = sum(name is not None for name in answers.next)
        return cls(planned, now, waiting, bool(is_clear and now > (1 + _TOLERATED) * planned))


@dataclass(frozen=True, eq=False)
class Alike:
    """The rows of the history, and the new rows, on which a thing can be compared.

    A source that only some rows need is known only for those, which are unlike the rest. So it is
    compared with the old rows that need it too. Anything else is compared on all rows.
    """

    columns: dict[str, tuple[Mask, Mask]]
    old: Mask
    new: Mask
    """Rows × models."""

    @classmethod
    def of(
        cls, run: Run, predictor: Predictor, rows: Arrivals, answers: Answers, poll: Poll
    ) -> "Alike":
        sources, history = predictor.policy.sources, run.history
        assert poll.asked is not None
        old, new = (
            np.ones(history.answers.shape[1:], bool)[:, : poll.asked.shape[1]],
            poll.asked.copy(),
        )
        if not sources:
            return cls({}, old, np.ones_like(new))
        past = history_poll(run.decider, np.arange(len(old)))
        whole = np.ones((len(old), len(sources)), dtype=bool)
        before = predictor.policy.decide(
            replace(past, columns=run.insight.coded.values, have=whole)
        )
        columns: dict[str, tuple[Mask, Mask]] = {}
        for source, there in zip(sources, predictor.there(rows).T, strict=True):
            is_fitted = any(j < len(predictor.models) for j in source.models)
            if is_fitted or there.mean() < _NEARLY_ALL:
                bought = [
                    np.array([source.name in own for own in a.asked]) for a in (before, answers)
                ]
                old[:, source.models], new[:, source.models] = (side[:, None] for side in bought)
                columns |= {
                    predictor.inputs.names[i]: (bought[0], bought[1]) for i in source.columns
                }
        return cls(columns, old, new)

    def filled(self, rows: Table, known: Coded) -> Table:
        """Where a column was not bought, it gets the values of old rows that do not need it."""
        X, rng = rows.X.copy(), np.random.default_rng(0)
        for name, (old, new) in self.columns.items():
            donors = rng.choice(np.flatnonzero(~old | old.all()), len(new))
            usual = known.columns([known.schema.position(name)]).rows(donors).frame()[name]
            X[name] = X[name].where(new, usual)
        return replace(rows, X=X)
