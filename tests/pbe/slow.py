"""Slow, obvious versions of the maths, and the tables that the PBE tests share."""

import math
from collections import Counter, defaultdict
from itertools import permutations, product

import numpy as np

from dstui.tables.coding import Coded
from dstui.tables.schema import Schema


def coded(values, *, nominal=True, names=None):
    values = np.asarray(values, dtype=float)
    names = names or [f"x{i}" for i in range(values.shape[1])]
    categories = tuple(map(str, range(int(np.nanmax(values)) + 1))) if nominal else None
    return Coded(Schema(tuple(names), (categories,) * len(names)), values)


def graded(rows=400, seed=0):
    """Five columns: x0 decides the class, x1 sometimes flips it, and x2 is a noisy copy of x0."""
    random = np.random.default_rng(seed)
    values = random.integers(4, size=(rows, 5))
    values[:, 1] = np.where(random.random(rows) < 0.12, 0, random.integers(1, 4, rows))
    values[:, 2] = np.where(random.random(rows) < 0.6, values[:, 0], values[:, 2])
    return coded(values), ((values[:, 0] < 2) ^ (values[:, 1] == 0)).astype(int)


def monk():
    values = np.array(list(product([1, 2, 3], [1, 2, 3], [1, 2], [1, 2, 3], [1, 2, 3, 4], [1, 2])))
    return values, ((values[:, 0] == values[:, 1]) | (values[:, 4] == 1)).astype(int)


def cells(values, y, columns):
    found = defaultdict(list)
    for row, label in zip(values[:, list(columns)].tolist(), y.tolist(), strict=True):
        found[tuple(row)].append(label)
    return list(found.values())


def agreement(labels):
    return np.mean([a == b for a, b in permutations(labels, 2)])


def uniformity(values, y, columns):
    overall = agreement(y.tolist())
    return sum(
        len(cell) / len(y) * (agreement(cell) if len(cell) > 1 else overall)
        for cell in cells(values, y, columns)
    )


def equation_7(u, n):
    return (1 + math.sqrt(max(1 - n + n * (n - 1) * u, 0))) / n


def equation_13(p, n, needs, gamma):
    return -1 / math.log(gamma) * (gamma**needs * (p - 1 / n) + gamma / n)


def smooth(values, y, columns, gamma):
    rows = len(y)
    horizon = sum(t * gamma**t for t in range(rows)) / sum(gamma**t for t in range(rows))
    h = horizon / (rows - 1)
    odds = {j: (n / rows) ** math.sqrt(1 + horizon / 2) for j, n in Counter(y.tolist()).items()}
    w = {j: odd / sum(odds.values()) for j, odd in odds.items()}
    total = 0
    for cell in cells(values, y, columns):
        m, counts = len(cell), Counter(cell)
        v = sum(n * w[j] for j, n in counts.items()) / m
        if m > 1:
            mates, one, many = h * (m - 1), agreement(cell), max(counts.values()) / m
            v = (v + mates * (many - (many - one) / (1 + 0.2 * mates))) / (1 + mates)
        ceiling = sum(n / m * (1 - (1 - w[j]) / (1 + h * (n - 1))) for j, n in counts.items())
        total += m / rows * min(v, ceiling)
    return total


def entropy(labels):
    return -sum(n / len(labels) * math.log2(n / len(labels)) for n in Counter(labels).values())
