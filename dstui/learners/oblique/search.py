"""OC1's search for the split of one node (Murthy, Kasif and Salzberg, 1994, section 3).

A plane is one weight a column and then a constant; rows with a positive margin go right.
"""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.compiling import kernel
from dstui.learners.oblique.impurity import impurity
from dstui.learners.oblique.sweep import Node, new_node, sweep

MAX_LEVEL_MOVES = 10
SAME_IMPURITY = 1e-6
SAME_CROSSING = 1e-9
MIN_SPREAD = 1e-150


@kernel
def split_node(
    columns: Floats,
    classes: Integers,
    rows: Integers,
    counts: Integers,
    criterion: int,
    n_restarts: int,
    n_jumps: int,
    entropies: Floats,
    generator: Integers,
    plane: Floats,
    left_counts: Integers,
) -> int:
    """Fill in the best `plane` and its `left_counts`, and move the left side's `rows` to the front.

    Returns the number of rows on the left: 0 if no split lowers the impurity. With no restarts the
    split is axis-parallel. `generator` holds the random state, and is advanced.
    """
    n_columns, n_rows = len(columns), len(rows)
    node = _ranked_node(criterion, classes, rows, counts, entropies)
    margins, slopes = np.empty(n_rows, np.float64), np.empty(n_rows, np.float64)
    for label in range(len(node.left)):
        node.left[label] = 0
    lowest, best_column, threshold = impurity(criterion, node.left, node.totals, entropies), -1, 0.0
    for column in range(n_columns):
        for i in range(n_rows):
            margins[i], slopes[i] = columns[column, rows[i]], -1.0
        value, step = sweep(node, margins, slopes, 0.0)
        if value < lowest - SAME_IMPURITY:
            lowest, best_column, threshold = value, column, step
    for column in range(n_columns):
        plane[column] = 1.0 if column == best_column else 0.0
    plane[n_columns] = -threshold

    if n_restarts > 0 and n_rows > 2 * n_columns:
        tilted = _oblique_plane(node, columns, rows, plane, lowest, n_restarts, n_jumps, generator)
        # Judged afresh in the columns' own units, as prediction will use it.
        _raw_margins(columns, rows, tilted, margins)
        if _impurity_of(node, margins) < lowest - SAME_IMPURITY:
            for column in range(n_columns + 1):
                plane[column] = tilted[column]

    _raw_margins(columns, rows, plane, margins)
    for label in range(len(left_counts)):
        left_counts[label] = 0
    n_left = 0
    for i in range(n_rows):
        if margins[i] <= 0:
            left_counts[classes[rows[i]]] += 1
            rows[i], rows[n_left] = rows[n_left], rows[i]
            n_left += 1
    return n_left if n_left < n_rows else 0


@kernel
def _ranked_node(
    criterion: int, classes: Integers, rows: Integers, counts: Integers, entropies: Floats
) -> Node:
    """Number the classes present from the most frequent down, as the variance measure requires."""
    ranks, n_present = np.empty(len(counts), np.int64), 0
    for label in range(len(counts)):
        ranks[label] = 0
        if counts[label] > 0:
            n_present += 1
            for other in range(len(counts)):
                ranks[label] += counts[other] + (other < label) > counts[label]
    labels, totals = np.empty(len(rows), np.int64), np.empty(n_present, np.int64)
    for i in range(len(rows)):
        labels[i] = ranks[classes[rows[i]]]
        totals[labels[i]] = counts[classes[rows[i]]]
    return new_node(criterion, labels, totals, entropies)


