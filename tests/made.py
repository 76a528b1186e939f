"""Inputs and odd learners that several tests share."""

import os
import signal
import time

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from sklearn.naive_bayes import GaussianNB

from dstui.decide.decider import Decider
from dstui.insight.insight import Insight
from dstui.selection.build.training import Training
from dstui.selection.history import History
from dstui.stakes import Stakes
from dstui.tables.coding import code
from dstui.tables.formats.opening import read_grid
from dstui.tables.new_rows import type_new_rows
from dstui.tables.settings import ReadSettings

HOSTILE = ["=1+1", "<script>alert(1)</script>", "[/]"]


def parts(rows=90, seed=0, labels=("fail", "pass")):
    """Numeric and nominal columns with gaps; `size` and `metal` bear on the class."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % len(labels)
    metal = np.array(["tin", "zinc", "iron"], dtype=object)[(y + (rng.random(rows) < 0.3)) % 3]
    frame = pd.DataFrame(
        {
            "size": (10 + 2 * y + rng.normal(0, 1.3, rows)).round(2),
            "heat": rng.normal(50, 9, rows).round(1),
            "metal": metal,
            "result": np.array(labels)[y],
        }
    )
    frame.loc[3::17, "heat"] = np.nan
    frame.loc[5::23, "metal"] = None
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def write_parts(path, **options):
    parts(**options).to_csv(path, index=False)
    return str(path)


@st.composite
def histories(draw):
    """Small, so that ties and unseen patterns are common. Returns a history and new answers."""
    m, n, k, c = (draw(st.integers(*ends)) for ends in [(3, 14), (1, 5), (1, 3), (2, 4)])
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    probabilities = rng.dirichlet(np.ones(c), (k, m, n)).astype(np.float32)
    responses = rng.integers(c, size=(m, n))
    history = History(
        tuple("abcde"[:n]),
        rng.integers(c, size=m),
        probabilities.argmax(axis=-1),
        probabilities,
        responses,
        responses * 2 + rng.integers(2, size=(m, n)),
    )
    return history, rng.dirichlet(np.ones(c), (8, n)).astype(np.float32)


def columns_of_noise(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("x")
    return frame.assign(c=rng.choice([*"abcd"], rows), d=rng.choice([*"uvw"], rows))


def audited(frame, error_rates, seed, groups=None, rate=0.5):
    """The insight into models m0, m1… that err at these rates: one, or one for each row."""
    rng = np.random.default_rng([seed, 1])
    y = (rng.random(len(frame)) < rate).astype(int)
    wrong = np.column_stack([rng.random(len(frame)) < chance for chance in error_rates])
    answers = (y[:, None] ^ wrong)[None].astype(np.int16)
    names = tuple(f"m{j}" for j in range(len(error_rates)))
    history = History(
        names, y, answers, np.eye(2, dtype=np.float32)[answers], stakes=Stakes(groups=groups)
    )
    training = Training(code(frame), y, np.array(["no", "yes"], dtype=object), groups)
    return Insight(training, Decider.of(history, "patterns"))


class Broken(GaussianNB):
    def fit(self, X, y):
        print("noise that must not reach the pipe")
        raise RuntimeError("no good")


class Deadly(GaussianNB):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)


class Slow(GaussianNB):
    """Leaves a line in the file named by SLOW_LOG as it starts each fit."""

    def __init__(self, seconds=0.3):
        super().__init__()
        self.seconds = seconds

    def fit(self, X, y):
        if log := os.environ.get("SLOW_LOG"):
            with open(log, "a") as file:
                print(os.getpid(), file=file)
        time.sleep(self.seconds)
        return super().fit(X, y)


def pool_file(path, *entries):
    """An entry is a kind, or a kind and further lines."""
    blocks = (
        f'[[learner]]\nkind = "{e[0]}"\n{e[1]}'
        if isinstance(e, tuple)
        else f'[[learner]]\nkind = "{e}"'
        for e in entries
    )
    path.write_text("\n".join(blocks))
    return str(path)


def read_new_rows(path, schema):
    """A whole file of rows to score, as the app reads it."""
    return type_new_rows(read_grid(ReadSettings(str(path)), schema.names), schema)


VENDOR_PRICES = {"small": 1, "middle": 3, "large": 10}


def vendors(rows=1_500, seed=0):
    """Three priced models of three classes. All do worse on hard rows, and their confidence says
    so."""
    rng, classes = np.random.default_rng(seed), np.array(["cat", "dog", "fox"])
    y, hard, frame = rng.integers(3, size=rows), rng.normal(size=rows), pd.DataFrame()
    for name, skill in zip(VENDOR_PRICES, (1.3, 2.0, 3.4), strict=True):
        sure = 1 / (1 + np.exp(1.2 * hard + 0.7 * rng.normal(size=rows) - skill))
        wrong = rng.random(rows) > sure
        frame[name] = classes[(y + wrong * rng.integers(1, 3, rows)) % 3]
        frame[f"{name}_confidence"] = sure.round(3)
    return frame.assign(label=classes[y])
