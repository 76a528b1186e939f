"""Boosted trees on columns that are binned once, however many sets of them are tried.

Measuring fits thousands, most of them too small for LightGBM. A tree serves all classes at once,
with a step for each in every leaf. Its loops are plain ones, which numba compiles fastest, and hot
indices are unsigned, which spares a test for negative ones.
"""

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.compiling import kernel
from dstui.pbe.measure.regression import chances_of, truth_of
from dstui.tables.coding import Coded

MANY_EXAMPLES = 1_000
MANY_COLUMNS = 300

MOST_BINS = 256
RIDGE = 1.0
FEW_VALUES = 8
RARE_ROWS = 10  # among more than a few values, those with fewer rows in a leaf stay together
PRIOR_WEIGHT = 5.0
LEAST_MERIT = 1e-9


class Booster:
    """Only the `seen` rows place the bins."""

    def __init__(self, table: Coded, seen: Integers) -> None:
        self.nominal = np.array(table.schema.nominal, dtype=bool)
        bins = 16 if len(self.nominal) > MANY_COLUMNS else 64
        self.codes = np.empty(table.values.shape[::-1], dtype=np.uint8)
        for i, column in enumerate(table.values.T):
            is_nominal = self.nominal[i]
            self.codes[i] = _by_value(column, seen) if is_nominal else _by_size(column, seen, bins)
        self._sizes = self.codes.max(axis=1).astype(np.int64) + 1

    def fitted(
        self, used: Integers, taught: Integers, y: Integers, asked: Integers, quick: bool
    ) -> tuple[Floats, Floats]:
        """The asked rows' chances, and what each used column gained the trees."""
        truth = np.ascontiguousarray(truth_of(y))
        counts, free = np.bincount(y), truth.shape[1]
        rounds, rate, leaves, least_rows = effort(y, quick)
        if free > 1:  # every class steps as if the others stood still, which overshoots
            rate *= (free - 1) / free
        starts = np.concatenate([[0], self._sizes[used].cumsum()]).astype(np.uint32)
        codes = self.codes[used].take(np.concatenate([taught, asked]), axis=1)
        bins, nominal = np.add(codes.T, starts[:-1], order="C"), self.nominal[used]
        scores = np.tile(np.log(counts / counts[0])[-free:], (len(bins), 1))
        slopes, gains = np.ones((len(y), 2 * free + 1)), np.zeros(len(used))
        sums = np.empty((leaves, starts[-1], 2 * free + 1))
        for _ in range(rounds):
            chances = chances_of(scores[: len(y)])
            slopes[:, :free], slopes[:, free:-1] = truth - chances, chances * (1 - chances)
            grow(bins, starts, nominal, slopes, least_rows, rate, sums, scores, gains)
        return chances_of(scores[len(y) :]), gains


def effort(y: Integers, quick: bool) -> tuple[int, float, int, int]:
    """The rounds, their rate, the leaves of a tree, and the fewest rows in a leaf."""
    classes, many = int(y.max()) + 1, len(y) >= MANY_EXAMPLES
    rounds = 10 if quick else 40 if many else 25
    rate = (6 if many and not quick else 4.5) / rounds
    leaves = (10 if many else 8) + 2 * (classes - 2)
    return rounds, rate, leaves, int(np.clip(len(y) // (20 * classes), 3, 20))


def _by_value(column: Floats, seen: Integers) -> Integers:
    """A bin for each of the commonest values, a gap among them, and bin 0 for the rest."""
    values = np.where(np.isnan(column), 0, column + 2).astype(np.intp)  # UNSEEN is -1
    counts = np.bincount(values[seen], minlength=values.max() + 1)
    common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_BINS - 1)]
    bins = np.zeros(len(counts), dtype=np.intp)
    bins[common] = 1 + np.arange(len(common))
    return bins[values]


def _by_size(column: Floats, seen: Integers, bins: int) -> Integers:
    """Bins of about equal rows, and bin 0 for gaps."""
    gaps = np.isnan(column)
    values, counts = np.unique(column[seen[~gaps[seen]]], return_counts=True)
    ends = np.arange(len(values) - 1)
    if len(values) > bins:
        # A very common value counts as one bin, so that a column of mostly zeros gets the rest.
        running = np.minimum(counts, counts.sum() / bins).cumsum()
        ends = np.flatnonzero(np.diff((running * bins / running[-1] - 1e-9).astype(int)))
    cuts = values[ends] / 2 + values[ends + 1] / 2
    return np.where(gaps, 0, 1 + np.searchsorted(cuts, column))


