"""Models' answers in files of their own, matched with the rows by their IDs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import DstuiError, SettingError, counted, listed
from dstui.names import find_name
from dstui.predictor.intake import Intake
from dstui.runs.long_form import LongForm
from dstui.runs.predictions.naming import suffixes
from dstui.runs.predictions.specs import file_stem, whole_parts
from dstui.selection.history import DECLINED
from dstui.selection.imported import ImportedModel, declined_note
from dstui.tables.cells import TEXT, filled_values
from dstui.tables.formats.opening import read_blocks, read_grid
from dstui.tables.grid import Grid
from dstui.tables.settings import ReadSettings
from dstui.tables.wording import all_quoted, on_lines, quoted
from dstui.words import flag

_EXAMPLES = 4


class AnswerFile:
    """`cells` has its columns but the ID. It remembers which of its rows were matched."""

    def __init__(
        self, path: str, id: str | None, encoding: str = ReadSettings("").encoding
    ) -> None:
        if id is None:
            raise SettingError(
                "The answers in {} must be matched with the table's rows. Name the column that "
                "both have with {--id}.",
                path,
            )
        grid = read_grid(ReadSettings(path, None, header=True, encoding=encoding), [id])
        self.path, names = path, list(grid.cells.columns)
        if (column := find_name(id, names)) is None:
            raise DstuiError(
                f"{path} has no column {quoted(id)} to match its rows by, only "
                f"{all_quoted(names)}. Give its IDs that name."
            )
        cells = grid.cells[grid.cells.apply(filled_values).notna().any(axis=1)]
        self.cells, self._ids = cells.drop(columns=column), _ids(cells[column], path)
        _refuse_repeats(self._ids[self._ids.duplicated(keep=False)], path)
        self._exact = pd.Index(self._ids)
        self._used = np.zeros(len(self._ids), dtype=bool)

    def rows_for(self, ids: pd.Series, table: str, *, may_lack: bool = False) -> pd.DataFrame:
        """Its cells for these IDs, which are indexed by line. `may_lack` leaves a row empty."""
        ids = _ids(ids, table)
        rows = positions_by_id(self._exact, ids)
        if (rows < 0).any() and not may_lack:
            lacking, spare = ids[rows < 0], self._ids[~self._used]
            like = (
                f" Its own are like {quoted(spare.iloc[0])}."
                if len(spare) and max(rows) < 0
                else ""
            )
            raise DstuiError(
                f"{self.path} has no answer for {counted(len(lacking), 'row')} of {table}: "
                f"{_examples(lacking)}, first on line {lacking.index[0]}.{like} Add those IDs "
                "to it, with empty cells where the model gave no answer."
            )
        again = (rows >= 0) & (self._used[rows] | pd.Index(rows).duplicated(keep=False))
        _refuse_repeats(ids[again], table)
        self._used[rows[rows >= 0]] = True
        found = self.cells.iloc[rows].set_axis(ids.index)
        found.loc[rows < 0] = ""
        return found

    def warnings(self, table: str) -> list[str]:
        if not len(extra := self._ids[~self._used]):
            return []
        return [
            f"{quoted(file_stem(self.path))} has answers for {counted(len(extra), 'ID')} with no "
            f"row in {table}, which are left out: {_examples(extra)}."
        ]


def positions_by_id(known: Any, ids: pd.Series) -> Integers:
    """Or -1. A spreadsheet or pandas may have made 7 or 7.0 of 007, or 1,234 of 1234."""
    rows = (known if isinstance(known, pd.Index) else pd.Index(known)).get_indexer(ids)
    if (rows < 0).any() and (loose := pd.Index(_loosely(pd.Series(known)))).is_unique:
        others = loose.get_indexer(_loosely(ids))
        return np.where((rows < 0) & ~np.isin(others, rows), others, rows)
    return rows


def joined_names(model: str, columns: Sequence[str]) -> dict[str, str]:
    """What each column of a model's file is called beside the table's own."""
    own = suffixes(model, columns)
    return {c: c if c in own or find_name(model, [c]) else f"{model}_{c}" for c in columns}


class NewAnswers:
    """Joins the models' files to new rows, in one block or in many, and counts the declines.

    A file is a model's by its stem, or as MODEL=FILE. Where some columns have a price, a row or a
    whole model may be without answers. `warnings` is complete after the last block.
    """

    def __init__(
        self,
        intake: Intake,
        files: Sequence[str] = (),
        id: str | None = None,
        long: LongForm | None = None,
    ) -> None:
        self._long = long
        self.intake, self._models, self._labels = intake, intake.imported, intake.labels
        self._id, self._unasked = id, bool(intake.priced)
        paths = _paths_by_model(files, self._models)
        self._files = {name: AnswerFile(path, id) for name, path in paths.items()}
        self._declined: dict[str, tuple[int, int]] = {}
        self._rows, self._table = 0, "the table"
        answers = [column for m in self._models if m.name in paths for column in m.columns]
        self.known = [name for name in intake.schema.names if name not in answers]
        """The columns by which to find the table's header."""
        self.known += [id] if id and paths else []

    def whole(self, reading: ReadSettings) -> Grid:
        grid = read_grid(reading, self.known)
        is_long = self._long and find_name(self._long.model, list(grid.cells.columns))
        return (
            self._long.widened(grid, self.intake.inputs.names) if self._long and is_long else grid
        )

    def blocks(self, reading: ReadSettings) -> Iterable[Grid]:
        """A row's lines may be anywhere in a long table, so that is read whole."""
        return [self.whole(reading)] if self._long else read_blocks(reading, self.known)

    def joined(self, grid: Grid, *, lenient: bool = False) -> Grid:
        """If `lenient`, a model without answers is left for the caller to report."""
        grid = self.intake.completed(grid)
        names, added = list(grid.cells.columns), dict[str, pd.Series]()
        self._table = quoted(grid.name)
        for model in self._models:
            sources = _sources(model, names)
            if file := self._files.get(model.name):
                own = self._from(file, model, grid)
            elif self._unasked and not sources:
                own = pd.DataFrame("", grid.cells.index, list(model.columns), dtype=TEXT)
            elif len(sources) == len(model.columns):
                own = grid.cells[list(sources.values())].set_axis(list(sources), axis=1)
            elif self._id and not sources and not lenient:
                raise SettingError(
                    "{} has no answers of {}. Add {}, or give their file with {--predictions}.",
                    self._table,
                    quoted(model.name),
                    all_quoted(model.columns),
                )
            else:
                continue  # the reader of new rows names all that is missing at once
            added |= {c: own[c] for c in model.columns if file or not sources}
            self._count(model, own)
        self._rows += len(grid.cells)
        if not added:
            return grid
        kept = grid.cells.drop(columns=list(added), errors="ignore")
        return replace(grid, cells=pd.concat([kept, pd.DataFrame(added)], axis=1))

    def warnings(self) -> list[str]:
        extra = [note for file in self._files.values() for note in file.warnings(self._table)]
        counts = self._declined.items()
        return extra + [declined_note(name, n, self._rows, line) for name, (n, line) in counts]

    def _from(self, file: AnswerFile, model: ImportedModel, grid: Grid) -> pd.DataFrame:
        if (id := find_name(str(self._id), list(grid.cells.columns))) is None:
            raise SettingError(
                "{} has no column {} to match {} by. Add it, or name another with {--id}.",
                self._table,
                quoted(self._id),
                file.path,
            )
        names = list(file.cells.columns)
        renamed = {joined: name for name, joined in joined_names(model.name, names).items()}
        sources = {c: renamed[n] for c, n in _sources(model, list(renamed)).items()}
        sources = _sources(model, names) | sources
        if len(names) == len(model.columns) == 1 and model.gives_labels:
            sources = {model.columns[0]: names[0]}
        if lacking := [c.removeprefix(f"{model.name}_") for c in model.columns if c not in sources]:
            raise DstuiError(
                f"{file.path} lacks {all_quoted(lacking)}, which the run reads as the answers of "
                f"{quoted(model.name)}. Name its columns as they were when the run was built."
            )
        rows = file.rows_for(grid.cells[id], self._table, may_lack=self._unasked)
        return rows[list(sources.values())].set_axis(list(sources), axis=1)

    def _count(self, model: ImportedModel, cells: pd.DataFrame) -> None:
        try:
            declined = model.said(cells, self._labels).answers == DECLINED
        except DstuiError:
            return  # an error to a prediction and a finding to a check, when they read the cells
        if self._unasked:
            declined &= model.is_asked(cells, self._labels)
        if declined.any():
            count, line = self._declined.get(model.name, (0, cells.index[declined][0]))
            self._declined[model.name] = count + int(declined.sum()), line


