"""Learning curves, and Figure 3: value against patience, and where one subset overtakes another."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.idstar import IDStar
from dstui.pbe.results import Crossover, Curve, subset_name
from dstui.pbe.search import MARGIN, SubsetSearch
from dstui.pbe.settings import RankSettings, gamma_for
from dstui.pbe.study import Study
from dstui.pbe.value import Preference, StepAppraisal, expected_accuracy, uniformity
from dstui.pbe.valuer import Valuer
from dstui.progress import Monitor, Progress

POINTS = 16
MOST_EXAMPLES = 2_000
MOST_CELLS = 100_000
MOST_TESTS = 1_000
LEARNING_WORK = 10_000  # examples × attributes for each fold, over all its orders
MOST_ORDERS = 10
FITTED_SIZES = 3
CONSTANTS = np.geomspace(0.01, 100, 161)


def step_curve(appraisal: StepAppraisal, last: float) -> Curve:
    """Equation 9 for an appraisal of one subset, with both corners of the step."""
    chance, needs = 1 / appraisal.classes, float(appraisal.needs[0])
    if needs > last:
        return Curve("step", (1.0, float(last)), (chance, chance))
    accuracy = float(appraisal.accuracy[0])
    return Curve("step", (1.0, needs, needs, float(last)), (chance, chance, accuracy, accuracy))


def smooth_curve(appraisal: StepAppraisal, times: Sequence[int]) -> Curve:
    """The value of a single prediction after each number of examples."""
    values = (float(appraisal.values(Preference(predict_at=t))[0]) for t in times)
    return Curve("smooth", tuple(map(float, times)), tuple(values))


def checkpoints(study: Study, columns: Columns, monitor: Monitor) -> list[int]:
    """Numbers of examples, spaced by ratio, up to what every fold can teach."""
    rows = min((len(fold.seen) for fold in study.folds(monitor)), default=len(study.sample))
    last = min(rows, MOST_EXAMPLES, max(MOST_CELLS // max(len(columns), 1), 50))
    return sorted(set(np.geomspace(1, last, POINTS).round().astype(int).tolist()))


def learning_curve(
    training: tuple[Integers, Integers],
    test: tuple[Integers, Integers],
    classes: int,
    times: Sequence[int],
    monitor: Monitor,
) -> list[float]:
    """ID*'s accuracy on the test examples after each number of training examples."""
    values, labels = training
    tree, accuracies = IDStar(values.shape[1], classes), []
    for start, end in zip([0, *times], times, strict=False):
        monitor.check()
        tree.learn(values[start:end], labels[start:end])
        accuracies.append(tree.accuracy(*test))
    return accuracies


def measured_curve(study: Study, columns: Columns, monitor: Monitor) -> Curve:
    """The mean over folds and random orders, on rows that neither ID* nor the bins saw."""
    times, folds = checkpoints(study, columns, monitor), study.folds(monitor)
    orders = min(max(LEARNING_WORK // (times[-1] * max(len(columns), 1)), 1), MOST_ORDERS)
    random = study.random("learning curve")
    runs: list[list[float]] = []
    for fold in folds:
        values, y = fold.binned.codes[list(columns)].T, fold.binned.y
        for _ in range(orders):
            monitor.report(Progress("Measure learning curve", len(runs), orders * len(folds)))
            taught = random.permutation(fold.seen)[: times[-1]]
            asked = random.permutation(fold.held_out)[:MOST_TESTS]
            training, test = (values[taught], y[taught]), (values[asked], y[asked])
            runs.append(learning_curve(training, test, study.sample.classes, times, monitor))
    return Curve("ID* measured", tuple(map(float, times)), tuple(np.mean(runs, axis=0).tolist()))


def fitted_constant(study: Study, constraints: Constraints, monitor: Monitor) -> float:
    """The c whose step curves lie closest to ID*'s, by least squares over log examples.

    It is fitted to the best subset of each of the three smallest sizes, found by the smooth
    curve, which needs no c.
    """
    if not study.folds(monitor):
        return 1.0
    sample, quiet = study.sample, Monitor(stop=monitor.stop)
    search = SubsetSearch(Valuer(sample, RankSettings(), 1.0, monitor), constraints, count=1)
    search.beam()
    errors = np.zeros(len(CONSTANTS))
    for columns in search.best_of_each_size(1)[:FITTED_SIZES]:
        curve = measured_curve(study, columns, quiet)
        times = np.geomspace(1, curve.x[-1], 200)
        measured = np.interp(np.log(times), np.log(curve.x), curve.y)
        accuracy = expected_accuracy(uniformity(sample, sample.tally([columns])), sample.classes)
        learned = times >= CONSTANTS[:, None] * sample.dimension(columns)
        errors += ((np.where(learned, accuracy, 1 / sample.classes) - measured) ** 2).sum(axis=1)
    # Where the curves cannot tell constants apart, stay nearest to 1.
    best = CONSTANTS[errors <= errors.min() + 1e-9]
    return float(f"{best[np.abs(np.log(best)).argmin()]:.2g}")


MOST_CURVES = 4
PATIENCES = 40
FEWEST_EXAMPLES = 2
MOST_PATIENCE = 1e9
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
        reach = min(10 ** math.ceil(math.log10(STEP_REACH * slowest)), MOST_PATIENCE)
    else:
        reach = max(most_examples, 2 * FEWEST_EXAMPLES)
    examples = np.geomspace(FEWEST_EXAMPLES, reach, PATIENCES).tolist()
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
