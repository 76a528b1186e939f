"""The CSV that holds people's labels. Lines are only ever added, so none is lost."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd

from dstui.errors import DstuiError, SettingError, unknown
from dstui.files import made_from, replacing
from dstui.names import find_name, resolve_names
from dstui.plan import Plan
from dstui.runs.predictions.files import positions_by_id
from dstui.safe_text import spreadsheet_text
from dstui.tables.answers import NO_CLASS, read_classes
from dstui.tables.cells import TEXT
from dstui.tables.formats.opening import read_grid
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import PROSE, guessed_column
from dstui.tables.kinds.spellings import unify_spellings
from dstui.tables.kinds.target import CLASS_NAMES, LIKELY_NAMES, guess_target
from dstui.tables.names import name_words
from dstui.tables.settings import ReadSettings
from dstui.tables.wording import quoted
from dstui.words import topic_of

LINE, NOTE = "line", "note"
FINGERPRINT = "dstui_row_1"
"""Its last digit is the format's version."""
PASSED, UNDONE, NEW_CLASS = "?", "undone", "new class"
_LABEL_NAMES = *CLASS_NAMES, *sorted(LIKELY_NAMES), "gold", "truth"
_FEW_LABELS = 100

Known = dict[int, str | None]
"""The label of each row that has been asked about, by position, or None if it was passed over."""


def labels_path(source: str) -> str:
    """Beside the table or, for an example, in the current folder."""
    path = Path(source).expanduser()
    return str(path.with_name(f"{path.name.partition('.')[0]}.labels.csv"))


def class_column(grid: Grid, asked: str | None) -> str:
    """For a table that may have no labels: the one named so, or an empty one, or else a new one."""
    names = list(grid.cells.columns)
    if asked not in (None, "auto"):
        return find_name(str(asked), names) or str(asked)
    named = (find_name(word, names) for word in _LABEL_NAMES)
    empty = (name for name in reversed(names) if grid.column(name).count() * 2 < len(grid.cells))
    return next(filter(None, named), None) or next(empty, "label")


def lacks_labels(grid: Grid, plan: Plan) -> bool:
    """Whether the class column is nearly empty, or there is no sign of one."""
    target, names = class_column(grid, plan.reading.target), list(grid.cells.columns)
    if target in names and (plan.reading.target != "auto" or find_name(target, _LABEL_NAMES)):
        return bool(grid.column(target).count() < min(_FEW_LABELS, len(grid.cells) / 2))
    if plan.build.labels or Path(labels_path(plan.reading.source or "-")).exists():
        return bool(plan.build.labels) or plan.reading.target == "auto"
    if plan.reading.target != "auto":
        return False
    guess = guess_target(grid, names)[0]
    is_prose = topic_of(guessed_column(grid, guess).unusable or "") == PROSE
    return is_prose or bool(find_name(guess, plan.build.predictions))


def with_labels(grid: Grid, target: str, known: Known) -> Grid:
    column = (
        grid.cells[target].to_numpy(object, copy=True)
        if target in grid.cells
        else np.full(len(grid.cells), "", object)
    )
    kinds = grid.kinds if any(column) else {**grid.kinds, target: "nominal"}  # however few a class
    labelled = {row: label for row, label in known.items() if label is not None}
    column[list(labelled)] = list(labelled.values())
    return replace(
        grid, kinds=kinds, cells=grid.cells.assign(**{target: pd.array(column, dtype=TEXT)})
    )