def _paths_by_model(files: Sequence[str], models: Sequence[ImportedModel]) -> dict[str, str]:
    names, paths = [model.name for model in models], dict[str, str]()
    if files and not names:
        raise SettingError("This run has none of your own models. Leave out {--predictions}.")
    for text in whole_parts(files, ()):
        name, equals, path = text.partition("=")
        if not (equals and (model := find_name(name.strip(), names))):
            stem, path = file_stem(text), text
            begins = [name for name in names if suffixes(name, [stem])]
            alone = names[0] if len(names) == 1 else None
            model = find_name(stem, names) or max(begins, key=len, default=alone)
        if model is None:
            raise SettingError(
                "{} is named after none of the run's models, {}. Say whose answers it holds, as in "
                "{}.",
                path,
                all_quoted(names),
                flag("predictions", f"{names[0]}={path}"),
            )
        if paths.setdefault(model, path.strip()) != path.strip():
            raise DstuiError(f"{paths[model]} and {path} are both for {quoted(model)}. Give one.")
    return paths


def _sources(model: ImportedModel, names: list[str]) -> dict[str, str]:
    return {column: name for column in model.columns if (name := find_name(column, names))}


def _ids(cells: pd.Series, where: str) -> pd.Series:
    ids = filled_values(cells)
    if len(gaps := ids.index[ids.isna()]):
        raise DstuiError(
            f"The ID column {quoted(cells.name)} of {where} is empty on {on_lines(gaps)}. "
            "Fill it in, or remove those rows."
        )
    return ids


def _loosely(ids: pd.Series) -> pd.Series:
    grouped = ids.str.fullmatch("\\d{1,3}([,. \u00a0\u202f]\\d{3})+")
    ids = ids.mask(grouped, ids.str.replace(r"\D", "", regex=True))
    return ids.str.casefold().str.replace(r"^0*(\d+)([.,]0+)?$", r"\1", regex=True)


def _refuse_repeats(repeated: pd.Series, where: str) -> None:
    if len(repeated):
        lines = repeated.index[repeated == repeated.iloc[0]]
        raise SettingError(
            "{} repeats {}, so rows cannot be matched by them: {}, the first on {}. Keep one row "
            "for each ID, or give {--id} a column that names each row.",
            where,
            counted(repeated.nunique(), "ID"),
            _examples(repeated),
            on_lines(lines),
        )


def _examples(ids: pd.Series) -> str:
    distinct = ids.unique()
    shown = [quoted(id) for id in distinct[:_EXAMPLES]]
    return listed(shown + [f"{len(distinct) - _EXAMPLES:,} more"] * (len(distinct) > _EXAMPLES))
