"""Numbers into bins, since the paper's attributes are nominal. All of this is our extension."""

import math

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.learners.features import Features
from dstui.pbe.cells import BinnedRows, rows_per_witness
from dstui.pbe.value import uniformity
from dstui.progress import Monitor
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.coding import Coded

DEPTH = 2
MAX_BINS = 2**DEPTH
MAX_CANDIDATES = 1024


def discretise(
    table: Coded, y: Integers, seen: Integers, monitor: Monitor, stakes: Stakes = NEUTRAL
) -> Integers:
    """Columns × rows of value numbers from 0. Only the `seen` rows place the cuts.

    A gap is a value of its own. A date or a text is binned by its one most telling feature.
    """
    features = Features.learned(table.rows(seen))
    wide, labels = features.apply(table), y[seen]
    grouping = stakes.rows(seen).under(None)  # the bins are the same whatever mistakes cost
    worth = 1 / rows_per_witness(labels, grouping)
    codes = np.empty(wide.values.shape[::-1], dtype=np.int32)
    for i, nominal in enumerate(wide.schema.nominal):
        monitor.check()
        column = np.ascontiguousarray(wide.values[:, i])
        gaps = np.isnan(column)
        if nominal:
            values = np.where(gaps, 0, column + 2).astype(np.intp)  # UNSEEN is -1
        else:
            values = np.ones(len(column), dtype=np.intp)
            for cut in cut_points(column[seen], labels, worth):
                values += column > cut
            values[gaps] = 0
        codes[i] = (np.cumsum(np.bincount(values) > 0) - 1)[values]
    width = len(table.schema.names)
    sources = features.sources(width)
    for i in np.unique(sources[width:]):
        own = codes[sources == i]
        sample = BinnedRows(own[:, seen], labels, int(y.max()) + 1, grouping)
        codes[i] = own[uniformity(sample, sample.tally([(j,) for j in range(len(own))])).argmax()]
    return codes[:width]


def cut_points(column: Floats, y: Integers, worth: float = 1.0) -> list[float]:
    """Fayyad and Irani's MDL cuts, two levels deep, or else one cut at the median.

    A column of at most four values keeps them all: it is probably a code, and its use may show
    only together with other columns. Rows that come in groups are each `worth` less than one.
    """
    known = np.flatnonzero(~np.isnan(column))
    order = known[np.argsort(column[known])]
    values, labels = column[order], y[order]
    edges = np.flatnonzero(values[1:] > values[:-1]) + 1
    if len(edges) >= MAX_BINS:
        edges = edges[:: math.ceil(len(edges) / MAX_CANDIDATES)]
        classes = int(labels.max()) + 1
        block = np.bincount(edges, minlength=len(values)).cumsum()
        counts = np.bincount(block * classes + labels, minlength=(len(edges) + 1) * classes)
        passed = _mdl_edges(counts.reshape(-1, classes), DEPTH, worth)
        edges = edges[passed or [int(np.argmin(np.abs(edges - len(values) / 2)))]]
    below, above = values[edges - 1], values[edges]
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below).tolist()


def _mdl_edges(counts: Integers, depth: int, worth: float) -> list[int]:
    """Of blocks × classes, the blocks after which to cut."""
    if depth == 0 or len(counts) < 2:
        return []
    running = counts.cumsum(axis=0)
    sides = np.array([running, running[-1] - running])
    side_bits = _bits(sides)
    best = int((side_bits[0, :-1] + side_bits[1, :-1]).argmin())
    # Plain numbers from here on, which are faster one at a time.
    total, bits = running[-1].tolist(), float(side_bits[0, -1])
    (left, right), (left_bits, right_bits) = sides[:, best].tolist(), side_bits[:, best].tolist()
    rows, kinds = sum(total), _kinds(total)
    delta = (
        math.log2(3**kinds - 2)
        - kinds * bits / rows
        + _kinds(left) * left_bits / sum(left)
        + _kinds(right) * right_bits / sum(right)
    )
    if worth * (bits - left_bits - right_bits) <= math.log2(max(worth * rows - 1, 1)) + delta:
        return []
    before = _mdl_edges(counts[: best + 1], depth - 1, worth)
    after = _mdl_edges(counts[best + 1 :], depth - 1, worth)
    return [*before, best, *(best + 1 + edge for edge in after)]


def _kinds(counts: list[int]) -> int:
    return len(counts) - counts.count(0)


def _bits(counts: Integers) -> Floats:
    """Rows × entropy, for class counts along the last axis."""
    ones = np.ones(counts.shape[-1])  # a product sums a short axis faster than `sum`
    return x_log_x(counts @ ones) - x_log_x(counts) @ ones


def x_log_x(counts: Integers | Floats) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)), dtype=float)
