"""Which kinds of row got a label, or were put to a model: propensity strata, by a small tree.

The tree asks only about what is known without labels, such as how many models dissent. Within a
stratum the chosen rows are taken to be a random sample.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.history import DECLINED
from dstui.selection.patterns import majority

MOST_STRATA = 12
LEAST_G = 25.0
"""The G statistic that a split needs. Chance gives that in about one table of a thousand."""
FURTHER_G = 12.0
"""Once the choice is known not to be random, a split too many does less harm than one too few."""
_FEWEST_ROWS = 10
_NAMED_CLASSES = 10


class Feature(NamedTuple):
    """A number for each row, and the words for being over a cut, and for being at most that."""

    values: Floats
    words: Callable[[float], tuple[str, str]]

    @classmethod
    def either(cls, holds: Mask, yes: str, no: str) -> "Feature":
        return cls(holds.astype(float), lambda _: (yes, no))

    @classmethod
    def amount(cls, name: str, values: Floats) -> "Feature":
        return cls(
            values, lambda cut: (f"{name} is over {cut:.3g}", f"{name} is at most {cut:.3g}")
        )


@dataclass(frozen=True, eq=False)
class Strata:
    """`conditions` has each stratum's, in words."""

    of_row: Integers
    conditions: list[str]

    @classmethod
    def of(cls, features: Sequence[Feature], chosen: Mask) -> "Strata":
        values = [np.nan_to_num(feature.values, nan=-np.inf) for feature in features]
        orders = [np.argsort(own, kind="stable") for own in values]
        of_row, paths = np.zeros(len(chosen), dtype=np.intp), [dict[tuple[int, int], str]()]

        def best_split(stratum: int) -> tuple[float, float, int]:
            inside = (order[of_row[order] == stratum] for order in orders)
            tried = [
                (*_best_cut(values[i][rows], chosen[rows]), -i) for i, rows in enumerate(inside)
            ]
            return max(tried, key=lambda split: (round(split[0], 6), split[2]), default=(0, 0, 0))

        splits = [best_split(0)]
        while len(splits) < MOST_STRATA and max(splits)[0] >= (
            LEAST_G if len(splits) == 1 else FURTHER_G
        ):
            _, cut, i = splits[old := splits.index(max(splits))]
            of_row[(of_row == old) & (values[-i] > cut)] = len(paths)
            over, under = features[-i].words(cut)
            paths.append(paths[old] | {(i, 1): over})
            paths[old] = paths[old] | {(i, 0): under}
            splits[old] = best_split(old)
            splits.append(best_split(len(paths) - 1))
        return cls(of_row, [" and ".join(path.values()) for path in paths])

    def totals(self, amounts: Any = None) -> Floats:
        return np.bincount(self.of_row, amounts, len(self.conditions)).astype(float)

    def where(self, strata: Mask) -> str:
        """The largest of these strata."""
        largest = self.conditions[int((self.totals() * strata).argmax())]
        return f"where {largest}" + ", and elsewhere" * int(strata.sum() > 1)


def answer_features(
    names: Sequence[str], labels: Sequence[str], answers: Integers, confidences: Sequence[Any]
) -> list[Feature]:
    """`confidences` has each model's, on any scale, or None."""
    vote = majority(answers, 1, len(labels))
    dissents = (answers != vote[:, None]) & (answers != DECLINED)

    def dissenting(cut: float) -> tuple[str, str]:
        if cut < 1:
            return "the models disagree", "the models agree"
        return f"more than {cut:.0f} dissent", f"at most {cut:.0f} dissent"

    found = [Feature(dissents.sum(axis=1).astype(float), dissenting)]
    for name, against, said, sure in zip(names, dissents.T, answers.T, confidences, strict=True):
        found.append(Feature.either(against, f"{name} dissents", f"{name} does not dissent"))
        found.append(Feature.either(said == DECLINED, f"{name} gave no class", f"{name} answered"))
        found += [] if sure is None else [Feature.amount(f"{name}'s confidence", sure)]
    if ranks := [
        (j, pd.Series(own).rank(pct=True)) for j, own in enumerate(confidences) if own is not None
    ]:
        lead = sum((1 - 2 * dissents[:, j]) * (0.5 + own.fillna(0).to_numpy()) for j, own in ranks)
        found.append(
            Feature(np.asarray(lead), lambda _: ("the vote is firm", "the vote is in doubt"))
        )
    for c in np.argsort(-np.bincount(vote), kind="stable")[:_NAMED_CLASSES]:
        found.append(
            Feature.either(vote == c, f"most say {labels[c]}", f"most do not say {labels[c]}")
        )
    return [feature for feature in found if (feature.values != feature.values[0]).any()]


def _best_cut(values: Floats, chosen: Mask) -> tuple[float, float]:
    """The largest G statistic among these sorted values, and the value that it cuts above."""
    sizes = np.flatnonzero(values[1:] > values[:-1]) + 1
    sizes = sizes[(sizes >= _FEWEST_ROWS) & (sizes <= len(values) - _FEWEST_ROWS)]
    if not len(sizes) or chosen.all() or not chosen.any():
        return 0.0, 0.0
    running = chosen.cumsum()
    hits, total, n = running[sizes - 1], running[-1], len(values)
    gains = _fit(hits, sizes) + _fit(total - hits, n - sizes) - _fit(total, n)
    # A stratum with none chosen withholds every figure, so luck must not make one.
    gains *= ((hits > 0) & (hits < total)) | (2 * gains >= LEAST_G)
    return 2 * float(gains.max()), float(values[sizes[gains.argmax()] - 1])


def _fit(hits: Any, rows: Any) -> Any:
    return xlogy(hits, hits / rows) + xlogy(rows - hits, 1 - hits / rows)
