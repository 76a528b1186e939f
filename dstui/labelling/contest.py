"""Which model is best: a sequential test by betting, on the rows where the models differ.

Each of a dozen bettors stakes a fixed share on one of two models. If the two are equal, the chance
that their mean wealth ever reaches 20 is at most 5% (Ville's inequality), however often one looks.
"""

from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.labelling.rows import Duel, Rows, Standing
from dstui.miss_costs import class_costs
from dstui.progress import Monitor
from dstui.runs.labels_file import Known
from dstui.selection.patterns import majority

_STAKES = np.outer([1, -1], [0.1, 0.25, 0.4, 0.55, 0.7, 0.9]).ravel()
_WEALTH_A_MODEL = 10
NEGLIGIBLE = 0.005
"""Two models are as good as equal once their gap is known to be within this."""
_PRIOR_ROWS = 10


class Contest:
    """A model leaves when another clearly beats it, and the last one left is the winner."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._answers = rows, np.column_stack([said.answers for said in rows.said])
        order = rows.order(0)
        if rows.groups is not None:  # rows of one group are no separate evidence
            order = order[np.sort(np.unique(rows.groups[order], return_index=True)[1])]
        self._order, self._pools = order, dict[tuple[int, ...], tuple[Integers, int]]()
        stated = rows.plan.build.miss_costs
        votes = majority(self._answers, 1, len(rows.classes))
        costs = class_costs(stated, rows.classes, votes)
        self._stakes = (
            {} if costs is None else dict(zip(rows.classes, costs / costs.max(), strict=True))
        )

    def standing(self, known: Known, most: int, monitor: Monitor) -> Standing:
        n = len(self._rows.models)
        left, position = tuple(range(n)), 0
        wealth, wins, seen = np.zeros((n, n, len(_STAKES))), np.zeros((n, n)), np.zeros((n, n), int)
        places = {label: place for place, label in enumerate(self._rows.classes)}
        while True:
            pool = self._pool(left)[0]
            for at in pool[pool.searchsorted(position) :].tolist():
                if (row := int(self._order[at])) not in known:
                    later = self._order[pool[pool >= at][: most + len(known)]].tolist()
                    duel, more = self._duel(left, wins, seen, wealth)
                    if len(left) == 2 and max(map(abs, duel.interval)) < NEGLIGIBLE:
                        return Standing([], True, duel=duel)
                    return Standing(
                        [row for row in later if row not in known][:most], more=more, duel=duel
                    )
                if (label := known[row]) is None:
                    continue
                said = self._answers[row]
                right = (said == places.get(label, -2)) * self._stakes.get(label, 1.0)
                lead, position = right[:, None] - right, at + 1
                wealth += np.log1p(lead[..., None] * _STAKES)
                wins, seen = wins + lead.clip(0), seen + (said[:, None] != said)
                is_clear = _mean_wealth(wealth) >= _WEALTH_A_MODEL * n
                beaten = (is_clear & (wins > wins.T))[list(left)].any(axis=0)
                if beaten[list(left)].any() and not beaten[list(left)].all():
                    duel = self._duel(left, wins, seen, wealth)[0]
                    left = tuple(j for j in left if not beaten[j])
                    break
            else:
                return Standing([], True, duel=self._duel(left, wins, seen, wealth)[0])
            if len(left) == 1:
                return Standing([], True, winner=self._rows.models[left[0]], duel=duel)

    def _pool(self, models: tuple[int, ...]) -> tuple[Integers, int]:
        """The places in the order at which these models differ, and at how many all were asked."""
        if models not in self._pools:
            answers, asked = (
                own[self._order][:, models] for own in (self._answers, self._rows.asked)
            )
            differ = asked.all(axis=1) & (answers != answers[:, :1]).any(axis=1)
            self._pools[models] = np.flatnonzero(differ), int(asked.all(axis=1).sum())
        return self._pools[models]

    def _duel(
        self, left: tuple[int, ...], wins: Floats, seen: Integers, wealth: Floats
    ) -> tuple[Duel, int | None]:
        """Of the two leaders, with a guess at the labels that would part them."""
        leads = (wins - wins.T)[:, list(left)].sum(axis=1)
        j, i = sorted(sorted(left, key=lambda own: -leads[own])[:2])
        pool, rows = self._pool((j, i))
        share, n, lead = len(pool) / max(1, rows), max(1, seen[i, j]), wins[i, j] - wins[j, i]
        decided = wins[i, j] + wins[j, i] + _PRIOR_ROWS
        low, high = share * _gaps_left(wins[i, j], wins[j, i], seen[i, j], len(wins))
        names = self._rows.models[i], self._rows.models[j]
        counts = round(wins[i, j]), round(wins[j, i])
        duel = Duel(
            names,
            round(share * len(self._rows)),
            int(seen[i, j]),
            counts,
            share * lead / n,
            (low, high),
        )
        lacking = np.log(_WEALTH_A_MODEL * len(wins) / _mean_wealth(wealth[i, j]))
        growth = lead**2 / decided / n / 2
        can_guess = n >= _PRIOR_ROWS and growth * len(pool) > lacking
        return duel, max(1, round(lacking / growth)) if can_guess else None


def _mean_wealth(logs: Floats) -> Any:
    """The last axis is the bettors."""
    return np.exp(logs.clip(max=50)).mean(axis=-1)


def _gaps_left(wins: float, losses: float, rows: int, n_models: int) -> Floats:
    """A confidence sequence: the least and the largest mean lead that the same bets leave."""
    means = np.linspace(-1, 1, 801)[:, None, None]
    leads = (np.array([1, -1, 0]) - means) / (1 + abs(means))
    wealth = np.log1p(_STAKES[:, None] * leads) @ [wins, losses, rows - wins - losses]
    is_left = _mean_wealth(wealth) < _WEALTH_A_MODEL * n_models
    return np.asarray(means.ravel()[is_left][[0, -1]])
