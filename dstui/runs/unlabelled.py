"""Weighing the labelled rows so that they stand for all rows: post-stratification by region."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from dstui.arrays import Integers
from dstui.learners.prepare import Inputs
from dstui.runs.dataset import Dataset
from dstui.runs.imputation import confidences_of
from dstui.selection.blocks import ask
from dstui.selection.build.building import Built
from dstui.selection.build.training import Training
from dstui.selection.history import DECLINED, UNKNOWN_SHARE, Given
from dstui.selection.patterns import majority
from dstui.selection.strata import Strata, answer_features
from dstui.tables.grid import Grid
from dstui.tables.new_rows import leniently

_MOST_ROWS, _MOST_POLLED = 20_000, 5_000
_FEWEST_IN_A_CELL = 5


def weighed(dataset: Dataset, built: Built) -> Training:
    """The training rows with their sizes. It takes the models' answers, and so a build."""
    training, history, cells = dataset.training, built.history, dataset.unlabelled
    if not len(cells.cells):
        return training
    most = _MOST_POLLED if built.models else _MOST_ROWS
    some = np.sort(np.random.default_rng(0).permutation(len(cells.cells))[:most])
    rows = np.r_[history.table_rows, np.delete(np.arange(len(training.y)), training.teaching_rows)]
    answers, sure = _answers(training, built, rows, replace(cells, cells=cells.cells.iloc[some]))
    labelled = np.arange(len(answers)) < len(rows)
    # A class with one label is known only by that row. Without it, that answer would be no class.
    y, own = training.y[rows, None], answers[: len(rows), len(built.models) :]
    own[(own == y) & (np.bincount(training.y)[y] == 1)] = DECLINED
    strata = Strata.of(
        answer_features(history.names[: len(sure)], training.labels, answers, sure), labelled
    )
    if len(strata.conditions) == 1 and 2 * training.unlabelled < len(training.y):
        return training
    counts = np.where(labelled, len(training.y) / len(rows), training.unlabelled / len(some))
    vote = majority(answers, 1, history.n_classes)
    agreed = np.where((answers == vote[:, None]).all(axis=1), vote + 1, 0)
    cell = strata.of_row * (history.n_classes + 1) + agreed
    cell -= agreed * (np.bincount(cell, labelled)[cell] < _FEWEST_IN_A_CELL)
    sizes = (np.bincount(cell, counts) / np.bincount(cell, labelled).clip(1))[cell] * labelled
    totals, found = strata.totals(counts), strata.totals(sizes)
    sizes = (sizes * (totals / found.clip(1e-9))[strata.of_row])[labelled]
    whole = np.ones(len(training.y))
    whole[rows] = sizes / sizes.mean()
    covered, gaps = float(totals[found > 0].sum() / totals.sum()), training.gaps
    if covered < 1 - UNKNOWN_SHARE:
        gap = (
            f"No row has a label {strata.where(found == 0)}: {1 - covered:.0%} of all rows. The "
            "figures say nothing of those. To judge all rows, label a random hundred of them."
        )
        gaps = (gap, *gaps)
    return replace(training, sizes=whole, covered=covered, gaps=gaps)


def _answers(
    training: Training, built: Built, rows: Integers, grid: Grid
) -> tuple[Integers, list[Any]]:
    """What the models said of these labelled rows and then of the grid's, and how sure each was."""
    history, first, n = built.history, len(built.models), len(rows)
    answers = np.empty((n + len(grid.cells), first + len(training.imported)), np.int16)
    sure, held_out = list[Any]([None] * first), len(history.y)
    if first:
        table = leniently(grid, training.coded.schema)[0]
        new = Inputs(table.coded, built.preparation, table.X)
        parts = [training.inputs(rows[held_out:], built.preparation)] * (n > held_out) + [new]
        for j, model in enumerate(built.models):
            later = (ask(model, part, history.n_classes)[0] for part in parts)
            answers[:, j] = np.concatenate([history.answers[0, :, j], *later])
    for j, own in enumerate(training.imported):
        given = cast(Given, training.given)
        said, before = own.said(grid.cells, training.labels), confidences_of(own, given, j)
        shares = np.where(
            said.answers == DECLINED, np.nan, said.shares.max(axis=1).astype(np.float32)
        )
        now = shares if said.confidences is None else said.confidences
        answers[:, first + j] = np.r_[
            np.where(given.asked, given.answers, DECLINED)[rows, j], said.answers
        ]
        sure.append(None if before is None else np.r_[before[rows], now])
    return answers, sure
