"""Models whose answers come with the rows, so that nothing is fitted for them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError, SettingError, counted
from dstui.selection.history import DECLINED, Given
from dstui.selection.stated_confidence import ConfidenceScale, StatedConfidence
from dstui.tables.answers import NO_CLASS, filled_cells, read_classes, read_shares
from dstui.tables.schema import Schema
from dstui.tables.settings import Kind
from dstui.tables.wording import all_quoted, first_of, quoted
from dstui.workers.threads import one_thread

LABEL, CONFIDENCE = "label", "confidence"
Holds = int | str
"""What a column holds: LABEL, CONFIDENCE, or the probability of the class in this position.
NO_CLASS is a class that the model knows and the table does not."""

_ROUNDING = 1e-6
SLACK_PER_CLASS = 0.0051
"""Each probability may be rounded to two decimals."""

_PRIOR_ROWS = 5
_MOST_WORDS = 12
OFTEN = 5
"""An answer that comes less often may be about its row, and so is neither kept nor quoted."""
_LONGEST_CAUSE = 200
_ERROR = re.compile(
    r"^$|fail|error|exception|time[d ]*out|rate.?limit|unavailable|\b[45]\d\d\b", re.I
)


class ReadAnswers(NamedTuple):
    """A model's cells, read. `shares` is rows × classes, and `confidences` has NaN for a gap."""

    answers: Integers
    shares: Floats
    confidences: Floats | None


