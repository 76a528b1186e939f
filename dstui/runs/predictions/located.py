"""A table with its models found, and their files joined to it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from dstui.errors import DstuiError, SettingError
from dstui.names import find_name, resolve_names
from dstui.runs.predictions.files import AnswerFile, joined_names
from dstui.runs.predictions.finding import Finder
from dstui.runs.predictions.naming import suffixes
from dstui.runs.predictions.sample import LabelledCells
from dstui.runs.predictions.specs import Wanted, parse
from dstui.selection.imported import ImportedModel
from dstui.settings import RUN_SUFFIX, BuildSettings
from dstui.tables.answers import ANSWERS
from dstui.tables.cells import TEXT, filled_values
from dstui.tables.grid import Grid
from dstui.tables.settings import KINDS, ReadSettings
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import all_quoted, quoted


@dataclass(frozen=True, eq=False)
class Located:
    """`cells` are the table's, and those that the `models` read from their files.

    `columns` are all of theirs, read or not. `asked` are the settings that led to them.
    """

    models: tuple[ImportedModel, ...]
    columns: tuple[str, ...]
    cells: pd.DataFrame
    asked: tuple[object, ...]
    unlabelled: pd.DataFrame

    def added_to(self, table: Table) -> Table:
        """Which spares later steps the files and the search."""
        joined = [SetAside(name, ANSWERS) for name in self.cells if name not in table.cells]
        whole = replace(table, cells=self.cells, unlabelled=self.unlabelled, own_models=self)
        return replace(whole, set_aside=table.set_aside + joined)


def locate(table: Table, build: BuildSettings, reading: ReadSettings | None = None) -> Located:
    """A column that the `reading` drops, or names as an input, is a model's only if it is named."""
    asked = build.predictions, build.positive, build.id
    if isinstance(table.own_models, Located) and table.own_models.asked == asked:
        return table.own_models
    assert table.y is not None
    reading, names = reading or ReadSettings(table.name), list(table.cells.columns)
    spoken_for = [*(name for kind in KINDS for name in getattr(reading, kind))]
    spoken_for += [name for name in (build.id, build.group, build.time) if isinstance(name, str)]
    unfree = {find_name(name, names) for name in spoken_for}
    unfree |= {column.name for column in table.set_aside if column.reason == "dropped"}
    free = [name for name in names if name not in unfree and name != table.y.name]
    wanted = parse(named_models(table.origin, build), names, table.y.unique().tolist())
    unlabelled = table.unlabelled
    cells, of_files, notes = table.cells, dict[str, list[str]](), dict[str, list[str]]()
    for one in wanted:
        if one.file and (kept := _kept_columns(one, wanted, free, reading)):
            of_files[one.name] = kept
        elif one.file:
            answers, others, notes[one.name] = _from_file(one, table, build, reading)
            unlabelled = unlabelled.assign(**dict(others.items()))
            cells = pd.concat(
                [answers, cells.drop(columns=answers.columns, errors="ignore")], axis=1
            )
            of_files[one.name] = list(answers.columns)
    joined = [name for columns in of_files.values() for name in columns]
    finder = Finder(LabelledCells(cells, table.y), {*free, *joined}, build.positive)
    models, columns = [], list[str]()
    for model, siblings in finder.find(wanted, of_files):
        said = [*notes.get(model.name, ()), *model.notes]
        if model.name in notes:
            cells = cells.drop(columns=[name for name in siblings if name not in names])
            said += _unread(model.name, siblings)
        elif others := [s for s in siblings if s != model.name and not suffixes(model.name, [s])]:
            said.append(
                f"Left out of the inputs, for repeating what {quoted(model.name)} says: "
                f"{all_quoted(others)}."
            )
        models.append(replace(model, notes=tuple(said)))
        columns += [name for name in (*model.columns, *siblings) if name in cells]
    return Located(tuple(models), tuple(columns), cells, asked, unlabelled)


def _kept_columns(
    one: Wanted, wanted: list[Wanted], free: list[str], reading: ReadSettings
) -> list[str]:
    """A reopened run's table has the columns that came from the file."""
    if (
        not reading.source.lower().endswith(RUN_SUFFIX)
        and Path(one.file or "").expanduser().exists()
    ):
        return []
    longer = suffixes(one.name, [other.name for other in wanted])
    taken = {*longer, *(name for stem in longer for name in suffixes(stem, free))}
    own = suffixes(one.name, free)
    return [name for name in free if (name in own or name == one.name) and name not in taken]


def _from_file(
    one: Wanted, table: Table, build: BuildSettings, reading: ReadSettings
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Its columns for the labelled rows and the others, but for those that repeat the table's."""
    assert one.file is not None
    assert table.y is not None
    names = list(table.cells.columns)
    id = build.id and resolve_names(build.id, names)[0]
    file, where = AnswerFile(one.file, id, reading.encoding), quoted(table.name)
    answers = file.rows_for(table.cells[id].set_axis(table.lines), where).reset_index(drop=True)
    ids = filled_values(table.unlabelled.get(id, pd.Series(dtype=TEXT))).dropna()
    others = file.rows_for(ids, where, may_lack=True).reindex(table.unlabelled.index, fill_value="")
    sample, truth = LabelledCells(answers, table.y), LabelledCells(table.cells, table.y)
    typed = {column for _, column in one.pairs(list(answers.columns))}
    own = [name for name in answers if name in typed or not _repeats(name, sample, truth)]
    if not own:
        raise DstuiError(
            f"{one.file} has no column of answers: all of its columns repeat the table's. "
            "Give the file that has the model's labels or probabilities."
        )
    # The true class may be there under another name. Alone, it is a model that is never wrong.
    own = [n for n in own if n in typed or not _is_truth(n, sample)] or own
    renamed, notes = joined_names(one.name, own), file.warnings(where)
    if clashes := [name for name in renamed.values() if name in table.X or name == table.y.name]:
        raise SettingError(
            "The answers in {} would be called {}, as a column of the table is. Rename the file, "
            "or leave that column out with {--drop}.",
            one.file,
            all_quoted(clashes),
        )
    return answers[own].rename(columns=renamed), others[own].rename(columns=renamed), notes


def _repeats(name: str, file: LabelledCells, table: LabelledCells) -> bool:
    """Whether the table has this column too, however its numbers are rounded."""
    if (twin := find_name(name, list(table.cells.columns))) is None:
        return False
    same = file.values(name).fillna("") == table.values(twin).fillna("")
    return bool((same | (abs(file.numbers(name) - table.numbers(twin)) < 1e-6)).all())


def _is_truth(name: str, sample: LabelledCells) -> bool:
    return sample.is_classes(name) and bool((sample.classes(name) == sample.y).all())


def _unread(model: str, columns: Collection[str]) -> list[str]:
    names = [name.removeprefix(f"{model}_") for name in columns]
    return [f"From the file of {quoted(model)}, {all_quoted(names)} went unread."] * bool(names)


def named_models(grid: Grid, build: BuildSettings) -> tuple[str, ...]:
    """In a table that had a line for each row and model, its cells named them."""
    return grid.models if build.long else build.predictions
