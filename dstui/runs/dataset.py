"""A table as a run holds it."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.folds import number_groups
from dstui.miss_costs import MissCosts, class_costs
from dstui.names import resolve_names
from dstui.pbe.ranker import Ranker
from dstui.plan import Plan
from dstui.runs.own_models import own_model_cells, own_model_warnings, with_own_models
from dstui.runs.roles import ANSWERS
from dstui.selection.build.training import Training
from dstui.settings import BuildSettings
from dstui.stakes import Stakes
from dstui.tables.cells import text_of
from dstui.tables.grid import Grid
from dstui.tables.moments import read_moments
from dstui.tables.settings import ReadSettings
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import quoted


@dataclass(frozen=True, eq=False)
class Dataset:
    """The inputs and labels, with each row's line in its file.

    `identifiers` has the cells that help to find a row again: the columns that were set aside,
    the group and the time. Columns that the user dropped are not kept.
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
    _rankers: dict[str, Ranker] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, table: Table, settings: BuildSettings) -> "Dataset":
        """The ID, the group, the time and the imported models' answers are no inputs."""
        whole, names = Training.of(table), list(table.cells.columns)
        assert table.y is not None
        target = str(table.y.name)
        row_id, group, time = (
            None if name is None else resolve_names(name, names)[0]
            for name in (settings.id, settings.group, settings.time)
        )
        whole = with_own_models(whole, table, settings)
        imported = whole.imported
        roles = {column: "--predictions" for model in imported for column in model.columns}
        named = [(row_id, "--id"), (group, "--group"), (time, "--time")]
        roles |= {name: flag for name, flag in named if name}
        inputs = whole.without(roles)
        for name, flag in roles.items():
            if name == target:
                raise DstuiError(
                    f"'{name}' is the class column. Give {flag} another column, or name the "
                    "class with --target."
                )
            if not inputs.coded.schema.names and not imported:
                raise DstuiError(f"'{name}' is needed to learn from. Give {flag} another column.")
        moments = None if time is None else read_moments(table, time)
        training = replace(
            inputs,
            groups=None if group is None else group_numbers(table.cells[group]),
            times=moments.values if moments else None,
            times_are_dates=bool(moments and moments.are_dates),
        )
        asked = "dropped", ANSWERS
        unasked = [c for c in table.set_aside if c.reason not in asked and c.name not in roles]
        # A table that was read before its columns had roles has warnings about them as inputs.
        stale = tuple(f"Column {quoted(name)} " for name in roles if name != group)
        warnings = [
            *(warning for warning in table.warnings if not warning.startswith(stale)),
            *(f"Column '{column.name}' is set aside: {column.reason}." for column in unasked),
            *own_model_warnings(training, settings),
        ]
        varied = [c.name for c in unasked if table.cells[c.name].nunique() > 1]
        by = set(resolve_names(settings.by, names)) - {target, *training.coded.schema.names}
        return cls(
            table.name,
            target,
            group,
            training,
            table.lines.to_numpy(),
            table.set_aside,
            warnings,
            table.cells[[name for name in names if name in (*varied, row_id, group, time)]],
            time,
            _held_out(group, time),
            table.cells[[name for name in names if name in by]] if by else pd.DataFrame(),
        )

    @property
    def labels(self) -> list[str]:
        return self.training.labels

    def class_costs(self, miss_costs: MissCosts) -> Floats | None:
        return class_costs(miss_costs, self.training.classes.tolist(), self.training.y)

    def ranker(self, plan: Plan) -> Ranker:
        """Kept, since it remembers the subsets that it has found."""
        training, costs = self.training, self.class_costs(plan.build.miss_costs)
        key = repr((plan.expert, None if costs is None else costs.tolist()))
        if key not in self._rankers:
            self._rankers[key] = Ranker(
                training.coded,
                training.y,
                knowledge=plan.expert,
                stakes=Stakes(costs, training.groups, training.times),
            )
        return self._rankers[key]

    def grid(self) -> Grid:
        """The table as text again, so that a reopened run's columns can be changed."""
        training, schema = self.training, self.training.coded.schema
        frame = training.coded.frame().assign(**own_model_cells(training))
        frame[self.target] = training.classes[training.y]
        if self.group is not None and self.group not in self.identifiers:
            frame[self.group] = training.groups
        frame = pd.concat([self.identifiers, frame], axis=1)
        cells = frame.apply(text_of).fillna("")
        kinds: dict[str, Any] = dict(zip(schema.names, schema.kinds, strict=True))
        kinds[self.target] = "nominal"
        return Grid(self.name, cells.set_axis(self.lines), kinds=kinds)

    def grid_reading(self, source: str) -> ReadSettings:
        """The settings under which `grid` gives these inputs and this class again."""
        schema = self.training.coded.schema
        named: dict[str, Any] = dict.fromkeys(schema.kinds, ()) | {"nominal": (self.target,)}
        for name, kind in zip(schema.names, schema.kinds, strict=True):
            named[kind] += (name,)
        return ReadSettings(source, self.target, **named)


def group_numbers(cells: pd.Series) -> Integers:
    names = cells.str.strip().str.casefold()
    return number_groups(names.mask(names.isin(["", "?"])))


def _held_out(group: str | None, time: str | None) -> str:
    how = f"in order of {time}, the latest ones" if time else "at random"
    return f"Rows are held out {how}{f', each {group} whole' if group else ''}."
