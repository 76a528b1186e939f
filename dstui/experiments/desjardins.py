"""desJardins' Figures 1 to 3, on a domain of ours that has the paper's expected accuracies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers
from dstui.errors import listed
from dstui.pbe.curves import learning_curve
from dstui.pbe.knowledge import Knowledge, Statement
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import Crossover, Curve, subset_name
from dstui.pbe.settings import RankSettings
from dstui.progress import Monitor, Progress

VALUES = {
    "location": ("north", "east", "south", "west"),
    "shape": ("star", "round", "square", "oval"),
    "texture": ("smooth", "rough", "ridged", "furry"),
    "colour": ("violet", "red", "green", "yellow"),
}
CLASSES = ("negative", "positive")
# The first two locations are positive. The first shape and the first colour each flip the class.
FLIPS = {"shape": 1 / 18, "colour": 1 / 32}
NOISE = 0.02
C = 10.0

EXAMPLE_ROWS = 2_000

# The paper's Figure 2: each bias's expected accuracy, and its correct predictions out of 40.
PAPER = {
    tuple(VALUES): (0.98, 23.4),
    ("location",): (0.90, 36.4),
    ("location", "shape"): (0.95, 34.4),
    ("texture",): (0.50, 17.2),
}


def draw(rows: int, random: np.random.Generator) -> tuple[Integers, Integers]:
    """Examples from the domain: rows × attributes of value numbers, and class positions."""
    chances = random.random((rows, len(VALUES) + 1))
    values = np.empty((rows, len(VALUES)), dtype=np.intp)
    positive = chances[:, -1] < NOISE
    for i, name in enumerate(VALUES):
        edges = np.linspace(FLIPS.get(name, 1 / 4), 1, 4)
        values[:, i] = np.searchsorted(edges, chances[:, i])
        if name in FLIPS:
            positive ^= values[:, i] == 0
    return values, (positive ^ (values[:, 0] < 2)).astype(np.intp)


def generate(rows: int = EXAMPLE_ROWS, seed: int = 0) -> pd.DataFrame:
    """The domain as a table. With the defaults, this is the bundled example."""
    values, labels = draw(rows, np.random.default_rng(seed))
    columns = {
        name: np.array(words)[values[:, i]] for i, (name, words) in enumerate(VALUES.items())
    }
    return pd.DataFrame({**columns, "class": np.array(CLASSES)[labels]})


def knowledge() -> Knowledge:
    """The domain's true uniformities for the paper's four biases."""
    statements = []
    for attributes in PAPER:
        # Each flip that a bias cannot see shrinks its edge over chance.
        unseen = [NOISE, *(chance for name, chance in FLIPS.items() if name not in attributes)]
        edge = math.prod(1 - 2 * chance for chance in unseen) if "location" in attributes else 0
        statements.append(Statement(attributes, round((1 + edge**2) / 2, 12)))
    sizes = {name: len(words) for name, words in VALUES.items()}
    return Knowledge(len(CLASSES), sizes, tuple(statements), C)


TRAINING_EXAMPLES = 100
TEST_EXAMPLES = 40
CHECKPOINTS = (0, 5, *range(10, TRAINING_EXAMPLES + 1, 10))

CAVEAT = (
    "The paper does not give its domain or the details of ID*, so both are ours. The domain was "
    "made to have the paper's four expected accuracies and its crossover near γ = 0.999, so only "
    "the measured accuracies test anything."
)
# The paper's domain may have had an attribute of many values, which draws information gain to it;
# or its ID* may have split on every attribute. Neither reading was fitted to the paper's figure.
IRRELEVANT_VALUES = 100
READINGS = (
    f"ID*, with an irrelevant attribute of {IRRELEVANT_VALUES} values added",
    "A learner that memorises each combination of values",
)
ALL = "all"
AGREEMENT = 2.0  # correct of 40; about the spread of one run, since the paper gives no errors
UNWATCHED = Monitor()


@dataclass(frozen=True)
class Row:
    """A line of Figure 2. The correct predictions and their standard error are out of 40."""

    attributes: str
    paper_expected_accuracy: float
    expected_accuracy: float
    paper_correct: float
    correct: float
    standard_error: float | None


@dataclass(frozen=True)
class Reading:
    """All attributes, under another reading of what the paper leaves open. Out of 40."""

    reading: str
    correct: float
    standard_error: float | None


@dataclass(frozen=True)
class Reproduction:
    """Figure 1 is `learning_curves` (correct out of 40), 2 is `rows`, and 3 is `value_curves`."""

    runs: int
    learning_curves: tuple[Curve, ...]
    rows: tuple[Row, ...]
    value_curves: tuple[Curve, ...]
    crossovers: tuple[Crossover, ...]
    caveat: str
    finding: str
    readings: tuple[Reading, ...]
    readings_finding: str


def reproduce(*, runs: int = 200, seed: int = 0, monitor: Monitor = UNWATCHED) -> Reproduction:
    """Each run draws 100 training and 40 test examples, and grows ID* with each bias."""
    whole_number("runs", runs, 1, 100_000)
    random = np.random.default_rng(whole_number("seed", seed, 0, math.inf))
    correct = np.empty((len(PAPER), runs, len(CHECKPOINTS)))
    other_random, otherwise = random.spawn(1)[0], np.empty((len(READINGS), runs))
    for run in range(runs):
        monitor.report(Progress("Grow ID* trees", run, runs))
        correct[:, run] = _one_run(random, monitor)
        otherwise[:, run] = _other_readings(other_random, monitor)
    monitor.report(Progress("Grow ID* trees", runs, runs))
    ranking = Ranker(None, None, knowledge=knowledge()).rank(RankSettings())
    expected = {subset.attributes: subset.expected_accuracy for subset in ranking.subsets}
    value_curves = {curve.name: curve for curve in ranking.value_curves}
    rows, learning, valued = [], [], []
    for (bias, (paper_expected, paper_correct)), ours in zip(PAPER.items(), correct, strict=True):
        name = ALL if len(bias) == len(VALUES) else subset_name(bias)
        mean = ours.mean(axis=0).tolist()
        error = _standard_error(ours[:, -1])
        rows.append(Row(name, paper_expected, expected[bias], paper_correct, mean[-1], error))
        learning.append(Curve(name, tuple(map(float, CHECKPOINTS)), tuple(mean)))
        valued.append(replace(value_curves[subset_name(bias)], name=name))
    readings = [
        Reading(name, float(ours.mean()), _standard_error(ours))
        for name, ours in zip(READINGS, otherwise, strict=True)
    ]
    return Reproduction(
        runs=runs,
        learning_curves=tuple(learning),
        rows=tuple(rows),
        value_curves=tuple(valued),
        crossovers=ranking.crossovers,
        caveat=CAVEAT,
        finding=finding(rows),
        readings=tuple(readings),
        readings_finding=readings_finding(rows, readings),
    )


def readings_finding(rows: Sequence[Row], readings: Sequence[Reading]) -> str:
    """How much of the paper's collapse each reading brings back."""
    paper_drop = max(row.paper_correct for row in rows) - PAPER[tuple(VALUES)][1]
    drops = (f"{max(row.correct for row in rows) - reading.correct:.1f}" for reading in readings)
    return (
        f"Under these readings, all attributes trail the best bias by {listed(drops)}, against the "
        f"paper's {paper_drop:.1f}. They are guesses at what the paper leaves open, and were not "
        "tuned to its figure."
    )


