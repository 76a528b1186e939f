"""Figure 3: value against patience, and where one subset overtakes another."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dstui.arrays import Floats
from dstui.pbe.cells import Columns
from dstui.pbe.results import Crossover, Curve, subset_name
from dstui.pbe.search import MARGIN
from dstui.pbe.settings import gamma_for
from dstui.pbe.value import Preference, StepAppraisal

MOST_CURVES = 4
POINTS = 40
FEWEST_EXAMPLES = 2
MOST_EXAMPLES = 1e9
STEP_REACH = 100  # by this multiple of its needs, a subset has 99% of its gain
PRECISION = 1e-4


def value_curves(
    appraisal_of: Callable[[Sequence[Columns]], StepAppraisal],
    leaders: Sequence[Columns],
    others: Sequence[Columns],
    attributes: Callable[[Columns], tuple[str, ...]],
    most_examples: int | None,
) -> tuple[tuple[Curve, ...], tuple[Crossover, ...]]:
    """Curves for the leader, those that win at another patience, and then the runners-up.

    The crossovers are among the subsets drawn. Without `most_examples`, the curves run until
    the slowest subset has all but reached its expected accuracy.
    """
    pool = appraisal_of(list(dict.fromkeys([*leaders, *others])))
    if most_examples is None:
        slowest = pool.needs[: len(leaders)].max()
        reach = min(10 ** math.ceil(math.log10(STEP_REACH * slowest)), MOST_EXAMPLES)
    else:
        reach = max(most_examples, 2 * FEWEST_EXAMPLES)
    examples = np.geomspace(FEWEST_EXAMPLES, reach, POINTS).tolist()
    merits = np.array([pool.merits(_patience(n)) for n in examples]).T
    values = pool.values_of(merits)
    chosen = _worth_drawing(values, len(leaders))
    drawn = appraisal_of([pool.subsets[i] for i in chosen])
    names = [attributes(columns) for columns in drawn.subsets]
    curves = tuple(
        Curve(subset_name(name), tuple(examples), tuple(values[i].tolist()))
        for name, i in zip(names, chosen, strict=True)
    )
    winners = merits[chosen].round(12).argmax(axis=0).tolist()
    return curves, tuple(_crossovers(drawn, names, examples, winners))


def _patience(examples: float) -> Preference:
    return Preference(gamma_for(examples))


def _worth_drawing(values: Floats, leaders: int) -> list[int]:
    chosen = [0]
    while len(chosen) < MOST_CURVES:
        gains = np.maximum(values - values[chosen].max(axis=0), 0)
        gains[gains.max(axis=1) < MARGIN] = 0
        if not gains.any():
            break
        chosen.append(int(gains.sum(axis=1).argmax()))
    return [*chosen, *(i for i in range(leaders) if i not in chosen)][:MOST_CURVES]


def _crossovers(
    drawn: StepAppraisal, names: list[tuple[str, ...]], examples: list[float], winners: list[int]
) -> list[Crossover]:
    """Bisect wherever neighbouring numbers of examples have different winners."""

    def winner(n: float) -> int:
        return int(drawn.merits(_patience(n)).round(12).argmax())

    found = []
    low, before = examples[0], winners[0]
    for end, last in zip(examples, winners, strict=True):
        while before != last:
            high = end
            while high / low > 1 + PRECISION:
                middle = math.sqrt(low * high)
                low, high = (middle, high) if winner(middle) == before else (low, middle)
            after = winner(high)
            found.append(Crossover(high, gamma_for(high), names[before], names[after]))
            low, before = high, after
        low = end
    return found
