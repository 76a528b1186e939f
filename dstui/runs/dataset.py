"""A table as a run holds it, and the names and conditions that the user may ask of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.decide.promise import limits_of, reserved_rows
from dstui.errors import DstuiError, SettingError, unknown
from dstui.insight.conditions import Where, rows_where, where_text
from dstui.insight.parsing import parse_where
from dstui.look.looking import BY_PRODUCT, GIVE_AWAY, GRADES, Looked, look
from dstui.miss_costs import MissCosts, class_costs
from dstui.names import find_name, resolve_names
from dstui.pbe.ranker import Ranker
from dstui.plan import Plan
from dstui.prices import priced
from dstui.runs.own_models import own_model_cells, own_model_warnings, with_own_models
from dstui.selection.build.training import Training
from dstui.settings import FILE_ORDER, BuildSettings
from dstui.stakes import Stakes
from dstui.tables.answers import ANSWERS
from dstui.tables.cells import text_of
from dstui.tables.coding import Coded, code
from dstui.tables.dates import to_dates
from dstui.tables.grid import Grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import frame_reading
from dstui.tables.settings import ReadSettings
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import discreetly
from dstui.words import column_of, flag, styled


@dataclass(frozen=True, eq=False)
class Dataset:
    """The inputs and labels, with each row's line in its file.

    A run may be passed on, so of the columns that are no inputs `identifiers` has only the ID.
    `held_out` says in one line how rows are held out. `by_cells` has, as text, the columns to give
    figures by that are no inputs.
    """

    name: str
    target: str
    group: str | None
    training: Training
    lines: Integers
    set_aside: list[SetAside]
    warnings: list[str]
    identifiers: pd.DataFrame
    time: str | None = None
    held_out: str = ""
    by_cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    path: str = ""
    """The table's file, which is not saved."""
    unlabelled: Grid = field(default_factory=lambda: Grid("", pd.DataFrame()))
    """The rows without a label, which are not saved either."""
    _rankers: dict[str, Ranker] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, table: Table, settings: BuildSettings) -> "Dataset":
        """The ID, the group, the time and the imported models' answers are no inputs.

        A table that has not been looked at is looked at now, and no question is asked.
        """
        if isinstance(table, Looked):
            looked = table
        else:
            looked = look(table, Plan(ReadSettings(table.name, None), build=settings))
        assert looked.y is not None
        target, names, kept = str(looked.y.name), list(looked.cells.columns), looked.kept
        chosen, moments = looked.plan.build, looked.moments
        row_id, group, time = (
            resolve_names(name, [*names, FILE_ORDER])[0] if name else None
            for name in (chosen.id, chosen.group, chosen.time)
        )
        settings = replace(settings, id=chosen.id, group=chosen.group, time=chosen.time)
        whole, reserved = Training.of(looked), None
        if limits := limits_of(settings.max_errors, whole.labels):
            stakes = Stakes(None, looked.groups, moments.values if moments else None)
            reserved = reserved_rows(limits, whole.y[kept], stakes, settings.seed)
        whole = with_own_models(whole, looked, settings, reserved)
        roles = {
            column: flag("predictions") for model in whole.imported for column in model.all_columns
        }
        if target in roles:
            raise SettingError(
                "'{}' is the class column. Give {--predictions} another column, or name the class "
                "with {--target}.",
                target,
            )
        named = [(row_id, flag("id")), (group, flag("group")), (time, flag("time"))]
        roles |= {name: role for name, role in named if name}
        inputs = whole.without(roles)
        if roles and not inputs.coded.schema.names and not whole.imported:
            needed = next(iter(roles.items()))
            raise SettingError("'{}' is needed to learn from. Give {} another column.", *needed)
        training = replace(
            inputs if len(kept) == len(inputs.y) else inputs.rows(kept),
            groups=looked.groups,
            times=moments.values if moments else None,
            times_are_dates=bool(moments and moments.are_dates),
            unlabelled=len(looked.unlabelled),
            reserved=reserved,
        )
        if isinstance(before := looked.origin.sampling, Training) and len(before.y) == len(
            looked.y
        ):
            known: Any = {name: getattr(before, name) for name in ("unlabelled", "covered", "gaps")}
            training = replace(training, sizes=before.rows(kept).sizes, **known)
        told = "dropped", ANSWERS, GIVE_AWAY, GRADES, BY_PRODUCT
        untold = [c for c in looked.set_aside if c.reason not in told and c.name not in roles]
        # A table that was read before its columns had roles has warnings about them as inputs.
        warnings = [warning for warning in looked.warnings if column_of(warning) not in roles]
        warnings += [styled("Column '{}' is set aside: {}.", c.name, c.reason) for c in untold]
        schema = training.coded.schema
        public = {looked.name, *names, *training.labels}
        public.update(value for values in schema.categories for value in values or ())
        discreet = discreetly(public)
        by = set(resolve_names(settings.by, names)) - {target, *schema.names}

        def cells(wanted: Collection[str | None]) -> pd.DataFrame:
            columns = looked.cells[[name for name in names if name in wanted]]
            return columns.iloc[kept].reset_index(drop=True)

        return cls(
            looked.name,
            target,
            group,
            training,
            looked.lines.to_numpy()[kept],
            [replace(c, reason=discreet(c.reason)) for c in looked.set_aside],
            [*map(discreet, warnings), *own_model_warnings(training, settings)],
            cells([row_id]),
            time,
            looked.held_out,
            cells(by) if by else pd.DataFrame(),
            looked.origin.path,
            replace(looked.origin, cells=looked.unlabelled),
        )

    @property
    def labels(self) -> list[str]:
        return self.training.labels

    def with_training(self, training: Training) -> "Dataset":
        """The same rows, so what is known of their subsets is kept."""
        other = replace(self, training=training)
        other._rankers.update(self._rankers)
        return other

    def class_costs(self, miss_costs: MissCosts) -> Floats | None:
        return class_costs(miss_costs, self.training.classes.tolist(), self.training.y)

    def ranker(self, plan: Plan) -> Ranker:
        """Kept, since it remembers the subsets that it has found."""
        training, costs = self.training.teaching, self.class_costs(plan.build.miss_costs)
        models = self.model_names(plan)
        key = repr((plan.expert, models, None if costs is None else costs.tolist()))
        if key not in self._rankers:
            self._rankers[key] = Ranker(
                training.coded,
                training.y,
                knowledge=plan.expert,
                stakes=Stakes(costs, training.groups, training.times),
                other_names=models,
            )
        return self._rankers[key]

    def prices(self, plan: Plan) -> dict[str, Any]:
        """Those of the costs file, and the mean cost of each model that has a column of them."""
        given, models = self.training.given, enumerate(self.training.imported)
        means = {m.name: float(np.nanmean(given.paid[:, j])) for j, m in models if given and m.cost}
        stated = {
            name: own for name, own in plan.rank.costs.items() if not find_name(name, [self.target])
        }
        return {name: float(f"{mean:.6g}") for name, mean in means.items()} | stated

    def person_price(self, plan: Plan) -> float | None:
        """The class column's price, which is that of asking whoever gives the labels."""
        return next(
            (own.cost for own in priced(plan.rank.costs) if find_name(own.name, [self.target])),
            None,
        )

    def model_names(self, plan: Plan) -> list[str]:
        """With the class column's, which may have a price too."""
        return [
            *(own.name for own in plan.learners),
            *(own.name for own in self.training.imported),
            self.target,
        ]

    def grid(self) -> Grid:
        """The table as text again, so that a reopened run's columns can be changed."""
        training, schema = self.training, self.training.coded.schema
        frame = training.coded.frame().assign(**own_model_cells(training))
        frame[self.target] = training.classes[training.y]
        if self.group is not None:
            frame[self.group] = training.groups
        if self.time not in (None, FILE_ORDER) and (times := training.times) is not None:
            frame[self.time] = to_dates(times) if training.times_are_dates else times
        texts = {**dict(self.by_cells.items()), **dict(self.identifiers.items())}
        frame = pd.DataFrame(texts | {n: cells for n, cells in frame.items() if n not in texts})
        cells = frame.apply(text_of).fillna("")
        kinds: dict[str, Any] = dict(zip(schema.names, schema.kinds, strict=True))
        kinds[self.target] = "nominal"
        models = tuple(model.name for model in training.imported)
        return Grid(
            self.name, cells.set_axis(self.lines), kinds=kinds, models=models, sampling=training
        )

    def grid_reading(self, source: str) -> ReadSettings:
        """The settings under which `grid` gives these inputs and this class again."""
        schema = self.training.coded.schema
        named: dict[str, Any] = dict.fromkeys(schema.kinds, ()) | {"nominal": (self.target,)}
        for name, kind in zip(schema.names, schema.kinds, strict=True):
            named[kind] += (name,)
        return ReadSettings(source, self.target, tuple(self.by_cells), **named)


