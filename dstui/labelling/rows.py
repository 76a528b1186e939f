"""A table that is to be labelled, and where its labelling stands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.folds import group_numbers
from dstui.names import resolve_names
from dstui.plan import Plan
from dstui.runs.labels_file import Known, class_column, with_labels
from dstui.runs.predictions.located import Located
from dstui.runs.predictions.naming import suffixes
from dstui.runs.predictions.unlabelled import guessed_labels, known_classes
from dstui.runs.reading import by_row, with_prose
from dstui.selection.imported import ReadAnswers
from dstui.tables.answers import NO_CLASS, filled_cells, read_classes
from dstui.tables.cells import TEXT
from dstui.tables.coding import Coded
from dstui.tables.grid import Grid


@dataclass(frozen=True, eq=False)
class Rows:
    """All of a table's rows. `own` are its own labels, and `classes` those known so far.

    `said` has the answers of the `models`, which are kept out of the `shown` columns.
    """

    grid: Grid
    plan: Plan
    own: Known
    classes: list[str]
    inputs: Coded
    models: list[str]
    said: list[ReadAnswers]
    asked: Mask
    shown: list[str]
    groups: Integers | None

    @classmethod
    def of(cls, grid: Grid, plan: Plan) -> "Rows":
        grid, build = by_row(grid, plan).as_asked(plan.reading), plan.build
        target = class_column(grid, plan.reading.target)
        plan, classes = plan.given(target=target), known_classes(grid, plan, target)
        own = np.full(len(grid.cells), NO_CLASS)
        if target in grid.cells:
            own = read_classes(filled_cells(grid.column(target).fillna(""), classes), classes)
        # Typing a table and finding its models takes a class for each row. A model's will do.
        stand_ins = np.where(
            own == NO_CLASS, read_classes(guessed_labels(grid, plan).astype(TEXT), classes), own
        )
        two = [*classes, "0", "1"][: max(2, len(classes))]
        stand_ins = np.where(stand_ins == NO_CLASS, np.arange(len(own)) % 2, stand_ins)
        stand_ins[:2] = (0, 1) if len(set(stand_ins)) == 1 else stand_ins[:2]
        filled = with_labels(grid, target, dict(enumerate(np.array(two, object)[stand_ins])))
        reading = replace(plan.reading, nominal=(*plan.reading.nominal, target))
        table = with_prose(filled, reading, build)
        located = table.own_models
        models, hidden = (
            (located.models, located.columns) if isinstance(located, Located) else ((), ())
        )
        cells = table.cells.set_axis(table.lines)
        hidden += tuple(name for model in models for name in suffixes(model.name, list(cells)))
        group = build.group and resolve_names(build.group, list(cells))[0]
        kept = [i for i, name in enumerate(table.schema.names) if name not in (group, *hidden)]
        models = tuple(model.with_words(cells, classes, stand_ins) for model in models)
        return cls(
            grid,
            plan,
            {row: classes[own[row]] for row in np.flatnonzero(own != NO_CLASS).tolist()},
            classes,
            table.coded.columns(kept),
            [model.name for model in models],
            [model.said(cells, classes) for model in models],
            np.array([model.is_asked(cells, classes) for model in models], bool)
            .reshape(-1, len(own))
            .T,
            [name for name in grid.cells if name not in (target, *hidden)],
            group_numbers(cells[group]) if group else None,
        )

    def __len__(self) -> int:
        return len(self.grid.cells)

    @property
    def target(self) -> str:
        return str(self.plan.reading.target)

    def order(self, purpose: int) -> Integers:
        """The rows in a random order that depends on nothing but the seed."""
        return np.random.default_rng([self.plan.build.seed, purpose]).permutation(len(self))


@dataclass(frozen=True, eq=False)
class Duel:
    """Of the `disputed` rows, so many were `labelled`. Each model was right on its `wins`.

    `gap` is the first's lead on all rows, with an `interval` that holds whenever one looks.
    """

    names: tuple[str, str]
    disputed: int
    labelled: int
    wins: tuple[int, int]
    gap: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Standing:
    """`wanted` are the next rows to label, in order, and none if no more would help.

    `spare` may be labelled while the next are chosen. About `more` labels are still needed, if that
    can be guessed. Finishing a table gives `answers`, a class for each row.
    """

    wanted: list[int]
    settled: bool = False
    more: int | None = None
    winner: str | None = None
    duel: Duel | None = None
    answers: Any = None
    spare: Sequence[int] = ()
