"""Looking at a table once, to settle every choice about its rows that the user left open."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError, counted
from dstui.folds import group_numbers
from dstui.look import drift
from dstui.look.identifiers import OWN_NAME, naming_columns, repeated_id
from dstui.look.questions import Question, class_question, time_question
from dstui.names import find_name, resolve_names, split_names
from dstui.plan import Plan
from dstui.tables.answers import ANSWERS
from dstui.tables.cautions import DUPLICATES, GIVES_AWAY
from dstui.tables.coding import Coded
from dstui.tables.copies import Repeats
from dstui.tables.give_aways import give_aways, nearly_tells, sample_of
from dstui.tables.kinds.columns import DATES
from dstui.tables.moments import Moments, read_moments
from dstui.tables.names import name_words
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import all_quoted, flag, quoted

GIVE_AWAY = "gives the class away"
UNLESS_KNOWN = GIVE_AWAY, OWN_NAME
"""The reasons for which the look sets a column aside."""
_NO_TIMES = {"birth", "birthday", "birthdate", "born", "dob", "expiry", "expires", "expiration"}
_MOST_DATES = 4
_MAY_BE_IDS = "dropped", "unique text", "an identifier"


@dataclass(frozen=True, eq=False)
class Looked(Table):
    """A table without the inputs that would mislead, and how its rows are to be held out.

    `plan` spells out every choice that was made, and `held_out` says them in a line. `kept` are the
    rows to learn from, and `groups` and `moments` are theirs.
    """

    plan: Plan
    held_out: str
    question: Question | None
    kept: Integers
    groups: Integers | None
    moments: Moments | None
    inputs: Coded

    @cached_property
    def coded(self) -> Coded:
        return self.inputs

    def settled(self) -> "Looked":
        """For where nobody can be asked."""
        if self.question:
            raise self.question.stop()
        return self


def look(table: Table, plan: Plan) -> Looked:
    if table.y is None:
        raise DstuiError("The table has no class column. Read it with a target.")
    return _Looking(table, table.y, plan).result()


class _Looking:
    """Each step sees the rows and the inputs that those before it have left."""

    def __init__(self, table: Table, labels: pd.Series, plan: Plan) -> None:
        self.table, self.plan, self.target = table, plan, str(labels.name)
        self.y, self.classes = pd.factorize(labels)
        self.names, build = list(table.cells.columns), plan.build
        self.id = self._role("--id", build.id)
        self.group, self.time = self._role("--group", build.group), self._role("--time", build.time)
        self.known = set(resolve_names(build.known, self.names))
        self.wanted = self.known | _named_as_inputs(plan, self.names)
        self.answers = {n for n in self.names if _is_of_model(n, build.predictions)} - {self.target}
        self.answers |= {column.name for column in table.set_aside if column.reason == ANSWERS}
        self.rows: Integers = np.arange(len(self.y))
        self.copy_of: Integers | None = None
        self.aside: dict[str, str] = {}
        self.notes: list[str] = []
        self.copies, self.about_copies, self.about_time = build.copies, "", ""
        self.question: Question | None = None
        if plan.reading.target == "auto":
            dropped = [column.name for column in table.set_aside if column.reason == "dropped"]
            self.question = class_question(table, {*dropped, *self._with_roles})

    def result(self) -> Looked:
        self._settle_copies()
        self._settle_group()
        self._set_aside_give_aways()
        self._settle_time()
        table, inputs = self.table, self.table.schema.names
        kept = [i for i, name in enumerate(inputs) if name not in self.aside]
        coded = table.coded.columns(kept) if self.aside else table.coded
        reasons = {column.name: column.reason for column in table.set_aside} | self.aside
        stale = tuple(f"Column {quoted(name)} " for name in self.aside)
        warnings = [
            warning
            for warning in table.warnings
            if not (warning.startswith(stale) or GIVES_AWAY in warning or DUPLICATES in warning)
        ]
        parts: dict[str, Any] = {field.name: getattr(table, field.name) for field in fields(Table)}
        parts |= {
            "X": table.X.drop(columns=list(self.aside)),
            "schema": coded.schema,
            "set_aside": [SetAside(name, reasons[name]) for name in self.names if name in reasons],
            "warnings": warnings + self.notes,
        }
        return Looked(
            **parts,
            plan=self._resolved(),
            held_out=self._held_out(),
            question=self.question,
            kept=self.rows,
            groups=self._groups(),
            moments=self._moments(),
            inputs=coded,
        )

    def _role(self, option: str, name: str | bool | None) -> str | None:
        if name is None or name is False:
            return None
        [found] = resolve_names(str(name), self.names)
        if found == self.target:
            raise DstuiError(
                f"'{found}' is the class column. Give {option} another column, or name the class "
                "with --target."
            )
        return found

    @property
    def _with_roles(self) -> set[str]:
        return self.answers.union(filter(None, [self.id, self.group, self.time]))

    def _inputs(self, rows: Integers | slice, without: Collection[str] = ()) -> Coded:
        left_out, coded = {*self._with_roles, *self.aside, *without}, self.table.coded.rows(rows)
        kept = [i for i, name in enumerate(coded.schema.names) if name not in left_out]
        return coded if len(kept) == len(coded.schema.names) else coded.columns(kept)

    def _groups(self) -> Integers | None:
        if self.group:
            return group_numbers(self.table.cells[self.group].iloc[self.rows])
        return self.copy_of

    def _moments(self) -> Moments | None:
        if not self.time:
            return None
        moments = read_moments(self.table, self.time)
        return moments._replace(values=moments.values[self.rows])

    @cached_property
    def _dates(self) -> list[str]:
        """Those that have no job. A DataFrame's are inputs without the user's say."""
        schema, asked = self.table.schema, self.plan.reading.date
        dates = {column.name for column in self.table.set_aside if column.reason == DATES}
        dates |= {n for n, kind in zip(schema.names, schema.kinds, strict=True) if kind == "date"}
        dates -= {*self._with_roles, *(find_name(n, self.names) for n in split_names(asked, dates))}
        return [name for name in self.names if name in dates]

    def _set_aside_names(self, rows: Integers) -> None:
        as_told = split_names((*self.plan.reading.numeric, *self.plan.reading.nominal), self.names)
        spared = self.wanted.union(filter(None, (find_name(n, self.names) for n in as_told)))
        inputs = self._inputs(rows)
        cells = replace(self.table.origin, cells=self.table.cells.iloc[rows])
        found = [name for name in naming_columns(inputs, cells) if name not in spared]
        if len(found) < len(inputs.schema.names):
            self.aside |= dict.fromkeys(found, OWN_NAME)

    def _settle_copies(self) -> None:
        when = self.table.cells[[self.time] if self.time else self._dates]
        apart = when.groupby(list(when), sort=False).ngroup().to_numpy() if when.shape[1] else None
        repeats = Repeats(self._inputs(slice(None)), self.y, apart)
        if not repeats.count:
            return
        if self.copies == "auto" and repeats.matter:
            self.copies = self._way_with(repeats)
        copies = counted(repeats.count, "copy of a row", "copies of rows")
        if self.copies == "once":
            self.rows, self.about_copies = repeats.firsts, f"{copies} are left out"
            self.notes.append(
                f"Left out {copies}, so that no model is scored on a row that it has seen. If each "
                "is a case of its own, use --copies together or --copies keep."
            )
            self._set_aside_names(self.rows)
        elif self.copies == "together":
            self.copy_of, self.about_copies = repeats.of_row, "copies of a row stay together"
        elif repeats.flatter and not self.group:
            self.about_copies = f"{copies} fall on both sides, which flatters the figures"
            if self.copies == "auto":
                self.about_copies += " unless new rows repeat old ones too"
                self.notes.append(
                    f"There are {copies}. If new rows will have none, use --copies once."
                )

    def _way_with(self, repeats: Repeats) -> str:
        """Or still "auto", where there is nothing to do."""
        if self.group:  # which keeps together the copies that are inside it
            pairs = pd.DataFrame({"row": repeats.of_row, "group": self._groups()})
            rows = np.flatnonzero(~pairs.duplicated())
            across = Repeats(repeats.coded.rows(rows), self.y[rows], repeats.of_row[rows])
            return "once" if across.are_copies else "auto"
        # The figures of the user's own models must be for the very rows that were given.
        if repeats.are_copies and not self.plan.build.predictions:
            return "once"
        return "together" if repeats.include_copies and not self.time else "auto"

    def _settle_group(self) -> None:
        if self.plan.build.group is None and (name := self._repeated_id()):
            groups = group_numbers(self.table.cells[name].iloc[self.rows])
            moments = self._moments()
            # Where the same customers keep coming back, their later rows are the real test.
            if moments is None or drift.folds_in_time(moments.values, groups):
                self.group = name
                self.notes.append(
                    f"{quoted(name)} repeats as an ID does, so it is the group, and no input. "
                    "If new rows will be of these same ones, use --no-group."
                )
        if self.group:
            self._set_aside_names(self.rows[~pd.Series(self._groups()).duplicated()])

    def _repeated_id(self) -> str | None:
        rows = self.rows[sample_of(len(self.rows))]
        unused = {c.name for c in self.table.set_aside if c.reason.startswith(_MAY_BE_IDS)}
        unused -= self._with_roles
        cells = self.table.cells[[n for n in self.names if n in unused or n == self.id]].iloc[rows]
        others = {name: group_numbers(column).astype(float) for name, column in cells.items()}
        inputs, share = self._inputs(rows), len(rows) / len(self.rows)
        if len(inputs.schema.names) < 2 and not others:
            return None
        return repeated_id(inputs, self.y[rows], others, share, self.id, self.wanted)

    def _set_aside_give_aways(self) -> None:
        order, groups = sample_of(len(self.rows), len(self.rows)), self._groups()
        if groups is not None:  # whatever is alike within a group would seem to tell its class
            cases = groups * len(self.classes) + self.y[self.rows]
            order = order[~pd.Series(cases[order]).duplicated()]
        rows = self.rows[order[: len(sample_of(len(order)))]]
        inputs = self._inputs(rows, without=self.known)
        found = give_aways(inputs, self.y[rows])
        if found and len(found.keys() - self.wanted) == len(self._inputs(slice(0)).schema.names):
            self._stop_for_lack_of_inputs(list(found))
        for name, marked in found.items():
            what = "the class" if marked is None else f"the class {quoted(self.classes[marked])}"
            said = f"Column {quoted(name)} gives {what} away by itself"
            if name in self.wanted:
                self.notes.append(f"{said}. It is an input only because a setting names it.")
                continue
            self.aside[name] = GIVE_AWAY
            self.notes.append(
                f"{said}, so it is set aside. If it is known before the class is, "
                f"use {flag('known', name)}."
            )

    def _stop_for_lack_of_inputs(self, names: list[str]) -> None:
        if not self.plan.build.predictions:
            raise DstuiError(
                f"There is nothing to learn from but {all_quoted(names)}, which by itself gives "
                f"the class away. If that is known before the class is, use "
                f"{flag('known', ','.join(names))}; or else choose another --target."
            )

    def _settle_time(self) -> None:
        dates = [name for name in self._dates if not _NO_TIMES.intersection(name_words(name))]
        if self.plan.build.time is not None or not dates:
            return
        order, groups = sample_of(len(self.rows), drift.SAMPLE_ROWS), self._groups()
        rows, dates = self.rows[order], [name for name in dates if name not in self.aside]
        inputs, y = self._inputs(rows, without=dates[:1] if len(dates) == 1 else ()), self.y[rows]
        times = {n: days for n in dates[:_MOST_DATES] if (days := self._days(n, rows)) is not None}
        if not times or not inputs.schema.names:
            return
        test = drift.DriftTest(inputs, y, None if groups is None else groups[order])
        drifts = {name: found for name, days in times.items() if (found := test.under(days))}
        rises = {name: d.later - d.at_random for name, d in drifts.items() if d.matters}
        # Of two dates whose distance tells the class, one was set by it, and may drift for that.
        for a, b in combinations(times, 2):
            if (a in rises) != (b in rises) and nearly_tells(times[a] - times[b], y):
                rises = {name: rise for name, rise in rises.items() if name not in (a, b)}
        if len(rises) == len(times) == 1:
            self._take_time(*rises)
        elif rises:
            self.question = self.question or time_question(rises)
        elif drifts:
            self.about_time = "later rows do no worse"

    def _days(self, name: str, rows: Integers) -> Floats | None:
        """None for a date that most rows lack, or a time of day. A few gaps count as the past."""
        cells = self.table.cells[[name]].iloc[rows]
        filled = cells[name].str.contains(r"\d").to_numpy()
        if filled.mean() < 0.9:
            return None
        sample = replace(self.table, cells=cells[filled], lines=self.table.lines.iloc[rows[filled]])
        try:
            known = read_moments(sample, name).values
        except DstuiError as error:
            self.notes.append(f"Drift over {quoted(name)} could not be measured. {error}")
            return None
        days = np.full(len(rows), known.min())
        days[filled] = known
        return days if np.abs(days).max() >= 1 else None

    def _take_time(self, name: str) -> None:
        try:
            moments = read_moments(self.table, name)
        except DstuiError as error:
            raise DstuiError(
                f"Later rows do worse than random folds say, so they should be held out by time. "
                f"{error} Or use --no-time."
            ) from error
        if not drift.folds_in_time(moments.values[self.rows], self._groups()):
            return
        self.time, self.about_time = name, "they do worse than random ones"
        if self.copies == "together" != self.plan.build.copies:  # copies share their moment
            self.copies, self.copy_of, self.about_copies = "auto", None, ""

    def _held_out(self) -> str:
        how = f"The latest rows by {self.time} are held out" if self.time else "Rows are held out"
        if self.group:
            how += f"{',' if self.time else ''} by {self.group}, each one whole"
        elif not self.time:
            how += " at random"
        why = f" ({self.about_time})" if self.about_time else ""
        return "; ".join(filter(None, [how + why, self.about_copies])) + "."

    def _resolved(self) -> Plan:
        plan, build = self.plan, self.plan.build
        time = self.time or (False if self.about_time else build.time)
        no_inputs = {*self.aside, self.group, self.time} - {None}
        forbid = tuple(n for n in plan.rank.forbid if find_name(n, self.names) not in no_inputs)
        # An ID must be there again, to tell which rows are copies.
        dropped = (name for name, reason in self.aside.items() if reason != OWN_NAME)
        return replace(
            plan,
            reading=replace(plan.reading, drop=(*plan.reading.drop, *dropped)),
            build=replace(build, group=self.group or build.group, time=time, copies=self.copies),
            rank=replace(plan.rank, forbid=forbid),
        )


def _named_as_inputs(plan: Plan, names: list[str]) -> set[str]:
    """Columns that other settings count on."""
    rank, subset = plan.rank, plan.build.subset
    lists = [
        rank.require,
        rank.costs,
        *(price["columns"] for price in rank.costs.values() if isinstance(price, dict)),
        *rank.evaluate,
        subset if isinstance(subset, tuple) else (),
        *(spec.columns for spec in plan.learners),
    ]
    return {found for given in lists for name in given if (found := find_name(name, names))}


def _is_of_model(column: str, models: Collection[str]) -> bool:
    """For a table that was read before its models were named."""
    words = name_words(column)
    stems = (name_words(model.rpartition("=")[2]) for model in split_names(models, [column]))
    return any(stem and words[: len(stem)] == stem for stem in stems)