def check_condition(dataset: Dataset, text: str) -> Where:
    """It needs no history, so a bad condition can be refused before a build."""
    table = dataset.training.coded
    where = parse_where(text, table.schema, _other_columns(dataset))
    if not rows_where(where, table).any():
        raise DstuiError(
            f"No row meets the condition '{where_text(where, table.schema)}'. Widen it, or leave "
            "out one of its tests."
        )
    return where


def check_by(dataset: Dataset, choices: list[str], column: str) -> str:
    if name := find_name(column, choices):
        return name
    others = _other_columns(dataset)
    if name := find_name(column, list(others)):
        cure = (
            "Choose another."
            if name == dataset.target
            else styled("Build again with {}.", flag("by", name))
        )
        raise SettingError(
            "'{}' is {}, so there are no figures by it. {}", name, others[name], cure
        )
    raise unknown("column", column, choices)


def coded_column(dataset: Dataset, name: str) -> tuple[Coded, int]:
    """An input, or a column that was kept as text and is typed now."""
    inputs = dataset.training.coded
    if name in inputs.schema.names:
        return inputs, inputs.schema.names.index(name)
    cells = (dataset.by_cells if name in dataset.by_cells else dataset.identifiers)[[name]]
    # The second column keeps a row whose cell is empty.
    frame = cells.reset_index(drop=True).assign(**{f"{name} row": np.arange(len(cells)) % 2})
    grid, reading = frame_reading(frame)
    typed = type_table(grid, replace(reading, target=None)).X
    return code(typed[[name]] if name in typed else frame[[name]].replace("", None)), 0


def baseline_of(names: Sequence[str], training: Training, named: str | None) -> int | None:
    """Of exactly two imported models, the first is in use unless another is named."""
    if named is None:
        return names.index(training.imported[0].name) if len(training.imported) == 2 else None
    return names.index(model_named(named, names))


def model_named(named: str, names: Sequence[str]) -> str:
    """By its name, or by the file that its answers came from."""
    if name := find_name(named, names) or find_name(Path(named).stem, names):
        return name
    raise unknown("model", named, names)


def _other_columns(dataset: Dataset) -> dict[str, str]:
    others = {column.name: f"no input ({column.reason})" for column in dataset.set_aside}
    for model in dataset.training.imported:
        others |= dict.fromkeys(model.columns, "a model's answer")
    roles = {dataset.group: "the group", dataset.time: "the time", dataset.target: "the class"}
    return others | {name: role for name, role in roles.items() if name}
