"""Scoring new rows with a run."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.decide.policy import Answers
from dstui.runs.export import Export
from dstui.runs.run import Run
from dstui.tables.coding import Coded
from dstui.tables.table import Table

_SAMPLE_ROWS = 16_000


class Scorer:
    """Scores rows in any number of blocks, and gives the same warnings for them as for one."""

    def __init__(self, run: Run | Export, rule: str | None = None) -> None:
        with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
            self.predictor = run.predictor(rule)
        self.run, self.rule = run, self.predictor.rule
        self._hashes: list[Integers] = []
        self._sample = np.empty((0, len(self.predictor.inputs.names)))
        self._rows, self._step = 0, 1

    def score(self, rows: Table) -> Answers:
        arrived, insight = self.predictor.intake.of_table(rows), self.run.insight
        answers, poll = self.predictor.answer(arrived, everyone=insight is not None)
        self._remember(arrived.coded)
        return insight.described(answers, poll, arrived.coded) if insight else answers

    def warnings(self) -> list[str]:
        """About all the rows so far."""
        found = self.predictor.warnings(Coded(self.predictor.inputs, self._sample))
        if isinstance(self.run, Export):
            return found
        if self._hashes:
            known = row_hashes(self.run.dataset.training.coded)
            found += overlap_warnings(known, np.concatenate(self._hashes))
        return found + self.run.finished().notes

    def _remember(self, new: Coded) -> None:
        """Every row's hash, and the values of evenly spaced rows, which thin out as more come."""
        if (
            self.predictor.models or self.predictor.policy.columns
        ):  # else nothing was fitted on rows
            self._hashes.append(row_hashes(new))
        self._sample = np.vstack([self._sample, new.values[-self._rows % self._step :: self._step]])
        self._rows += len(new)
        while len(self._sample) > _SAMPLE_ROWS:
            self._sample, self._step = self._sample[::2], self._step * 2


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The rows of the history behind one prediction."""
    predictor, one = run.predictor(rule), [row]
    arrived = predictor.intake.of_table(
        replace(rows, X=rows.X.iloc[one], lines=rows.lines.iloc[one])
    )
    return predictor.policy.supporting_rows(
        run.history, predictor.answer(arrived, everyone=True)[1]
    )


_DOUBT = 0.05


def row_hashes(coded: Coded) -> Integers:
    cells = pd.DataFrame(coded.values).assign(**{str(i): text for i, text in coded.texts.items()})
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()


def overlap_warnings(known: Integers, new: Integers) -> list[str]:
    """Both are row hashes. Scoring the training rows says little about new ones.

    Where rows repeat, a new row often equals an old one by chance: about as often as an old row
    has a twin. So the warning needs more matches than that would give.
    """
    values, counts = np.unique(known, return_counts=True)
    by_chance = counts[counts > 1].sum() / len(known)
    seen, rows = int(np.isin(new, values).sum()), len(new)
    share = seen / rows
    if share <= max(0.5, (1 + by_chance) / 2) or by_chance**seen > _DOUBT:
        return []
    return [
        f"The models were fitted on {seen:,} of these {rows:,} rows, or on identical ones, "
        "so their confidence there is optimistic."
    ]
