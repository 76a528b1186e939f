"""Looking at a table once, to settle every choice about its rows that the user left open."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError, SettingError, counted
from dstui.folds import RECENT_SHARE, group_numbers
from dstui.learners.timing import steps_a_fold
from dstui.look.drift import drift_under, folds_in_time, lost_when_stale, may_be_time
from dstui.look.identifiers import OWN_NAME, naming_columns, repeated_id
from dstui.look.neighbours import Closeness, clumps
from dstui.look.questions import (
    Question,
    class_question,
    fitted_question,
    leak_question,
    made_rows_question,
    near_copies_question,
    no_label_question,
    time_question,
)
from dstui.look.too_good import NO_LABEL, grades, is_no_class, partial_leak, seems_fitted
from dstui.look.witness import FEWEST_ROWS, SAMPLE_ROWS, SEVERAL_POINTS, Witness
from dstui.names import find_name, resolve_names, split_names
from dstui.plan import Plan
from dstui.selection.imported import ImportedModel, ReadAnswers
from dstui.settings import FILE_ORDER
from dstui.tables.answers import ANSWERS
from dstui.tables.cautions import LEFT_TO_A_BUILD
from dstui.tables.coding import Coded
from dstui.tables.copies import Repeats
from dstui.tables.give_aways import give_aways, nearly_tells, sample_of
from dstui.tables.kinds.columns import DATES, IDENTIFIER
from dstui.tables.moments import Moments, read_moments
from dstui.tables.names import name_words
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import all_quoted, quoted
from dstui.words import column_of, flag, styled, topic_of

GIVE_AWAY = "gives the class away"
GRADES = "says whether a model was right"
BY_PRODUCT = "comes with a priced answer"
UNLESS_KNOWN = GIVE_AWAY, GRADES, BY_PRODUCT, OWN_NAME
"""The reasons for which the look sets a column aside."""
_NO_TIMES = {"birth", "birthday", "birthdate", "born", "dob", "expiry", "expires", "expiration"}
_MOST_DATES = 4
_PERIODS = {"year", "yr", "quarter", "month", "week", "day", "period", "season", "wave", "time"}
_YEARS = 1900, 2100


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
        self.y, self.classes = pd.factorize(labels, sort=True)
        self.names, build = list(table.cells.columns), plan.build
        self.id = self._role(flag("id"), build.id)
        self.group = self._role(flag("group"), build.group)
        self.time = self._role(flag("time"), build.time)
        self.models: Sequence[ImportedModel] = getattr(table.own_models, "models", ())
        self.known = set(resolve_names(build.known, [*self.names, *(m.name for m in self.models)]))
        self.wanted = self.known | _named_as_inputs(plan, self.names)
        self.answers = {n for n in self.names if _is_of_model(n, build.predictions)} - {self.target}
        self.answers |= set(getattr(table.own_models, "columns", ()))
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
        self._set_aside_by_products()
        self._settle_copies()
        self._settle_group()
        self._set_aside_give_aways()
        self._set_aside_grades()
        self._settle_time()
        self.question = self.question or self._doubt()
        table, inputs = self.table, self.table.schema.names
        kept = [i for i, name in enumerate(inputs) if name not in self.aside]
        coded = table.coded.columns(kept) if self.aside else table.coded
        reasons = {column.name: column.reason for column in table.set_aside} | self.aside
        warnings = [
            warning
            for warning in table.warnings
            if column_of(warning) not in self.aside and topic_of(warning) != LEFT_TO_A_BUILD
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
        [found] = resolve_names(str(name), self.names + [FILE_ORDER] * (name == FILE_ORDER))
        if found == self.target:
            raise SettingError(
                "'{}' is the class column. Give {} another column, or name the class with "
                "{--target}.",
                found,
                option,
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
        repeats = self._repeats
        if self.copies == "auto" and repeats.count:
            self.copies = self._way_with(repeats)
        if self.copies in ("auto", "keep"):
            if repeats.count and repeats.flatter and self.copies == "keep" and not self.group:
                self.about_copies = "copies of rows fall on both sides, which flatters the figures"
            return
        of_row = repeats.of_row
        if self.plan.build.copies != "auto" and self._closeness.near_copies:
            of_row = clumps(repeats.coded, self.y, repeats)
        firsts = np.flatnonzero(~pd.Series(of_row).duplicated())
        copies = counted(len(of_row) - len(firsts), "copy of a row", "copies of rows")
        if len(firsts) < len(of_row) and self.copies == "once":
            self.rows, self.about_copies = firsts, f"{copies} are left out"
            self.notes.append(
                styled(
                    "Left out {}, so that no model is scored on a row that it has seen. If each is "
                    "a case of its own, use {--copies together} or {--copies keep}.",
                    copies,
                )
            )
            self._set_aside_names(self.rows)
        elif len(firsts) < len(of_row):
            self.copy_of, self.about_copies = of_row, "copies of a row stay together"

    @cached_property
    def _repeats(self) -> Repeats:
        dates = [self.time] if self.time in self.names else self._dates
        when = self.table.cells[dates]
        apart = when.groupby(list(when), sort=False).ngroup().to_numpy() if when.shape[1] else None
        return Repeats(self._inputs(slice(None)), self.y, apart)

    @cached_property
    def _closeness(self) -> Closeness:
        coded = self._repeats.coded
        distinct = Repeats(coded, 0 * self.y).firsts[: None if coded.schema.names else 1]
        closeness = Closeness.of(coded.rows(distinct), self.y[distinct])
        return replace(closeness, wrong=np.resize(closeness.wrong, len(self.classes)))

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
        if self.time or not repeats.may_be_copies:
            return "auto"
        return "together" if repeats.matter or self._closeness.flattered_by(repeats) else "auto"

    def _set_aside_by_products(self) -> None:
        """Such as NAME_tokens, which a row has only once NAME is paid for."""
        plan, names = self.plan, [model.name for model in self.models]
        if plan.weighs_prices or plan.prices_any(self.models):
            own = (name for name in self.table.schema.names if name not in self.wanted)
            self.aside |= {name: BY_PRODUCT for name in own if _is_of_model(name, names)}

    def _set_aside_grades(self) -> None:
        rows, _ = self._sample
        inputs = self._inputs(rows, without=self.wanted)
        for model, said in self._said.items():
            right, answered = said.answers == self.y[rows], said.answers >= 0
            for name, column in zip(inputs.schema.names, inputs.values.T, strict=True):
                if name not in self.aside and grades(column, right, answered):
                    self.aside[name] = GRADES
                    self.notes.append(
                        styled(
                            "Column {} says whether {} was right, so it is set aside. If it is "
                            "known beforehand, use {}.",
                            quoted(name),
                            quoted(model),
                            flag("known", name),
                        )
                    )

    @cached_property
    def _sample(self) -> tuple[Integers, Integers]:
        """Some rows in random order, and their places among those that are kept."""
        places = sample_of(len(self.rows), SAMPLE_ROWS)
        return self.rows[places], places

    @cached_property
    def _said(self) -> dict[str, ReadAnswers]:
        """What the user's models said of the sample. What cannot be read is reported later."""
        found, labels = {}, list(map(str, self.classes))
        cells = self.table.cells.iloc[self._sample[0]] if self.models else None
        for model in self.models:
            with suppress(DstuiError):
                found[model.name] = model.said(cells, labels)
        return found

    def _witness(self, without: Collection[str] = ()) -> Witness:
        (rows, places), groups = self._sample, self._groups()
        groups = None if groups is None else groups[places]
        return Witness(self._inputs(rows, without), self.y[rows], groups)

    def _doubt(self) -> Question | None:
        """The first that the table cannot settle, and whose answer would move a figure."""
        witness, build = self._witness(), self.plan.build
        if len(witness.y) < FEWEST_ROWS:
            return None
        answers = [said.answers for said in self._said.values()]
        if not find_name(self.target, split_names(self.plan.reading.nominal, self.names)):
            for c, label in enumerate(self.classes):
                if label.lower() in NO_LABEL and is_no_class(witness, c, answers):
                    return no_label_question(label, self.target)
        if not witness.coded.schema.names:
            return None
        for model in self.models:
            said = self._said.get(model.name)
            vouched = self.known & {model.name, *model.columns}
            if said and not vouched and seems_fitted(witness, said.answers, said.shares):
                asked = split_names(build.predictions, self.names)
                others = tuple(one for one in asked if not _is_about(one, model))
                return fitted_question(model.name, others)
        if not (self.plan.learners or not build.predictions or self.plan.rank.costs):
            return None  # nothing learns from the columns
        if leak := partial_leak(self._witness(without=self.wanted)):
            return leak_question(leak[0], self.classes[leak[1]])
        if build.copies == "auto" and not (self.group or self.time):
            if self._closeness.near_copies:
                return near_copies_question()
            if self._closeness.crowded is not None:
                return made_rows_question(self.classes[self._closeness.crowded])
        if build.time is None and not self.time:
            return self._about_order(witness)
        return None

    def _about_order(self, witness: Witness) -> Question | None:
        """A year, a date that is an input and the file's order may each be the time, or not."""
        schema = witness.coded.schema
        for name, kind, column in zip(
            schema.names, schema.kinds, witness.coded.values.T, strict=True
        ):
            words = set(name_words(name))
            is_year = _YEARS[0] <= column.min() and column.max() <= _YEARS[1]
            is_period = not (column % 1).any() and (is_year or words <= _PERIODS | {"number", "no"})
            could_be = kind == "date" or (kind == "numeric" and is_period)
            usable = not (words & _NO_TIMES or np.isnan(column).any())
            if could_be and usable and may_be_time(witness, column):
                return time_question(name, f"Is {quoted(name)} the time of each row?")
        if may_be_time(witness, self._sample[0].astype(float)):
            return time_question(FILE_ORDER, "Are the rows in order of time?")
        return None

    def _settle_group(self) -> None:
        if self.plan.build.group is None and (name := self._repeated_id()):
            groups = group_numbers(self.table.cells[name].iloc[self.rows])
            moments = self._moments()
            # Where the same customers keep coming back, their later rows are the real test.
            if moments is None or folds_in_time(moments.values, groups):
                self.group = name
                self.notes.append(
                    styled(
                        "{} repeats as an ID does, so it is the group, and no input. If new rows "
                        "will be of these same ones, use {--no-group}.",
                        quoted(name),
                    )
                )
        if self.group:
            self._set_aside_names(self.rows[~pd.Series(self._groups()).duplicated()])

    def _repeated_id(self) -> str | None:
        rows = self.rows[sample_of(len(self.rows))]
        aside = self.table.set_aside
        unused = {
            c.name for c in aside if c.reason == "dropped" or topic_of(c.reason) == IDENTIFIER
        }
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
                styled(
                    "{}, so it is set aside. If it is known before the class is, use {}.",
                    said,
                    flag("known", name),
                )
            )

    def _stop_for_lack_of_inputs(self, names: list[str]) -> None:
        if not self.plan.build.predictions:
            raise SettingError(
                "There is nothing to learn from but {}, which by itself gives the class away. If "
                "that is known before the class is, use {}; or else choose another {--target}.",
                all_quoted(names),
                flag("known", ",".join(names)),
            )

    def _settle_time(self) -> None:
        dates = [n for n in self._dates if not _NO_TIMES.intersection(name_words(n))]
        dates = [name for name in dates if name not in self.aside][:_MOST_DATES]
        if self.plan.build.time is not None or not dates:
            return
        rows, witness = self._sample[0], self._witness(dates if len(dates) == 1 else ())
        times = {name: days for name in dates if (days := self._days(name, rows)) is not None}
        if not times or not witness.coded.schema.names:
            return
        measured = {name: drift_under(witness, days) for name, days in times.items()}
        rises = {name: rise for name, rise in measured.items() if rise is not None}
        # Of two dates whose distance tells the class, one was set by it, and drifts more for that.
        for pair in combinations(list(rises), 2):
            if set(pair) <= set(rises) and nearly_tells(times[pair[0]] - times[pair[1]], witness.y):
                del rises[max(pair, key=rises.__getitem__)]
        worst = max(rises, key=rises.__getitem__, default=None)
        if worst and rises[worst] and len(rises) == 1:
            self._take_time(worst)
        elif worst and rises[worst]:
            title = "Is one of the dates the time of each row?"
            self.question = self.question or time_question(worst, title)
        elif rises:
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
            raise SettingError(
                "Later rows do worse than random folds say, so they should be held out by time. {} "
                "Or use {--no-time}.",
                error,
            ) from error
        if not folds_in_time(moments.values[self.rows], self._groups()):
            return
        self.time, self.about_time = name, "they are unlike the earlier ones"
        if self.copies == "together" != self.plan.build.copies:  # copies share their moment
            self.copies, self.copy_of, self.about_copies = "auto", None, ""

    def _held_out(self) -> str:
        how = "Rows are held out"
        if self.time:
            by = "in the file" if self.time == FILE_ORDER else f"by {self.time}"
            how = f"The latest rows {by} are held out"
        if self.group:
            how += f"{',' if self.time else ''} by {self.group}, each one whole"
        elif not self.time:
            how += " at random"
        why = f" ({self.about_time})" if self.about_time else ""
        said = "; ".join(filter(None, [how + why, self.about_copies])) + "."
        return " ".join(filter(None, [said, self._freshness()]))

    def _freshness(self) -> str:
        """A figure in time holds only for a model that is built as often as its folds' were."""
        moments, build = self._moments(), self.plan.build
        if moments is None or (build.predictions and not self.plan.learners):
            return ""
        times, steps = moments.values, build.folds * steps_a_fold(len(self.rows), build)
        step = (times.max() - np.quantile(times, 1 - RECENT_SHARE)) / steps
        every = counted(round(RECENT_SHARE * len(times) / steps), "row")
        every = counted(max(1, round(step)), "day") if moments.are_dates else every
        said = f"The figures assume a new build every {every}"
        witness, sampled = self._witness(), times[self._sample[1]]
        drifts = witness.coded.schema.names and drift_under(witness, sampled)
        if not drifts or (lost := lost_when_stale(witness, sampled)) < SEVERAL_POINTS / 2:
            return f"{said}."
        return f"{said}; left alone, a quick model lost {100 * lost:.0f} points at the end."

    def _resolved(self) -> Plan:
        plan, build = self.plan, self.plan.build
        time = self.time or (False if self.about_time else build.time)
        no_inputs = {*self.aside, self.group, self.time} - {None}
        forbid = tuple(n for n in plan.rank.forbid if find_name(n, self.names) not in no_inputs)
        # An ID must be there again, to tell which rows are copies.
        dropped = (
            name for name, reason in self.aside.items() if reason not in (OWN_NAME, BY_PRODUCT)
        )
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


def _is_about(asked: str, model: ImportedModel) -> bool:
    """Whether this part of --predictions names the model, its file or one of its columns."""
    names = asked.partition(":")[0], asked.rpartition("=")[2], Path(asked).name.partition(".")[0]
    return any(find_name(name.strip(), [model.name, *model.columns]) for name in names)