def finding(rows: Sequence[Row]) -> str:
    """Which of the paper's measured accuracies recur, and whether its collapse does."""
    near = [row for row in rows if abs(row.correct - row.paper_correct) <= AGREEMENT]
    far = [row for row in rows if row not in near]
    everything = next(row for row in rows if row.attributes == ALL)
    paper_drop = max(row.paper_correct for row in rows) - everything.paper_correct
    drop = max(row.correct for row in rows) - everything.correct
    verdict = "recurs" if drop >= paper_drop - AGREEMENT else "does not recur"
    return (
        f"Of the paper's measured accuracies, these recur, to within {AGREEMENT:g} right out of "
        f"{TEST_EXAMPLES}: {_compared(near)}. These do not: {_compared(far)}. "
        f"The collapse with all attributes {verdict}: they trail the best bias by "
        f"{paper_drop:.1f} in the paper, and by {drop:.1f} here."
    )


def _compared(rows: Sequence[Row]) -> str:
    pairs = (f"{r.attributes} ({r.correct:.1f}, paper {r.paper_correct:.1f})" for r in rows)
    return ", ".join(pairs) or "none"


def _one_run(random: np.random.Generator, monitor: Monitor) -> list[list[float]]:
    taught, taught_labels = draw(TRAINING_EXAMPLES, random)
    asked, asked_labels = draw(TEST_EXAMPLES, random)
    correct = []
    for bias in PAPER:
        columns = [list(VALUES).index(name) for name in bias]
        training, test = (taught[:, columns], taught_labels), (asked[:, columns], asked_labels)
        accuracies = learning_curve(training, test, len(CLASSES), CHECKPOINTS, monitor)
        correct.append([TEST_EXAMPLES * accuracy for accuracy in accuracies])
    return correct


def _other_readings(random: np.random.Generator, monitor: Monitor) -> list[float]:
    values, labels = draw(TRAINING_EXAMPLES + TEST_EXAMPLES, random)
    taught, asked = slice(TRAINING_EXAMPLES), slice(TRAINING_EXAMPLES, None)
    wider = np.column_stack([values, random.integers(IRRELEVANT_VALUES, size=len(values))])
    training, test = (wider[taught], labels[taught]), (wider[asked], labels[asked])
    # To ID*, one attribute that names the whole combination is a table to look up.
    cells = np.unique(values, axis=0, return_inverse=True)[1].reshape(-1, 1)
    memorised = (cells[taught], labels[taught]), (cells[asked], labels[asked])
    return [
        TEST_EXAMPLES * learning_curve(seen, new, len(CLASSES), [TRAINING_EXAMPLES], monitor)[0]
        for seen, new in ((training, test), memorised)
    ]


def _standard_error(runs: Floats) -> float | None:
    return float(runs.std(ddof=1)) / math.sqrt(len(runs)) if len(runs) > 1 else None
