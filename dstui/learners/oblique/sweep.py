"""OC1's line search: the best step for a hyperplane along one direction.

After a step t, a row lies on the right if margin + t × slope > 0, so it changes side at its
crossing, -margin / slope. Sorting the crossings and moving one row at a time tries every split on
the line. Indices are unsigned in the hot loops, which spares numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.compiling import kernel
from dstui.learners.oblique.impurity import (
    class_term,
    counted_impurity,
    has_running_sums,
    running_impurity,
    side_sums,
)

BUCKETS_PER_ROW = 4
FLAT_SLOPE = 1e-12


class Node(NamedTuple):
    """The classes of a node's rows, and working space for sweeps over them."""

    criterion: int
    labels: Integers
    totals: Integers
    entropies: Floats
    left: Integers
    crossings: Floats
    moves: Integers  # twice the row's label, plus 1 if it crosses to the left
    sorted_crossings: Floats
    sorted_moves: Integers
    buckets: Integers
    bucket_starts: Integers


@kernel
def new_node(criterion: int, labels: Integers, totals: Integers, entropies: Floats) -> Node:
    n_rows = len(labels)
    return Node(
        criterion,
        labels,
        totals,
        entropies,
        np.empty(len(totals), np.int64),
        np.empty(n_rows, np.float64),
        np.empty(n_rows, np.int64),
        np.empty(n_rows + 1, np.float64),
        np.empty(n_rows, np.int64),
        np.empty(n_rows, np.int32),
        np.empty(BUCKETS_PER_ROW * n_rows + 1, np.int32),
    )


@kernel
def sweep(node: Node, margins: Floats, slopes: Floats, tolerance: float) -> tuple[float, float]:
    """The lowest impurity on the line, and a step midway between the two crossings around it.

    Crossings within `tolerance` of each other (relative, past 1) count as one.
    """
    labels, left, crossings, moves = node.labels, node.left, node.crossings, node.moves
    for label in range(len(left)):
        left[label] = 0
    count = np.uint64(0)
    for row in range(len(labels)):
        margin, slope, label = margins[row], slopes[row], labels[row]
        crosses = abs(slope) > FLAT_SLOPE
        left[np.uint64(label)] += (slope if crosses else -margin) >= 0
        crossings[count] = -margin / slope
        moves[count] = 2 * label + (slope < 0)
        count += np.uint64(crosses)
    n_crossings = int(np.int64(count))
    _sort_crossings(node, n_crossings)
    lowest, passed = _lowest_impurity(node, n_crossings, tolerance)

    ordered = node.sorted_crossings
    if n_crossings == 0:
        return lowest, 0.0
    if passed == 0:
        return lowest, ordered[0] - 1 - abs(ordered[0])
    below, above = ordered[passed - 1], ordered[passed]
    if passed == n_crossings:
        return lowest, below + 1 + abs(below)
    middle = (below + above) / 2
    return lowest, middle if middle < above else below


@kernel
def _sort_crossings(node: Node, count: int) -> None:
    """Deal the crossings into ordered buckets, then finish with a Shell sort."""
    crossings, moves, buckets, starts = node.crossings, node.moves, node.buckets, node.bucket_starts
    ordered, ordered_moves = node.sorted_crossings, node.sorted_moves
    n_buckets = BUCKETS_PER_ROW * count
    for bucket in range(n_buckets + 1):
        starts[bucket] = 0
    # Crossings are ratios, with heavy tails that x / (1 + |x|) spreads about evenly.
    for i in range(count):
        place = (crossings[i] / (1 + abs(crossings[i])) + 1) * (n_buckets / 2)
        buckets[i] = np.int32(place if place < n_buckets else n_buckets)
    fullest = 0
    for i in range(count):
        starts[np.uint32(buckets[i])] += 1
        fullest = max(fullest, starts[np.uint32(buckets[i])])
    end = 0
    for bucket in range(n_buckets + 1):
        end += starts[bucket]
        starts[bucket] = end
    for i in range(count):
        own = np.uint32(buckets[i])
        starts[own] -= 1
        ordered[np.uint32(starts[own])] = crossings[i]
        ordered_moves[np.uint32(starts[own])] = moves[i]

    gap = 1
    while gap * 16 < fullest:
        gap = 3 * gap + 1
    while gap > 0:
        for i in range(gap, count):
            crossing, move, at = ordered[np.uint64(i)], ordered_moves[np.uint64(i)], i
            while at >= gap and ordered[np.uint64(at - gap)] > crossing:
                ordered[np.uint64(at)] = ordered[np.uint64(at - gap)]
                ordered_moves[np.uint64(at)] = ordered_moves[np.uint64(at - gap)]
                at -= gap
            ordered[np.uint64(at)], ordered_moves[np.uint64(at)] = crossing, move
        gap //= 3
    ordered[count] = np.inf


@kernel
def _lowest_impurity(node: Node, count: int, tolerance: float) -> tuple[float, int]:
    """The lowest impurity along the sorted crossings, and how many of them lie before it."""
    criterion, left, totals, entropies = node.criterion, node.left, node.totals, node.entropies
    ordered, moves, n_rows = node.sorted_crossings, node.sorted_moves, len(node.labels)
    running = has_running_sums(criterion)
    n_left, left_sum, right_sum = side_sums(criterion, left, totals, entropies)
    if running:
        lowest = running_impurity(
            criterion, n_left, n_rows - n_left, left_sum, right_sum, entropies
        )
    else:
        lowest = counted_impurity(criterion, n_left, n_rows - n_left, left, totals)
    passed = 0
    for i in range(count):
        label, change = moves[i] >> 1, 2 * (moves[i] & 1) - 1
        on_left = left[np.uint64(label)]
        left[np.uint64(label)] = on_left + change
        n_left += change
        if running:
            on_right = totals[np.uint64(label)] - on_left
            left_sum += class_term(criterion, label, on_left + change, entropies) - class_term(
                criterion, label, on_left, entropies
            )
            right_sum += class_term(criterion, label, on_right - change, entropies) - class_term(
                criterion, label, on_right, entropies
            )
            value = running_impurity(
                criterion, n_left, n_rows - n_left, left_sum, right_sum, entropies
            )
        else:
            value = counted_impurity(criterion, n_left, n_rows - n_left, left, totals)
        apart = ordered[i + 1] - ordered[i] > tolerance * (1 + abs(ordered[i]))
        if apart & (value < lowest):
            lowest, passed = value, i + 1
    return lowest, passed