@kernel
def grow(
    bins: Integers,
    starts: Integers,
    nominal: Mask,
    slopes: Floats,
    least_rows: int,
    rate: float,
    sums: Floats,
    scores: Floats,
    gains: Floats,
) -> None:
    """Splits the leaf that gains most until there are enough, and adds to `scores` and `gains`.

    `bins` is rows × columns, with column j's numbered from `starts[j]`. The first rows teach: for
    each, `slopes` has the error in every score, the loss's curvature in every score, and a 1. The
    other rows are only scored. `sums` is room for leaves × bins of slopes.
    """
    leaves, taught, free = len(sums), len(slopes), scores.shape[1]
    rows = np.empty(len(bins), np.uint32)  # leaf by leaf, and in each the teaching ones first
    spare = np.empty(len(bins), np.uint32)
    for i in range(len(rows)):
        rows[i] = i
    # For each leaf: its span of `rows`, how many of them teach, and its best split.
    firsts, ends = np.empty(leaves, np.uint32), np.empty(leaves, np.uint32)
    counts, columns = np.empty(leaves, np.uint32), np.empty(leaves, np.uint32)
    merits, cuts = np.empty(leaves), np.empty(leaves)
    keys, work, order = np.empty(MOST_BINS), np.empty(MOST_BINS), np.empty(MOST_BINS, np.uint32)
    firsts[0], ends[0], counts[0] = 0, len(rows), taught
    _add_up(bins, rows[:taught], slopes, sums[0])
    old, new = 0, 0
    while new + 1 < leaves:
        for leaf in range(old, new + 1, new - old if new else 1):
            merits[leaf] = LEAST_MERIT
            for j in range(len(nominal) if counts[leaf] >= 2 * least_rows else 0):
                own = sums[leaf, starts[j] : starts[j + 1]]
                filled = _line_up(own, nominal[j], keys, order)
                merit, cut = _best_cut(own, keys, order[:filled], least_rows, work)
                if merit > merits[leaf] + LEAST_MERIT:
                    merits[leaf], cuts[leaf], columns[leaf] = merit, cut, j
        for leaf in range(new + 1):
            if merits[leaf] > merits[old]:
                old = leaf
        if merits[old] <= LEAST_MERIT:
            break
        new, column = new + 1, columns[old]
        gains[column] += merits[old]
        _line_up(sums[old, starts[column] : starts[column + 1]], nominal[column], keys, order)
        cut, start, first, end = cuts[old], starts[column], firsts[old], ends[old]
        left, right, moved = np.uint64(first), np.uint64(0), 0
        for row in rows[first:end]:
            goes = keys[bins[row, column] - start] > cut
            rows[left], spare[right] = row, row
            left, right = left + np.uint64(not goes), right + np.uint64(goes)
            moved += goes & (row < taught)
        for i in range(right):
            rows[left + i] = spare[i]
        # The new leaf is the smaller side, and the larger one's sums are what is left.
        small, large = (new, old) if 2 * moved <= counts[old] else (old, new)
        counts[large], counts[small] = counts[old] - moved, moved
        firsts[large], ends[large], firsts[small], ends[small] = first, left, left, end
        _add_up(bins, rows[firsts[new] : firsts[new] + counts[new]], slopes, sums[new])
        larger, smaller = sums[old].reshape(-1), sums[new].reshape(-1)
        for i in range(len(larger)):
            larger[i] -= smaller[i]
    for leaf in range(new + 1):
        for k in range(free):
            error, curvature = 0.0, RIDGE
            for b in range(starts[1]):
                error, curvature = error + sums[leaf, b, k], curvature + sums[leaf, b, free + k]
            step = rate * error / curvature
            for row in rows[firsts[leaf] : ends[leaf]]:
                scores[row, k] += step


@kernel
def _add_up(bins: Integers, rows: Integers, slopes: Floats, sums: Floats) -> None:
    width, flat = slopes.shape[1], sums.reshape(-1)
    for i in range(len(flat)):
        flat[i] = 0
    for row in rows:
        if width == 3:  # two classes, in half the time
            error, curvature = slopes[row, 0], slopes[row, 1]
            for j in range(bins.shape[1]):
                b = bins[row, j]
                sums[b, 0] += error
                sums[b, 1] += curvature
                sums[b, 2] += 1
        else:
            for j in range(bins.shape[1]):
                b = bins[row, j]
                for k in range(width):
                    sums[b, k] += slopes[row, k]


@kernel
def _line_up(sums: Floats, nominal: bool, keys: Floats, order: Integers) -> int:
    """Gives each bin a key, puts the bins that have rows in order of it, and counts them.

    Categories line up by their error in the score that they explain best.
    """
    size, free, filled = len(sums), sums.shape[1] // 2, 0
    if not nominal:
        for b in range(size):
            keys[b], order[filled] = b, b
            filled += sums[b, 2 * free] > 0
        return filled
    lead, most = 0, 0.0
    for k in range(free):
        explained = 0.0
        for b in range(size):
            explained += sums[b, k] * sums[b, k] / (sums[b, free + k] + PRIOR_WEIGHT)
        if explained > most:
            lead, most = k, explained
    for b in range(size):
        keys[b] = 0
        if sums[b, 2 * free] >= (RARE_ROWS if size > FEW_VALUES + 1 else 1):
            keys[b] = sums[b, lead] / (sums[b, free + lead] + PRIOR_WEIGHT)
        if sums[b, 2 * free]:
            place = filled
            while place and keys[order[place - 1]] > keys[b]:
                order[place] = order[place - 1]
                place -= 1
            order[place] = b
            filled += 1
    return filled


@kernel
def _best_cut(
    sums: Floats, keys: Floats, order: Integers, least_rows: int, merits: Floats
) -> tuple[float, float]:
    """The largest fall in the loss, to second order, and the key at which to cut for it."""
    free, rows = sums.shape[1] // 2, 0.0
    for i in range(len(order)):
        merits[i] = 0
        rows += sums[order[i], 2 * free]
    for k in range(free):
        errors, curvatures, error, curvature = 0.0, 0.0, 0.0, 0.0
        for b in order:
            errors, curvatures = errors + sums[b, k], curvatures + sums[b, free + k]
        for i in range(len(order)):
            error, curvature = error + sums[order[i], k], curvature + sums[order[i], free + k]
            rest, left, right = errors - error, curvature + RIDGE, curvatures - curvature + RIDGE
            merits[i] += (error * error * right + rest * rest * left) / (left * right)
    best, cut, count = 0.0, 0.0, 0.0
    for i in range(len(order) - 1):
        count += sums[order[i], 2 * free]
        merit = merits[i] - merits[len(order) - 1]  # the last "cut" leaves the rows together
        below, above = keys[order[i]], keys[order[i + 1]]
        if merit > best and least_rows <= count <= rows - least_rows and below < above:
            best, cut = merit, (below + above) / 2
    return best, cut
