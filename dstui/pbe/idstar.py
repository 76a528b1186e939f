"""ID*, an incremental, probabilistic ID3. The paper names it; the details are our choices."""

from dataclasses import dataclass, field

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.study import x_log_x

PARENT_WEIGHT = 0.01  # in examples: enough to break a tie, never to overrule one


@dataclass(eq=False)
class _Node:
    examples: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    attribute: int | None = None
    children: dict[int, "_Node"] = field(default_factory=dict)


class IDStar:
    """A tree with a branch per value, split by information gain and never pruned.

    New examples pass down the tree, and a subtree is regrown only when its best attribute
    changes. As in Utgoff's ID5R, the tree is always the one that ID3 would grow from scratch.
    """

    def __init__(self, attributes: int, classes: int) -> None:
        self.classes = classes
        self._values: Integers = np.empty((0, attributes), dtype=np.int64)
        self._labels: Integers = np.empty(0, dtype=np.int64)
        self._root = _Node()

    def learn(self, values: Integers, labels: Integers) -> None:
        """Add examples: rows × attributes of value numbers, and their class positions."""
        arrivals: list[tuple[_Node, Integers]]
        arrivals = [(self._root, len(self._labels) + np.arange(len(labels)))]
        self._values = np.concatenate([self._values, values])
        self._labels = np.concatenate([self._labels, labels])
        while arrivals:
            node, new = arrivals.pop()
            node.examples = np.concatenate([node.examples, new])
            best = self._best_attribute(node.examples)
            if best != node.attribute:
                node.attribute, node.children, new = best, {}, node.examples
            if best is not None:
                branches = self._values[new, best]
                for value in set(branches.tolist()):
                    child = node.children.setdefault(value, _Node())
                    arrivals.append((child, new[branches == value]))

    def probabilities(self, values: Integers) -> Floats:
        """Rows × classes: the class shares at the deepest node that each row reaches."""
        found = np.empty((len(values), self.classes))
        visits = [(self._root, np.arange(len(values)), np.full(self.classes, 1 / self.classes))]
        while visits:
            node, rows, inherited = visits.pop()
            counts = np.bincount(self._labels[node.examples], minlength=self.classes)
            shares = (counts + PARENT_WEIGHT * inherited) / (len(node.examples) + PARENT_WEIGHT)
            found[rows] = shares
            if node.attribute is not None:
                branches = values[rows, node.attribute]
                for value in node.children.keys() & set(branches.tolist()):
                    visits.append((node.children[value], rows[branches == value], shares))
        return found

    def accuracy(self, values: Integers, labels: Integers) -> float:
        """The share of rows whose class is the likeliest. Tied classes share the credit."""
        probabilities = self.probabilities(values)
        named = probabilities == probabilities.max(axis=1, keepdims=True)
        return float(np.mean(named[np.arange(len(labels)), labels] / named.sum(axis=1)))

    def _best_attribute(self, examples: Integers) -> int | None:
        """None for a pure node, or one that no attribute splits. A tie goes to the first."""
        labels = self._labels[examples]
        if len(labels) < 2 or (labels == labels[0]).all():
            return None
        values = self._values[examples]
        usable = np.flatnonzero((values != values[0]).any(axis=0))
        if len(usable) < 2:
            return int(usable[0]) if len(usable) else None
        span = int(values.max()) + 1
        branch = values[:, usable] + np.arange(len(usable)) * span

        def bits(keys: Integers, per_attribute: int) -> np.ndarray:
            present, counts = np.unique(keys, return_counts=True)
            return np.bincount(present // per_attribute, x_log_x(counts))

        by_class = branch * self.classes + labels[:, None]
        remaining = bits(branch, span) - bits(by_class, span * self.classes)
        return int(usable[remaining.round(9).argmin()])
