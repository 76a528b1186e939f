"""OC1's six impurity measures (Murthy, Kasif and Salzberg, 1994, appendix B), compiled.

Each is on the scale of a row count, lower is better, and terms that are the same for every split
of a node are left out. Gini, information gain and variance need only one running sum a side, so
moving a row costs the same for any number of classes.
"""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.compiling import kernel

# The positions in `oblique.CRITERIA`.
TWOING, GINI, INFORMATION_GAIN, MAX_MINORITY, SUM_MINORITY, VARIANCE = range(6)


def entropy_terms(n_rows: int) -> Floats:
    """c log2 c for each count c, rounded to a binary grid so that running sums never drift."""
    counts = np.arange(n_rows + 1.0)
    return np.round(counts * np.log2(np.maximum(counts, 1)) * 2**24) / 2**24


@kernel
def class_term(criterion: int, label: int, count: int, entropies: Floats) -> float:
    """What `count` rows of one class add to their side's running sum."""
    if criterion == GINI:
        return float(count * count)
    if criterion == INFORMATION_GAIN:
        return entropies[np.uint64(count)]
    return float(label * count)


@kernel
def side_sums(
    criterion: int, left: Integers, totals: Integers, entropies: Floats
) -> tuple[int, float, float]:
    """The rows on the left, and each side's running sum."""
    n_left, left_sum, right_sum = 0, 0.0, 0.0
    for label in range(len(totals)):
        n_left += left[label]
        left_sum += class_term(criterion, label, left[label], entropies)
        right_sum += class_term(criterion, label, totals[label] - left[label], entropies)
    return n_left, left_sum, right_sum


@kernel
def running_impurity(
    criterion: int, n_left: int, n_right: int, left_sum: float, right_sum: float, entropies: Floats
) -> float:
    """Gini, information gain or sum of variances, from the running sums."""
    if criterion == INFORMATION_GAIN:
        return (entropies[np.uint64(n_left)] - left_sum) + (
            entropies[np.uint64(n_right)] - right_sum
        )
    if criterion == VARIANCE:
        left_sum, right_sum = left_sum * left_sum, right_sum * right_sum
    return -(left_sum / max(n_left, 1) + right_sum / max(n_right, 1))


@kernel
def counted_impurity(
    criterion: int, n_left: int, n_right: int, left: Integers, totals: Integers
) -> float:
    """Twoing (negated, as it measures goodness) or a minority measure, from the class counts."""
    n_rows = n_left + n_right
    if criterion == TWOING:
        contrast = 0
        for label in range(len(totals)):
            contrast += abs(left[label] * n_rows - totals[label] * n_left)
        return -(float(contrast) * contrast) / (float(n_rows) * max(n_left * n_right, 1))
    most_left, most_right = 0, 0
    for label in range(len(totals)):
        most_left = max(most_left, left[label])
        most_right = max(most_right, totals[label] - left[label])
    if criterion == MAX_MINORITY:
        return float(max(n_left - most_left, n_right - most_right))
    return float(n_rows - most_left - most_right)


@kernel
def has_running_sums(criterion: int) -> bool:
    return criterion in (GINI, INFORMATION_GAIN, VARIANCE)


@kernel
def impurity(criterion: int, left: Integers, totals: Integers, entropies: Floats) -> float:
    """The impurity of a split with these class counts. With an empty side, that of no split."""
    n_left, left_sum, right_sum = side_sums(criterion, left, totals, entropies)
    n_right = -n_left
    for total in totals:
        n_right += total
    if has_running_sums(criterion):
        return running_impurity(criterion, n_left, n_right, left_sum, right_sum, entropies)
    return counted_impurity(criterion, n_left, n_right, left, totals)
