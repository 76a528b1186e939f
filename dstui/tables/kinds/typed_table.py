"""From a grid of text to a table: the class, each input's kind, and what is set aside."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import takewhile

import pandas as pd

from dstui.errors import SettingError, listed
from dstui.names import find_name, resolve_names, split_names
from dstui.tables.cautions import cautions
from dstui.tables.cells import DATABASE_NULLS, are_figures, filled_values, is_prose
from dstui.tables.coding import categories_of
from dstui.tables.dates import are_dates
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import DATES, TypedColumn, forced_column, guessed_column, is_numeric
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.kinds.target import guess_target, read_labels
from dstui.tables.schema import Schema
from dstui.tables.settings import KINDS, Kind, ReadSettings
from dstui.tables.table import Table
from dstui.tables.tidy.layout import doubtful_rows
from dstui.tables.wording import quoted
from dstui.words import flag, tagged


def type_table(grid: Grid, asked: ReadSettings, reserved: Mapping[str, str] = {}) -> Table:
    """`reserved` has columns with another job, such as the time, set aside with that reason."""
    grid, names = grid.as_asked(asked), list(grid.cells.columns)
    grid.nulls = _nulls(grid)
    reasons = dict.fromkeys(_named(asked.drop, names), "dropped") | dict(reserved)
    forced = _forced_kinds(asked, names)
    y, target, warnings, unlabelled = None, None, list(grid.warnings), pd.DataFrame()
    if asked.target is not None:
        inputs = [name for name, kind in forced.items() if kind in ("date", "text")]
        target, guessed = _chosen_target(grid, asked.target, list(reasons), inputs)
        labels, notes = read_labels(
            grid, target, reserved, as_typed=forced.get(target) == "nominal"
        )
        if labels.hasnans:
            unlabelled = grid.cells[labels.isna()]
            grid.cells, labels = grid.cells[labels.notna()], labels.dropna()
        y = labels.reset_index(drop=True)
        warnings += guessed + notes
        if guessed:
            remarks = takewhile(partial(_is_remarks, grid), names[: names.index(target) : -1])
            reasons = {n: "mostly empty remarks" for n in remarks if n not in forced} | reasons

    columns = _columns(grid, [name for name in names if name not in {target, *reasons}], forced)
    reasons |= {name: column.unusable for name, column in columns.items() if column.unusable}
    reasons = {name: reasons[name] for name in names if name in reasons}
    columns = {name: column for name, column in columns.items() if name not in reasons}
    if not columns and not reserved:
        aside = listed(f"{quoted(name)} ({reason})" for name, reason in reasons.items())
        raise SettingError(
            "No column is left to learn from. Set aside: {}. Drop fewer, or bring one back with "
            "{--nominal}, {--numeric}, {--date} or {--text}.",
            aside,
        )
    used = columns.values()
    categories = tuple(categories_of(column.values, column.kind) for column in used)
    kinds, styles = tuple(c.kind for c in used), tuple(c.style for c in used)
    schema = Schema(tuple(columns), categories, kinds, styles, grid.missing)
    table = Table.of(grid, [column.values for column in used], schema, reasons, y)
    warnings += [tagged(w, column=name) for name, own in columns.items() for w in own.warnings]
    warnings += [*doubtful_rows(grid, table), *cautions(table)]
    return replace(table, warnings=warnings, unlabelled=unlabelled)


def _nulls(grid: Grid) -> tuple[str, ...]:
    r"""\N is always a gap. NULL may be a value, unless it also stands among numbers or dates."""
    nulls: set[str] = set()
    for _, cells in grid.cells.items():
        if not are_figures(cells) and (found := cells.isin(DATABASE_NULLS)).any():
            marks = set(cells[found].unique())
            others = filled_values(cells[~found].head(1_000))
            is_gap = not others.count() or is_numeric(read_numbers(others)) or are_dates(others)
            nulls |= marks if is_gap else marks & {"\\N"}
    return tuple(sorted(nulls))


def _named(given: Iterable[str], names: list[str]) -> list[str]:
    """Commas separate names, unless they are part of one."""
    whole = (find_name(text, names) or text for text in given)
    return resolve_names(split_names(whole, names), names)


def _forced_kinds(asked: ReadSettings, names: list[str]) -> dict[str, Kind]:
    forced: dict[str, Kind] = {}
    for kind in KINDS:
        for name in _named(getattr(asked, kind), names):
            if (other := forced.setdefault(name, kind)) != kind:
                both = flag(other), flag(kind), quoted(name)
                raise SettingError("{} and {} both name {}. Choose one.", *both)
    return forced


def _columns(grid: Grid, names: list[str], forced: dict[str, Kind]) -> dict[str, TypedColumn]:
    """Prose is an input unasked only where there is nothing else to learn from."""
    guessed = {name: guessed_column(grid, name) for name in names if name not in forced}
    prose = [n for n, c in guessed.items() if c.unusable != DATES and is_prose(c.values)]
    if all(name in prose or (name in guessed and guessed[name].unusable) for name in names):
        forced = dict.fromkeys(prose, "text")
    return {n: forced_column(grid, n, forced[n]) if n in forced else guessed[n] for n in names}


def _is_remarks(grid: Grid, name: str) -> bool:
    kind, values, _, unusable, _ = guessed_column(grid, name)
    return kind == "nominal" and not unusable and values.count() * 2 < len(values)


def _chosen_target(
    grid: Grid, target: str, dropped: list[str], inputs: list[str]
) -> tuple[str, list[str]]:
    names = list(grid.cells.columns)
    if len(names) == 1:
        raise SettingError(
            "{} has only one column, so there is nothing to learn from. Name what separates the "
            "columns with {--separator}, and put no quotes around a whole row.",
            quoted(grid.name),
        )
    if target == "auto":
        if kept := [name for name in names if name not in dropped + inputs]:
            return guess_target(grid, kept)
        raise SettingError(
            "Every column is dropped, so none can be the class. Name fewer in {--drop}."
        )
    [target] = resolve_names(target, names)
    if target in dropped:
        raise SettingError(
            "{} is the class column, so it cannot be dropped. Leave it out of {--drop}, or choose "
            "another {--target}.",
            quoted(target),
        )
    return target, []