class LabelsFile:
    """Beside each label stand the row's `shown` cells, for whoever fills it in."""

    def __init__(
        self, path: str, grid: Grid, target: str, id: str | None, shown: Sequence[str] = ()
    ) -> None:
        self.path, self._grid, self._target = Path(path).expanduser(), grid, target
        if grid.path and self.path.exists() and self.path.samefile(grid.path):
            raise SettingError("The table itself is never changed. Give {--labels} another file.")
        names = [name for name in grid.cells if name != target]
        like_ids = (
            name for name in names if "id" in name_words(name) and grid.cells[name].is_unique
        )
        self._id = resolve_names(id, names)[0] if id else next(like_ids, None)
        self._cells = grid.cells[names]
        self._shown = [name for name in dict.fromkeys([self._id, *shown]) if name]
        self._line, self._note = (f"dstui_{n}" if n in grid.cells else n for n in (LINE, NOTE))
        self._header = [self._line, target, *self._shown, self._note, FINGERPRINT]

    def read(self, classes: Sequence[str] = ()) -> tuple[Known, list[int]]:
        """The labels, and the rows that wait for one. A row's last label counts.

        If some `classes` are known, any other label must be noted as a new class.
        """
        if not self.path.exists() or not self.path.stat().st_size:
            return {}, []
        cells, known, listed_ = self._saved().cells, Known(), dict[int, None]()
        if (target := find_name(self._target, list(cells))) is None:
            raise SettingError(
                "{} has no column {}. Name its labels with {--target}.",
                self.path.name,
                quoted(self._target),
            )
        labels = cells[target].str.strip().str.replace(r"^'([=+@-])", r"\1", regex=True)
        notes = cells.get(self._note, pd.Series("", cells.index)).str.strip().str.casefold()
        allowed = [*classes, *labels[(notes == NEW_CLASS) | (len(classes) < 2)]]
        allowed = (
            list(unify_spellings(pd.Series(allowed, dtype=TEXT))[0].unique())
            if len(classes) < 2
            else list(dict.fromkeys(allowed))
        )
        places = read_classes(labels, allowed)
        for row, line, label, note, place in zip(
            self._rows(cells), cells.index, labels, notes, places, strict=True
        ):
            listed_[row] = None
            if note == UNDONE:
                known.pop(row, None)
            elif label and label != PASSED and place == NO_CLASS:
                stray = unknown("class", label, allowed)
                raise DstuiError(
                    f"Line {line} of {self.path.name}: {stray} For a new class, write "
                    f"'{NEW_CLASS}' under {quoted(self._note)}."
                )
            elif label:
                known[row] = None if label == PASSED else allowed[place]
        return known, [row for row in listed_ if row not in known]

    def add(self, rows: Sequence[int], label: str = "", note: str = "") -> None:
        """On disk when this returns. Other writers wait their turn."""
        lines = [
            [
                str(self._grid.cells.index[row]),
                label,
                *self._cells[self._shown].iloc[row],
                note,
                self._fingerprint(row),
            ]
            for row in rows
        ]
        try:
            with _locked(self.path.parent):
                self._make_ours()
                with self.path.open("ab", buffering=0) as file:
                    file.write(_as_csv(lines))
                    os.fsync(file.fileno())
        except OSError as error:
            raise SettingError(
                "Cannot write {}: {}. Give {--labels} another place.", self.path, error.strerror
            ) from error

    def _make_ours(self) -> None:
        """A file in another layout is written again in ours, with all its columns."""
        if self.path.exists() and self.path.stat().st_size:
            with self.path.open("rb") as file:
                start = file.read(len(header := _as_csv([self._header])))
                file.seek(-1, os.SEEK_END)
                if start.startswith(header.rstrip()) and file.read() == b"\n":
                    return
            cells = self._saved().cells
            cells = cells.rename(columns=lambda name: find_name(name, self._header) or name)
        else:
            cells = pd.DataFrame()
        names = list(dict.fromkeys([*self._header, *cells]))
        with made_from(self._grid.path), replacing(self.path) as file:
            file.write(
                _as_csv([names, *cells.reindex(columns=names, fill_value="").to_numpy().tolist()])
            )

    def _saved(self) -> Grid:
        try:
            return read_grid(ReadSettings(str(self.path), None, header=True), [self._target])
        except DstuiError:
            if len(self.path.read_bytes().strip().splitlines()) > 1:
                raise
        return Grid(self.path.name, pd.DataFrame(columns=self._header, dtype=TEXT))

    def _rows(self, cells: pd.DataFrame) -> list[int]:
        """Each line's row: the one at that line if unchanged, or else the one with that ID."""
        if newer := [
            name for name in cells if re.fullmatch(r"dstui_row_\d+", name) and name != FINGERPRINT
        ]:
            raise DstuiError(f"{self.path.name} is from a newer dstui ({newer[0]}). Upgrade dstui.")
        rows = np.full(len(cells), -1)
        if {self._line, FINGERPRINT} <= set(cells):
            places = self._grid.cells.index.get_indexer(
                pd.to_numeric(cells[self._line].astype(object), errors="coerce")
            )
            pairs = zip(places, cells[FINGERPRINT], strict=True)
            rows = np.array(
                [row if row >= 0 and self._fingerprint(row) == mark else -1 for row, mark in pairs],
                int,
            )
        if (rows < 0).any() and (id := self._id and find_name(self._id, list(cells))):
            if not self._cells[self._id].is_unique:
                raise SettingError(
                    "{} repeats, so it cannot say whose a label is. Give {--id} another column.",
                    quoted(self._id),
                )
            rows = np.where(
                rows < 0,
                positions_by_id(self._cells[self._id].str.strip(), cells[id].str.strip()),
                rows,
            )
        if (rows < 0).any():
            raise SettingError(
                "Line {} of {} is about no row of this table, which must have changed. Give the "
                "table as it was, or name a column that both have with {--id}.",
                cells.index[rows.argmin()],
                self.path.name,
            )
        return rows.tolist()

    def _fingerprint(self, row: int) -> str:
        """It begins with a letter, so that no spreadsheet takes it for a number."""
        return "r" + sha256(repr(self._cells.iloc[row].tolist()).encode()).hexdigest()[:10]


def _as_csv(lines: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([spreadsheet_text(cell) for cell in line] for line in lines)
    return text.getvalue().encode(errors="backslashreplace")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The folder is locked, since the file may be replaced."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no locks, and appending is safe without
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
