"""An oblique tree as plain arrays: growing it, routing rows through it and pruning it."""

from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError

CHUNK_CELLS = 1_000_000


class Nodes(NamedTuple):
    """Nodes in preorder: a subtree is a run of them, and a left child follows its parent."""

    planes: Floats  # a weight for each column, then a constant; positive margins go right
    right: Integers  # the right child; 0 for a leaf
    counts: Integers  # the rows of each class that the node was grown on


def grow(
    X: Floats, y: Integers, n_classes: int, criterion: int, n_restarts: int, n_jumps: int, seed: int
) -> Nodes:
    """Split until each node is pure or no split lowers its impurity."""
    from dstui.learners.oblique.impurity import entropy_terms
    from dstui.learners.oblique.search import split_node

    # Fresh arrays of fixed types, so that one compiled signature serves every caller.
    columns, classes = np.array(X.T, np.float64, order="C"), np.array(y, np.int64)
    generator = np.array([seed], np.uint64)
    search = (criterion, n_restarts, n_jumps, entropy_terms(len(y)), generator)
    planes: list[Floats] = []
    right: list[int] = []
    counts: list[Integers] = []
    waiting = [(np.arange(len(y), dtype=np.int64), np.bincount(classes, minlength=n_classes), -1)]
    while waiting:
        rows, node_counts, right_of = waiting.pop()
        node, plane = len(right), np.zeros(len(columns) + 1)
        if right_of >= 0:
            right[right_of] = node
        planes.append(plane)
        right.append(0)
        counts.append(node_counts)
        if node_counts[classes[rows[0]]] == len(rows):
            continue
        left_counts = np.empty(n_classes, np.int64)
        if n_left := split_node(columns, classes, rows, node_counts, *search, plane, left_counts):
            waiting.append((rows[n_left:], node_counts - left_counts, node))
            waiting.append((rows[:n_left], left_counts, -1))
    return Nodes(np.array(planes), np.array(right), np.array(counts))


def leaves_of(nodes: Nodes, X: Floats) -> Integers:
    """The leaf that each row reaches."""
    planes, right = nodes.planes, nodes.right
    size = len(right)
    # Arrays from a file may hold anything. If every step leads to a later node, the walk ends.
    leads_on = (right == 0) | ((right > np.arange(size)) & (right < size))
    if size == 0 or planes.shape != (size, X.shape[1] + 1) or not leads_on.all():
        raise DstuiError("The oblique tree's nodes are damaged. Fit it again.")
    reached = np.zeros(len(X), np.intp)
    chunk = max(1, CHUNK_CELLS // planes.shape[1])
    for start in range(0, len(X) if right[0] else 0, chunk):
        rows = np.arange(start, min(start + chunk, len(X)))
        while len(rows):
            at = reached[rows]
            plane = planes.take(at, axis=0)
            margins = np.einsum("ij,ij->i", X.take(rows, axis=0), plane[:, :-1]) + plane[:, -1]
            reached[rows] = at = np.where(margins > 0, right[at], at + 1)
            rows = rows[right[at] > 0]
    return reached


def class_shares(nodes: Nodes) -> Floats:
    """Each node's class counts plus one row spread like its parent's, which also settles ties."""
    inner = np.flatnonzero(nodes.right)
    parents = np.zeros(len(nodes.right), np.intp)
    parents[inner + 1] = parents[nodes.right[inner]] = inner
    sizes = nodes.counts.sum(axis=1, keepdims=True)
    return (nodes.counts + (nodes.counts / sizes)[parents]) / (sizes + 1)


def prune(nodes: Nodes, X: Floats, y: Integers) -> Nodes:
    """Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984).

    Of the subtrees got by cutting the weakest links in turn, the smallest of those with the fewest
    errors on the rows X, y, which were set aside.
    """
    ends = _subtree_ends(nodes.right)
    arrivals = np.zeros_like(nodes.counts)
    np.add.at(arrivals, (leaves_of(nodes, X), y), 1)
    arrivals = _subtree_sums(arrivals, ends)
    answers = np.arange(len(ends)), class_shares(nodes).argmax(axis=1)
    grown_errors = nodes.counts.sum(axis=1) - nodes.counts[answers]
    aside_errors = arrivals.sum(axis=1) - arrivals[answers]

    inner, leaf = nodes.right > 0, nodes.right == 0
    fewest = len(y)
    while True:
        if (errors := aside_errors[leaf].sum()) <= fewest:
            fewest, best_inner, best_leaf = errors, inner.copy(), leaf.copy()
        if not inner[0]:
            return _subtree(nodes, best_inner, best_leaf)
        links = np.flatnonzero(inner)
        saved = grown_errors - _subtree_sums(grown_errors * leaf, ends)
        strengths = saved[links] / _subtree_sums(inner, ends)[links]
        # Deepest first, so that a weakest link above another has the last word.
        for node in links[strengths == strengths.min()][::-1]:
            inner[node : ends[node]] = leaf[node : ends[node]] = False
            leaf[node] = True


def _subtree_ends(right: Integers) -> Integers:
    ends = np.arange(1, len(right) + 1)
    for node in np.flatnonzero(right)[::-1]:
        ends[node] = ends[right[node]]
    return ends


def _subtree_sums(values: Integers | Mask, ends: Integers) -> Integers:
    running = values.cumsum(axis=0)
    return running[ends - 1] - running + values


def _subtree(nodes: Nodes, inner: Mask, leaf: Mask) -> Nodes:
    kept = inner | leaf
    right = np.where(inner, (kept.cumsum() - 1)[nodes.right], 0)
    return Nodes(nodes.planes[kept], right[kept], nodes.counts[kept])