@kernel
def _oblique_plane(
    node: Node,
    columns: Floats,
    rows: Integers,
    axis_plane: Floats,
    axis_impurity: float,
    n_restarts: int,
    n_jumps: int,
    generator: Integers,
) -> Floats:
    """The best local minimum from the axis-parallel plane and from `n_restarts` - 1 random ones."""
    n_columns, n_rows = len(columns), len(rows)
    # The columns that vary here, centred and scaled, then a column of ones for the constant.
    scaled = np.empty((n_columns + 1, n_rows), np.float64)
    sources = np.empty(n_columns, np.int64)
    centres, spreads = np.empty(n_columns, np.float64), np.empty(n_columns, np.float64)
    weights, width = np.empty(n_columns + 1, np.float64), 0
    constant = axis_plane[n_columns]
    for column in range(n_columns):
        first, offset, spread = columns[column, rows[0]], 0.0, 0.0
        for row in rows:
            offset += columns[column, row] - first
        centre = first + offset / n_rows
        for row in rows:
            spread += abs(columns[column, row] - centre) / n_rows
        if spread > MIN_SPREAD:
            for i in range(n_rows):
                scaled[width, i] = (columns[column, rows[i]] - centre) / spread
            sources[width], centres[width], spreads[width] = column, centre, spread
            weights[width] = axis_plane[column] * spread
            constant += axis_plane[column] * centre
            width += 1
    for i in range(n_rows):
        scaled[width, i] = 1.0
    weights[width] = constant

    plane = np.empty(n_columns + 1, np.float64)
    for column in range(n_columns + 1):
        plane[column] = axis_plane[column]
    lowest, perfect = axis_impurity, _perfect_impurity(node)
    for restart in range(n_restarts):
        if lowest <= perfect or width < 2:
            break
        if restart > 0:
            _randomise(weights, generator)
        value = climb(node, scaled[: width + 1], weights, n_jumps, generator)
        if value < lowest - SAME_IMPURITY:
            lowest, plane[n_columns] = value, weights[width]
            for i in range(width):
                plane[sources[i]] = weights[i] / spreads[i]
                plane[n_columns] -= plane[sources[i]] * centres[i]
    return plane


@kernel
def climb(node: Node, scaled: Floats, weights: Floats, n_jumps: int, generator: Integers) -> float:
    """Move `weights` to a local minimum that `n_jumps` random directions fail to leave."""
    width, n_rows = scaled.shape
    margins, slopes = np.empty(n_rows, np.float64), np.empty(n_rows, np.float64)
    direction = np.empty(width, np.float64)
    _project(scaled, weights, margins)
    _rescale(weights, width, margins)
    current = _impurity_of(node, margins)
    failures, level_moves, column = 0, 0, 0
    while failures < width + n_jumps:
        jumping = failures >= width
        if jumping:
            _randomise(direction, generator)
            _project(scaled, direction, slopes)
        else:
            for i in range(width):
                direction[i] = 1.0 if i == column else 0.0
            for i in range(n_rows):
                slopes[i] = scaled[column, i]
            column = (column + 1) % width
        value, step = sweep(node, margins, slopes, SAME_CROSSING)
        if value < current - SAME_IMPURITY:
            current, failures, level_moves = value, 0, 0
        else:
            failures += 1
            if jumping or value > current + SAME_IMPURITY:
                continue
            if _uniform(generator) * MAX_LEVEL_MOVES < level_moves:
                continue
            level_moves += 1
        for i in range(width):
            weights[i] += step * direction[i]
        for i in range(n_rows):
            margins[i] += step * slopes[i]
        _rescale(weights, width, margins)
    return current


@kernel
def _rescale(weights: Floats, width: int, margins: Floats) -> None:
    """Keep the same plane at unit length, the scale that the sweep's sort and tolerance suit."""
    squares = 0.0
    for i in range(width):
        squares += weights[i] * weights[i]
    factor = 1 / np.sqrt(squares) if squares > 0 else 1.0
    for i in range(width):
        weights[i] *= factor
    for i in range(len(margins)):
        margins[i] *= factor


@kernel
def _project(scaled: Floats, weights: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0.0
    for column in range(len(scaled)):
        weight = weights[column]
        for i in range(len(out)):
            out[i] += weight * scaled[column, i]


@kernel
def _raw_margins(columns: Floats, rows: Integers, plane: Floats, out: Floats) -> None:
    for i in range(len(rows)):
        out[i] = plane[len(columns)]
    for column in range(len(columns)):
        if plane[column] != 0:
            for i in range(len(rows)):
                out[i] += plane[column] * columns[column, rows[i]]


@kernel
def _impurity_of(node: Node, margins: Floats) -> float:
    left, labels = node.left, node.labels
    for label in range(len(left)):
        left[label] = 0
    for i in range(len(margins)):
        left[labels[i]] += margins[i] <= 0
    return impurity(node.criterion, left, node.totals, node.entropies)


@kernel
def _perfect_impurity(node: Node) -> float:
    """The impurity of two pure sides, which no further restart could beat."""
    if len(node.totals) != 2:
        return -np.inf
    node.left[0], node.left[1] = node.totals[0], 0
    return impurity(node.criterion, node.left, node.totals, node.entropies)


@kernel
def _randomise(weights: Floats, generator: Integers) -> None:
    for i in range(len(weights)):
        weights[i] = 2 * _uniform(generator) - 1


@kernel
def _uniform(generator: Integers) -> float:
    """The next number in [0, 1) from SplitMix64 (Steele, Lea and Flood, 2014)."""
    generator[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = generator[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