@dataclass(frozen=True)
class ImportedModel:
    """Its `columns`, and what each `holds`. `positive` is the class of a lone probability.

    The rest is learned from the history: the classes' shares among the rows that it `declined`,
    what its `confidence` means, and the `words` of a confidence that is no number, lowest first.
    `stated` keeps the history's confidences, which its chances could not give back. `refusals` are
    the texts that it often gives in place of a class, if those are known, and `often_bare` says if
    it often states no confidence. `cost` is the column that has the price of each answer.
    """

    name: str
    columns: tuple[str, ...]
    positive: int | None = None
    holds: tuple[Holds, ...] = ()
    declined: tuple[float, ...] = ()
    words: tuple[str, ...] = ()
    confidence: StatedConfidence | None = field(default=None, compare=False)
    stated: Floats | None = field(default=None, compare=False, repr=False)
    notes: tuple[str, ...] = field(default=(), compare=False)
    refusals: tuple[str, ...] | None = field(default=None, compare=False)
    often_bare: bool = field(default=False, compare=False)
    cost: str | None = None

    def __post_init__(self) -> None:
        if not self.holds:
            alone = LABEL if self.positive is None else self.positive
            holds = (alone,) if len(self.columns) == 1 else tuple(range(len(self.columns)))
            object.__setattr__(self, "holds", holds)

    @classmethod
    def of(cls, name: str, holds: Mapping[str, Holds]) -> "ImportedModel":
        classes = [held for held in holds.values() if isinstance(held, int)]
        positive = classes[0] if len(classes) == 1 else None
        return cls(name, tuple(holds), positive, tuple(holds.values()))

    @property
    def all_columns(self) -> tuple[str, ...]:
        return (*self.columns, self.cost) if self.cost else self.columns

    @property
    def gives_labels(self) -> bool:
        return self.holds == (LABEL,)

    @property
    def by_class(self) -> dict[str, int]:
        """Its columns of probabilities, each with its class."""
        pairs = zip(self.columns, self.holds, strict=True)
        return {column: held for column, held in pairs if isinstance(held, int)}

    def column_of(self, held: Holds) -> str | None:
        return self.columns[self.holds.index(held)] if held in self.holds else None

    def said(self, cells: pd.DataFrame, labels: Sequence[str]) -> ReadAnswers:
        """From text that is indexed by line."""
        values: dict[str, Any] = {name: _probabilities(cells[name]) for name in self.by_class}
        if label := self.column_of(LABEL):
            values[label] = read_classes(filled_cells(cells[label], labels), labels)
        if column := self.column_of(CONFIDENCE):
            values[column] = self._confidences(cells[column])
        return self.said_by(values, len(labels), cells.index)

    def said_by(self, values: Mapping[str, Any], n_classes: int, lines: Any) -> ReadAnswers:
        """From the positions of classes in its column of labels, and numbers in the others."""
        answers: Integers = np.full(len(lines), DECLINED)
        shares: Floats = np.zeros((len(lines), n_classes))
        if self.by_class:
            answers, shares = self._shares(values, n_classes, lines)
        if label := self.column_of(LABEL):
            bare = (answers == DECLINED) & (values[label] != NO_CLASS)
            answers = values[label]
            shares[bare] = answers[bare, None] == np.arange(n_classes)
        return ReadAnswers(answers, shares, values.get(self.column_of(CONFIDENCE) or ""))

    def is_asked(self, cells: pd.DataFrame, labels: Sequence[str]) -> Mask:
        return np.any([filled_cells(cells[name], labels).notna() for name in self.columns], axis=0)

    def chances(self, said: ReadAnswers) -> Floats:
        """Rows × classes."""
        if self.confidence and said.confidences is not None:
            return self.confidence.chances(said.answers, said.confidences)
        declined = self.declined or 1 / said.shares.shape[1]
        return np.where(said.answers[:, None] == DECLINED, declined, said.shares)

    def learned(
        self,
        cells: pd.DataFrame,
        labels: Sequence[str],
        y: Integers,
        splits: Callable[[], Iterable[tuple[Integers, Integers]]],
        taught: Integers,
    ) -> tuple["ImportedModel", Integers, Floats]:
        """The model for new rows, learned from the `taught` ones, and its answers and chances for
        these. Each row's chances are learned from the other side of its split, and only from rows
        that it was asked about."""
        model, asked = self.with_words(cells, labels, y), self.is_asked(cells, labels)
        said = model.said(cells, labels)
        chances, stated = said.shares.astype(np.float32), said.confidences
        scale = None if stated is None else ConfidenceScale.of(stated)

        def fitted(rows: Integers) -> "ImportedModel":
            rows = rows[asked[rows]] if asked[rows].any() else rows
            return model._fitted(_rows(said, rows), y[rows], scale)

        if scale or (said.answers == DECLINED).any():
            for seen, unseen in splits():
                chances[unseen] = fitted(seen).chances(_rows(said, unseen))
        declined = asked & (said.answers == DECLINED)
        texts = cells[self.column_of(LABEL) or self.columns[0]][declined].str.strip().str.casefold()
        bare = 0 if stated is None else (np.isnan(stated) & (said.answers != DECLINED)).sum()
        usual = [
            text for text, n in texts.value_counts().items() if n >= OFTEN and not is_error(text)
        ]
        whole = fitted(taught)
        whole = replace(
            whole, stated=stated, refusals=tuple(usual), often_bare=bool(bare >= 2 * OFTEN)
        )
        return whole, said.answers, chances

    def failures(self, cells: pd.DataFrame, said: ReadAnswers, asked: Mask) -> Any:
        """For each row, why what is in its cells is no answer, or None."""
        found = np.full(len(cells), None, dtype=object)
        if said.confidences is not None and not self.often_bare:
            found[asked & np.isnan(said.confidences)] = "a label without its confidence"
        if (
            self.column_of(NO_CLASS) is None
            and (declined := asked & (said.answers == DECLINED)).any()
        ):
            texts = cells[self.column_of(LABEL) or self.columns[0]][declined].fillna("")
            causes = {text: self._cause(text) for text in texts.unique()}
            found[declined] = [causes[text] for text in texts]
        return found

    def _cause(self, text: str) -> str | None:
        usual = (
            text.strip().casefold() in self.refusals
            if self.refusals is not None
            else not is_error(text)
        )
        return None if usual else f"'{text[:_LONGEST_CAUSE]}'" if text else "no label"

    def cells(self, given: Given, j: int, labels: Sequence[str]) -> dict[str, Any]:
        """Columns that would be read as the history's were. It is model `j` of those `given`."""
        answers, asked, cells = given.answers[:, j], given.asked[:, j], dict[str, Any]()
        declined, unknown = answers == DECLINED, self.column_of(NO_CLASS)
        for column, held in zip(self.columns, self.holds, strict=True):
            if held == LABEL:
                cells[column] = np.array([*labels, (self.refusals or ["failed"])[0]], object)[
                    answers
                ]
            elif held == CONFIDENCE:
                cells[column] = self.stated
                if self.words:
                    cells[column] = pd.Series(self.stated).map(dict(enumerate(self.words))).array
            elif held == NO_CLASS:
                cells[column] = 1.0 * (declined & (column == unknown))
            else:
                shares = pd.Series(given.chances[:, j, int(held)])
                cells[column] = (
                    shares.mask(declined, 0 if unknown else "failed") if declined.any() else shares
                )
        cells |= {self.cost: given.paid[:, j]} if self.cost else {}
        return {name: pd.Series(own).where(asked) for name, own in cells.items()}

    def to_dict(self) -> dict[str, Any]:
        stated = b"" if self.stated is None else self.stated.astype("<f8").tobytes()
        return {
            "name": self.name,
            "columns": self.columns,
            "positive": self.positive,
            "holds": self.holds,
            "declined": self.declined,
            "words": self.words,
            "confidence": self.confidence and self.confidence.to_dict(),
            "stated": b64encode(stated).decode(),
            "refusals": self.refusals,
            "often_bare": self.often_bare,
            "cost": self.cost,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ImportedModel":
        """Only `name`, `columns` and `positive` are needed."""
        confidence, stated = saved.get("confidence"), saved.get("stated")
        return cls(
            str(saved["name"]),
            tuple(saved["columns"]),
            saved["positive"],
            tuple(saved.get("holds", ())),
            tuple(map(float, saved.get("declined", ()))),
            tuple(map(str, saved.get("words", ()))),
            StatedConfidence.from_dict(confidence) if confidence else None,
            np.frombuffer(b64decode(stated), "<f8") if stated else None,
            refusals=None if saved.get("refusals") is None else tuple(saved["refusals"]),
            often_bare=bool(saved.get("often_bare")),
            cost=saved.get("cost"),
        )

    def _fitted(
        self, said: ReadAnswers, y: Integers, scale: ConfidenceScale | None
    ) -> "ImportedModel":
        n = said.shares.shape[1]
        if scale and said.confidences is not None:
            with one_thread():
                fitted = StatedConfidence.fitted(scale, said.answers, said.confidences, y, n)
            return replace(self, confidence=fitted)
        prior = (np.bincount(y, minlength=n) + 1) / (len(y) + n)
        counts = np.bincount(y[said.answers == DECLINED], minlength=n) + _PRIOR_ROWS * prior
        return replace(self, declined=tuple((counts / counts.sum()).tolist()))

    def _shares(
        self, values: Mapping[str, Any], n_classes: int, lines: Any
    ) -> tuple[Integers, Floats]:
        columns, classes = list(self.by_class), np.array(list(self.by_class.values()))
        given = np.column_stack([values[name] for name in columns])
        silent = np.isnan(given).all(axis=1)
        if self.positive is not None:
            given, classes = np.where(np.arange(2) == self.positive, given, 1 - given), np.arange(2)
        given = np.nan_to_num(given)  # some tools write only the likeliest classes
        totals = given.sum(axis=1)
        silent |= totals == 0
        if (off := ~silent & (np.abs(totals - 1) > SLACK_PER_CLASS * len(classes))).any():
            raise DstuiError(
                f"The probabilities of {quoted(self.name)} do not add up to 1 in "
                f"{counted(int(off.sum()), 'row')}: they make {totals[off][0]:.3g} on line "
                f"{lines[off.argmax()]}. If it has a class that the table lacks, give that column "
                f"too. Otherwise divide each row's {all_quoted(columns)} by their sum."
            )
        shares, known = np.zeros((len(lines), n_classes)), classes != NO_CLASS
        shares[:, classes[known]] = given[:, known]
        silent |= given[:, ~known].max(axis=1, initial=0) > shares.max(axis=1)
        answers = np.where(silent, DECLINED, shares.argmax(axis=1))
        return answers, shares / shares.sum(axis=1, keepdims=True).clip(_ROUNDING)

    def with_words(
        self, cells: pd.DataFrame, labels: Sequence[str], y: Integers
    ) -> "ImportedModel":
        """A confidence may be "low", "fair" and "high". How often each is right orders them."""
        label, column = self.column_of(LABEL), self.column_of(CONFIDENCE)
        if not (label and column):
            return self
        values = filled_cells(cells[column], ())
        if 2 * np.isfinite(read_shares(values)).sum() > values.count():
            return self
        right = pd.Series(read_classes(filled_cells(cells[label], labels), labels) == y)
        words = right.groupby(values.str.casefold().to_numpy()).mean().sort_values(kind="stable")
        if not 0 < len(words) <= _MOST_WORDS:
            raise SettingError(
                "{} should be the confidence of {}, but it holds {}. Give numbers on any scale, or "
                "a few words such as low and high; or leave it out with {--drop}.",
                quoted(column),
                quoted(self.name),
                "text" if len(words) else "nothing",
            )
        return replace(self, words=tuple(words.index))

    def _confidences(self, cells: pd.Series) -> Floats:
        values = filled_cells(cells, ())
        if self.words:
            ranks = pd.Index(self.words).get_indexer(values.str.casefold())
            return np.where(ranks < 0, np.nan, ranks)
        numbers = read_shares(values)
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        if self.confidence:
            low, high = self.confidence.scale.values[[0, -1]]
            margin = 2 * max(high - low, abs(low), abs(high))
            outside = values[(numbers < low - margin) | (numbers > high + margin)]
            if 2 * len(outside) > values.count():
                raise DstuiError(
                    f"The confidence {quoted(cells.name)} was learned from {low:g} to {high:g}, "
                    f"but here it is {first_of(outside)}. Give it on the same scale."
                )
        return numbers


def answers_schema(inputs: Schema, models: Sequence[ImportedModel]) -> Schema:
    """The inputs, then the answers: as text, which leaves their cells for the models to judge."""
    names = tuple(dict.fromkeys(name for model in models for name in model.all_columns))
    nothing, kinds = (None,) * len(names), list[Kind](["text"]) * len(names)
    parts = inputs.names + names, inputs.categories + nothing, (*inputs.kinds, *kinds)
    return Schema(*parts, inputs.styles + nothing, inputs.missing)


def read_imported(
    models: Sequence[ImportedModel], cells: pd.DataFrame, labels: Sequence[str]
) -> Given:
    """From text that is indexed by line. A model whose cells are all empty was not asked."""
    said = [model.said(cells, labels) for model in models]
    asked = [model.is_asked(cells, labels) for model in models]
    given = given_by(models, said, asked, (len(cells), len(models), len(labels)))
    for j, model in enumerate(models):
        given.paid[:, j] = read_costs(cells[model.cost]) if model.cost in cells else np.nan
    return given


def read_costs(cells: pd.Series) -> Floats:
    """NaN for a gap, and for anything else that is no price."""
    costs = read_shares(filled_cells(cells, ()).str.strip("$€£ "))
    return np.where((costs >= 0) & np.isfinite(costs), costs, np.nan)


def given_by(
    models: Sequence[ImportedModel], said: Sequence[ReadAnswers], asked: Sequence[Any], shape: Any
) -> Given:
    given = Given.whole(np.empty(shape[:2], dtype=np.int16), np.empty(shape, dtype=np.float32))
    for j, (model, own) in enumerate(zip(models, said, strict=True)):
        given.answers[:, j], given.asked[:, j] = own.answers, asked[j]
        given.chances[:, j] = model.chances(own)
    return given


def declined_note(name: str, count: int, rows: int, first_line: int) -> str:
    return (
        f"{quoted(name)} gave no answer, or one that is no class, in {count:,} of "
        f"{counted(rows, 'row')}, first on line {first_line}."
    )


def _rows(said: ReadAnswers, rows: Integers) -> ReadAnswers:
    stated = None if said.confidences is None else said.confidences[rows]
    return ReadAnswers(said.answers[rows], said.shares[rows], stated)


def _probabilities(cells: pd.Series) -> Floats:
    """NaN for a gap, or for a word such as "timeout"."""
    values = filled_cells(cells, ())
    shares = read_shares(values)
    if len(outside := values[(shares < -_ROUNDING) | (shares > 1 + _ROUNDING)]):
        if 2 * len(outside) < len(values):
            cure = "Correct it: a probability is from 0 to 1."
        elif np.nanmin(shares) >= 0 and np.nanmax(shares) <= 100:
            cure = "If these are percentages, divide them by 100 or write them with a % sign."
        else:
            cure = "Give the model's probabilities or its labels, not its raw scores."
        raise DstuiError(
            f"The prediction column {quoted(values.name)} has {counted(len(outside), 'value')} "
            f"outside 0 to 1, such as {first_of(outside)}. {cure}"
        )
    return shares.clip(0, 1)


def is_error(text: str) -> bool:
    return bool(_ERROR.search(text))
