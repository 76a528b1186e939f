"""What a table cannot settle by itself."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from dstui.errors import DstuiError, SettingError
from dstui.plan import Plan
from dstui.settings import FILE_ORDER
from dstui.tables.grid import Grid
from dstui.tables.kinds.target import (
    BY_PLACE,
    CLASS_NAMES,
    LIKELY_NAMES,
    ONLY_TEXT,
    is_named_as_answers,
    is_usable,
)
from dstui.tables.names import name_words
from dstui.tables.table import Table
from dstui.tables.wording import quoted
from dstui.words import flag, joined, styled, topic_of

# Words for what came of a case. Those that may as well tell of its past, such as disease, are not.
_OUTCOMES = {
    *CLASS_NAMES,
    *("churn", "churned", "attrition", "exited", "canceled", "cancelled", "fraud", "fraudulent"),
    *("default", "defaulted", "survived", "died", "approved", "accepted", "converted", "clicked"),
    *("purchased", "subscribed", "renewed", "responded", "readmitted", "failed", "spam"),
    *("truth", "actual", "gold", "diagnosis"),
}
_AROUND = {"is", "has", "was", "did", "will", "flag", "yn", "ground", "true", "final", "event"}
_MOST_TRIED = 50


class Answer(NamedTuple):
    """In words, and as a setting with its value. A name is added to a setting that lists names."""

    words: str
    setting: str
    value: str | bool | tuple[str, ...]

    @property
    def flag(self) -> str:
        if self.value is False:
            return flag(f"no-{self.setting}")
        value = ",".join(self.value) if isinstance(self.value, tuple) else self.value
        return flag(self.setting, value) if value else "no " + flag(self.setting)

    def given(self, plan: Plan) -> Plan:
        now, value = plan.value_of(self.setting), self.value
        value = (*now, value) if isinstance(now, tuple) and isinstance(value, str) else value
        others = {"baseline": None} if self.setting == "predictions" else {}
        return plan.given(**{self.setting: value}, **others)


@dataclass(frozen=True)
class Question:
    """The first answer is the safe one, if any `is_safe`."""

    title: str
    why: str
    answers: tuple[Answer, ...]
    is_safe: bool = True

    def stop(self) -> DstuiError:
        ways = (styled("{} to {}", answer.flag, answer.words) for answer in self.answers)
        return SettingError("{} {} Use {}.", self.title, self.why, joined(ways, "; or "))


def class_question(table: Table, taken: Collection[str]) -> Question | None:
    """If only its place chose the class, and that is in doubt. `taken` columns have other jobs."""
    guess = {BY_PLACE, ONLY_TEXT}.intersection(map(topic_of, table.warnings))
    if table.y is None or not guess:
        return None
    chosen, names = str(table.y.name), [name for name in table.cells if name not in taken]
    grid = replace(table.origin, cells=table.cells.head(5_000))
    others = [name for name in reversed(names) if name in table.X and not is_named_as_answers(name)]

    def first_usable(among: list[str]) -> str | None:
        return next((name for name in among[:_MOST_TRIED] if is_usable(grid, name)), None)

    def asked(why: str, *columns: str | None) -> Question:
        answers = (Answer(f"predict {name}", "target", name) for name in columns if name)
        return Question("Which column is the class?", why, tuple(answers))

    outcome = None if _is_outcome(chosen) else first_usable(list(filter(_is_outcome, others)))
    if is_named_as_answers(chosen):
        alike = [name for name in others if _has_labels(grid, name, set(grid.column(chosen)))]
        if truth := first_usable(sorted(alike, key=lambda name: not _is_outcome(name))):
            return asked(f"{quoted(chosen)} looks like a model's answers.", truth, chosen)
    if outcome:
        why = f"By its place it is {quoted(chosen)}, but {quoted(outcome)} is named like one."
        return asked(why, outcome, chosen)
    if chosen != names[-1] and ONLY_TEXT not in guess:
        why = f"The last one, {quoted(names[-1])}, cannot be."
        return asked(why, chosen, first_usable(others))
    return None


def time_question(name: str, title: str) -> Question:
    order = "the file's order" if name == FILE_ORDER else f"order of {quoted(name)}"
    return Question(
        title,
        f"In {order}, later rows do worse than random folds say.",
        (
            Answer("test on the latest rows", "time", name),
            Answer("hold out rows at random", "time", False),
        ),
    )


def near_copies_question() -> Question:
    return Question(
        "Are some rows near copies of others?",
        "Many have a row that is almost the same, and models would be tested on what they saw.",
        (
            Answer("hold out such rows together", "copies", "together"),
            Answer("keep them, since new rows will be as close to these", "copies", "keep"),
        ),
    )


def made_rows_question(label: str) -> Question:
    return Question(
        f"Were rows of {quoted(label)} made from others, as by SMOTE?",
        "They lie far closer together than other rows do. No figure from such rows holds for real "
        "ones: give the table from before the oversampling, and give the class a cost instead.",
        (Answer("go on, if all the rows are real", "copies", "keep"),),
        is_safe=False,
    )


def leak_question(name: str, label: str) -> Question:
    return Question(
        f"Is {quoted(name)} known before the class is?",
        f"Only rows of {quoted(label)} have anything in it, as if it were filled in afterwards.",
        (Answer("leave it out", "drop", name), Answer("learn from it", "known", name)),
    )


def fitted_question(model: str, others: tuple[str, ...]) -> Question:
    return Question(
        f"Was {quoted(model)} fitted on these rows?",
        "It does far better than their columns allow on unseen rows. If so, give its held-out "
        "answers instead, which scikit-learn's cross_val_predict makes.",
        (Answer("leave it out", "predictions", others), Answer("vouch for it", "known", model)),
    )


def no_label_question(label: str, target: str) -> Question:
    return Question(
        f"Does {quoted(label)} mark a row that has no label?",
        "No model tells its rows from the others.",
        (
            Answer("take it for no label", "missing", label),
            Answer("keep it as a class", "nominal", target),
        ),
    )


def _is_outcome(name: str) -> bool:
    words = [word for word in name_words(name) if word not in _AROUND]
    return len(words) == 1 and words[0] in _OUTCOMES | LIKELY_NAMES


def _has_labels(grid: Grid, name: str, labels: set[str]) -> bool:
    own = set(grid.column(name).dropna())
    return 2 * len(own & labels) > len(own)
