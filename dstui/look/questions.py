"""What a table cannot settle by itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from dstui.errors import DstuiError
from dstui.plan import Plan
from dstui.tables.grid import Grid
from dstui.tables.kinds.target import (
    CLASS_NAMES,
    GUESSED,
    LIKELY_NAMES,
    ONLY_TEXT,
    is_named_as_answers,
    is_usable,
)
from dstui.tables.names import name_words
from dstui.tables.table import Table
from dstui.tables.wording import flag, quoted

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
    """In words, and as a setting with its value."""

    words: str
    setting: str
    value: str | bool

    @property
    def flag(self) -> str:
        return flag(self.setting, self.value) if self.value else f"--no-{self.setting}"

    def given(self, plan: Plan) -> Plan:
        if self.setting == "target":
            return replace(plan, reading=replace(plan.reading, target=str(self.value)))
        return replace(plan, build=replace(plan.build, time=self.value and str(self.value)))


@dataclass(frozen=True)
class Question:
    """The first answer is the one that is recommended."""

    title: str
    why: str
    answers: tuple[Answer, ...]

    def __str__(self) -> str:
        flags = " or ".join(answer.flag for answer in self.answers)
        return f"{self.title} {self.why} Say which, with {flags}."

    def stop(self) -> DstuiError:
        return DstuiError(str(self))


def class_question(table: Table, taken: Collection[str]) -> Question | None:
    """If only its place chose the class, and that is in doubt. `taken` columns have other jobs."""
    guess = next((warning for warning in table.warnings if warning.startswith(GUESSED)), None)
    if table.y is None or guess is None:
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


def time_question(rises: Mapping[str, float]) -> Question:
    """For a table of several dates, given how much worse later rows do by those that drift."""
    worst = max(rises, key=lambda name: rises[name])
    return Question(
        "Is one of the dates the time of each row?",
        f"In order of {quoted(worst)}, later rows do worse than random folds say.",
        (
            Answer(f"test on the latest rows by {worst}", "time", worst),
            Answer("hold out rows at random", "time", False),
        ),
    )


def _is_outcome(name: str) -> bool:
    words = [word for word in name_words(name) if word not in _AROUND]
    return len(words) == 1 and words[0] in _OUTCOMES | LIKELY_NAMES


def _has_labels(grid: Grid, name: str, labels: set[str]) -> bool:
    own = set(grid.column(name).dropna())
    return 2 * len(own & labels) > len(own)
