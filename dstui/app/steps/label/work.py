"""The app's side of the loop of labelling: opening it, and staying ahead of the keys."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from dstui.app.dialogs.form import Field, Form
from dstui.errors import DstuiError, listed
from dstui.labelling.loop import Labelling
from dstui.labelling.rows import Rows, Standing
from dstui.names import split_names
from dstui.plan import SETTINGS, Plan
from dstui.progress import Monitor
from dstui.runs.labels_file import UNDONE, Known, class_column, labels_path
from dstui.runs.predictions.unlabelled import likely_models
from dstui.tables.grid import Grid

_AHEAD = 200


class Desk:
    """`standing` follows the labels `_judged`, and may lag behind those given. Rows in `_again`
    had their label taken back."""

    def __init__(self, grid: Grid, plan: Plan, classes: list[str], monitor: Monitor) -> None:
        rows = Rows.of(grid, plan)
        rows = replace(rows, classes=list(dict.fromkeys([*rows.classes, *classes])))
        self.loop = Labelling(rows, monitor)
        self.file, _ = self.loop.resume(plan.build.labels or labels_path(plan.reading.source))
        self._judged = self.loop.known
        self.standing = self.loop.standing(_AHEAD, monitor)
        self.row: int | None = None
        self._again: list[int] = []
        self._move_on()

    @property
    def is_behind(self) -> bool:
        return self._judged != self.loop.known

    def give(self, label: str | None) -> None:
        assert self.row is not None
        self.loop.take(self.row, label, self.file)
        self._move_on()

    def undo(self) -> None:
        self.file.add([row := next(reversed(self.loop.given))], note=UNDONE)
        del self.loop.given[row]
        self.row = row
        self._again.insert(0, row)

    def judge(self, known: Known, monitor: Monitor) -> tuple[Known, Standing]:
        return known, self.loop.standing(_AHEAD, monitor, known)

    def take(self, judged: tuple[Known, Standing]) -> None:
        """The row on screen stays, since the user may be reading it."""
        self._judged, self.standing = judged
        if self.row is None or (self.standing.settled and not self.is_behind):
            self._move_on()

    def _move_on(self) -> None:
        known, standing = self.loop.known, self.standing
        rows = chain(self._again, standing.wanted, standing.spare if standing.wanted else ())
        self.row = next((row for row in rows if row not in known), None)


def question_form(grid: Grid, plan: Plan, start: Callable[[Plan, list[str]], object]) -> Form:
    """Filled in so that Enter will do."""
    names, target = list(grid.cells.columns), class_column(grid, plan.reading.target)
    models = plan.build.predictions or likely_models(grid, target)
    limit = plan.build.max_errors or (None if len(models) > 1 else 0.05)
    settings = SETTINGS["predictions"], SETTINGS["max_errors"]
    fields = [
        Field(
            "Models",
            ", ".join(models),
            "The columns with your models' answers, the one in use first. With two or more, you "
            "label only as many rows as it takes to say which is best.",
            names,
        ),
        Field(
            "Errors allowed",
            settings[1].shown(limit),
            "To label the whole table instead, give a share such as 5%. dstui then answers the "
            "rows that it can, and asks you about the rest.",
        ),
        Field("Classes", "", "With commas between. You can also add them on the way."),
        Field("Class column", target, f"A new name, or one of {listed(names)}.", names),
    ]

    def typed(texts: list[str]) -> Callable[[], object]:
        given = {s.name: s.typed(text, names) for s, text in zip(settings, texts, strict=False)}
        if not any(given.values()):
            raise DstuiError("Name two models to compare, or give the errors allowed.")
        classes = [own for own in split_names([texts[2]], ()) if own]
        return partial(start, plan.given(**given, target=texts[3].strip() or target), classes)

    return Form("What should your labels settle?", fields, typed)
