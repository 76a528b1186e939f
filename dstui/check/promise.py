"""Whether a promise still holds on new rows."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from dstui.arrays import Mask
from dstui.check.batch import Scored
from dstui.decide.promise import Promise


@dataclass(frozen=True)
class Kept:
    """Of the limit that fares worst. Without labels, `errors` are what the confidence expects.

    It `holds` unless the errors are clearly over the limit.
    """

    max_errors: float
    errors: float
    interval: tuple[float, float] | None
    automated: float
    holds: bool

    @classmethod
    def of(cls, scored: Scored, promise: Promise) -> "Kept":
        answers, batch, found = scored.answers, scored.batch, []
        alone = ~cast(Mask, answers.to_person)
        settled = np.ones(len(alone), bool) if answers.next is None else pd.isna(answers.next)
        labelled, y = np.zeros(len(alone), bool), answers.classes
        if batch.labels is not None:
            labelled, y = batch.labels.notna().to_numpy(), batch.classes(scored.run.dataset)
        for limit in promise.limits:
            rows = settled & labelled & limit.counts(y)
            if rows.any():
                errors, low, high = batch.evidence.rows(rows).share(
                    ((answers.classes != y) & alone)[rows]
                )
                found.append(
                    cls(limit.share, errors, (low, high), alone.mean(), bool(low <= limit.share))
                )
            else:
                counted = (
                    len(alone) if limit.among is None else answers.chances[:, limit.among].sum()
                )
                expected = limit.risks(answers).clip(0)[alone & settled].sum() / counted
                found.append(cls(limit.share, expected, None, alone.mean(), True))
        return max(found, key=lambda own: (not own.holds, own.errors / own.max_errors))
