"""From a grid and a plan to the table that a build starts from. Every front end comes this way."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import pandas as pd

from dstui.errors import SettingError
from dstui.look.looking import Looked, look
from dstui.names import find_name, split_names
from dstui.plan import Plan
from dstui.prices import priced
from dstui.runs.labels_file import LabelsFile, class_column, with_labels
from dstui.runs.long_form import LongForm
from dstui.runs.own_models import cost_column
from dstui.runs.predictions.located import Located
from dstui.runs.predictions.naming import CONFIDENCE_WORDS, suffixes, words_of
from dstui.runs.predictions.specs import parse
from dstui.runs.predictions.unlabelled import known_classes
from dstui.runs.roles import table_for
from dstui.settings import BuildSettings
from dstui.tables.answers import ANSWERS, NO_CLASS, filled_cells, read_classes
from dstui.tables.cells import are_figures
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import PROSE
from dstui.tables.kinds.spellings import TRUTHS
from dstui.tables.kinds.target import guess_target
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import frame_dates
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.tables.wording import quoted
from dstui.words import flag, topic_of

_MODEL_WORDS = {"model", "llm", "vendor", "provider", "engine", "system", "variant", "annotator"}
_MOST_MODELS = 30


def read_for(grid: Grid, plan: Plan) -> Looked:
    """Its `plan` spells out what was found: which columns are models, and how rows are held out."""
    build, grid = plan.build, by_row(grid, plan)
    if build.labels and not grid.sampling:
        target = class_column(grid, plan.reading.target)
        if not Path(build.labels).expanduser().exists():
            raise SettingError(
                "There is no file {}. Check {--labels}; dstui label makes one.", build.labels
            )
        file = LabelsFile(build.labels, grid, target, build.id)
        known, _ = file.read(known_classes(grid, plan, target))
        grid, plan = with_labels(grid, target, known), plan.given(target=target)
    plan = _with_priced_models(grid, plan)
    reading = plan.reading
    if not grid.path and reading.source != "-":  # a DataFrame's datetime columns are inputs
        dates = frame_dates(grid, reading.target)
        reading = replace(reading, date=(*reading.date, *(set(dates) - set(reading.drop))))
    has_prices = plan.weighs_prices or (plan.rank.costs and plan.build.predictions)
    table = (with_prose if has_prices or build.embed or build.labels else table_for)(
        grid, reading, plan.build
    )
    texts = [
        name for name in table.schema.texts_and_others()[0] if not find_name(name, reading.text)
    ]
    plan = (
        plan.given(text=(*reading.text, *texts))
        if texts and len(texts) < len(table.X.columns)
        else plan
    )
    _check_not_long(table, plan)
    return look(table, plan)


def has_own_prices(grid: Grid, plan: Plan) -> bool:
    """Whether a model has a column of what it cost."""
    names, plan = list(grid.cells.columns), plan.given(spend="auto")
    if plan.build.long or not any(cost_column(name, names, plan) for name in names):
        return False
    models = _with_priced_models(grid, plan).build.predictions
    return any(cost_column(name, names, plan) for name in split_names(models, names))


def with_prose(grid: Grid, reading: ReadSettings, build: BuildSettings) -> Table:
    """Columns of sentences are inputs too. They are what priced models and people go by."""
    table = table_for(grid, reading, build)
    prose = [own.name for own in table.set_aside if topic_of(own.reason) == PROSE]
    return (
        table_for(grid, replace(reading, text=(*reading.text, *prose)), build) if prose else table
    )


def by_row(grid: Grid, plan: Plan) -> Grid:
    """With a line for each row."""
    if (long := LongForm.of(build := plan.build)) and not grid.models:
        return long.widened(grid, [plan.reading.target, build.time, build.group, *build.by])
    return grid


def _with_priced_models(grid: Grid, plan: Plan) -> Plan:
    """A priced column that holds the classes is a model."""
    names, build = list(grid.cells.columns), plan.build
    in_file = (find_name(name, names) for item in priced(plan.rank.costs) for name in item.columns)
    candidates = {*in_file, *(name for name in names if cost_column(name, names, plan))}
    named = (find_name(one.name, names) for one in parse(build.predictions, names))
    as_inputs = split_names([*plan.reading.nominal, *plan.reading.drop], names)
    candidates -= {None, find_name(str(plan.reading.target), names), *named}
    candidates -= {find_name(name, names) for name in as_inputs}
    if candidates and plan.reading.target == "auto" and build.max_errors:
        candidates.discard(guess_target(grid, names)[0])  # whose price is the person's
    if not candidates or build.long or not plan.weighs_prices:
        return plan
    aside = {name: ANSWERS for own in candidates for name in (own, *suffixes(str(own), names))}
    table = type_table(grid, plan.reading, cast(dict[str, str], aside))
    assert table.y is not None
    labels, cells = table.y.unique().tolist(), table.cells.head(2_000)
    found = tuple(name for name in names if name in candidates and _is_model(name, cells, labels))
    return plan.with_models(*found) if found else plan


def _is_model(name: str, cells: pd.DataFrame, labels: list[str]) -> bool:
    """Where the classes are numbers, or yes and no, a test's results may look like them."""
    values = filled_cells(cells[name], labels).dropna()
    share = (read_classes(values, labels, by_truth=False) != NO_CLASS).sum() / max(1, len(values))
    if any(
        words_of(own) & {*CONFIDENCE_WORDS, "cost"} for own in suffixes(name, list(cells)).values()
    ):
        return bool(share > 0.1)
    return share > 0.5 and not all(own.lower() in TRUTHS or own.isdecimal() for own in labels)


def _check_not_long(table: Table, plan: Plan) -> None:
    """Several models' lines must not be pooled as one model's."""
    located, cells = table.own_models, table.cells.head(20_000)
    if plan.build.long or not isinstance(located, Located) or len(located.models) != 1:
        return
    assert table.y is not None
    others = [name for name in cells if name not in (*located.columns, table.y.name)]
    counts, y = cells[others].nunique(), table.y.head(len(cells))
    for row in (name for name in others if _MOST_MODELS < counts[name] <= 0.75 * len(cells)):
        for model in (name for name in others if 1 < counts[name] <= _MOST_MODELS):
            is_named = bool(words_of(model) & _MODEL_WORDS)
            if (
                find_name(model, plan.reading.nominal)
                or cells[[row, model]].duplicated().mean() > 0.05
            ):
                continue
            steady = (
                cells[others].assign(**{model: y}).groupby(cells[row]).nunique() <= 1
            ).mean() > 0.98
            if steady[model] and (is_named or (steady.all() and not are_figures(cells[model]))):
                raise SettingError(
                    "The table seems to have a line for each {} and {}. If those are models, "
                    "use {} and {}; if it is an input, {}.",
                    quoted(row),
                    quoted(model),
                    flag("long", model),
                    flag("id", row),
                    flag("nominal", model),
                )
