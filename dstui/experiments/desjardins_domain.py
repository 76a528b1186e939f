"""A domain of our own that has the expected accuracies of desJardins' Figure 2."""

import math

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.pbe.knowledge import Knowledge, Statement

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
