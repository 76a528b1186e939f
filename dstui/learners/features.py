"""Dates and texts as columns of numbers and categories, learned from training rows alone."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dstui.arrays import Floats, Integers
from dstui.learners.date_parts import PART_LABELS, calendar_parts
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema

N_TOPICS = 40
MAX_GRAMS = 3_000
MAX_CHARACTERS = 2_000
_SYLLABLES = re.compile("[\u3040-\u9fff\uac00-\ud7af]+")
_LEARNING_ROWS = 5_000
# The year is left to the trend, which goes on into years that no training row has.
_DATE_PARTS = ("month", "day", "weekday", "hour")


@dataclass(frozen=True, eq=False)
class Topics:
    """A text's runs of three characters, weighted by rarity and reduced by a truncated SVD.

    Characters, unlike words, bear with misspellings and with scripts that have no spaces. In
    Chinese, Japanese and Korean, whose words are shorter, the runs have one and two characters.
    """

    grams: list[str]
    rarities: Floats
    directions: Floats  # topics × grams

    @classmethod
    def learned(cls, texts: NDArray[np.object_]) -> "Topics":
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.utils.extmath import randomized_svd

        written = [text for text in texts if text.strip()]
        if not written:
            return cls([], np.empty(0), np.empty((0, 0)))
        counter, weigher = _counter(_grams, max_features=MAX_GRAMS), TfidfTransformer()
        counts = counter.fit_transform(written[:: len(written) // _LEARNING_ROWS + 1])
        _, strengths, directions = randomized_svd(
            weigher.fit_transform(counts), min(N_TOPICS, *counts.shape), n_iter=3, random_state=0
        )
        # Few distinct texts span few directions. Rounding keeps a saved run small.
        directions = directions[strengths > 1e-6 * strengths[0]].round(4)
        return cls(counter.get_feature_names_out().tolist(), weigher.idf_.round(3), directions)

    def apply(self, texts: NDArray[np.object_]) -> Floats:
        from sklearn.preprocessing import normalize

        if not self.grams or not len(texts):
            return np.zeros((len(texts), len(self.directions)))
        grams = _grams if min(map(len, self.grams)) < 3 else _triples
        counts = _counter(grams, vocabulary=self.grams).transform(texts)
        return np.asarray(normalize(counts.multiply(self.rarities).tocsr()) @ self.directions.T)


@dataclass(frozen=True, eq=False)
class Features:
    """Each date column's calendar parts that vary, and each text column's topics, by position."""

    date_parts: dict[int, list[str]]
    topics: dict[int, Topics]

    @classmethod
    def learned(cls, training: Coded, *, topics: bool = True) -> "Features":
        date_parts = {}
        for i in np.flatnonzero(training.schema.of_kind("date")).tolist():
            days = training.values[:, i]
            parts = calendar_parts(days[~np.isnan(days)])
            date_parts[i] = [part for part in _DATE_PARTS if len(np.unique(parts[part])) > 1]
        return cls(
            date_parts, {i: Topics.learned(texts) for i, texts in training.texts.items() if topics}
        )

    def to_dict(self) -> dict[str, Any]:
        topics = {
            str(i): [own.grams, own.rarities.tolist(), own.directions.tolist()]
            for i, own in self.topics.items()
        }
        return {"dates": {str(i): parts for i, parts in self.date_parts.items()}, "texts": topics}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Features":
        topics = {
            int(i): Topics(grams, np.array(rarities, float), np.array(directions, float))
            for i, (grams, rarities, directions) in saved["texts"].items()
        }
        return cls({int(i): parts for i, parts in saved["dates"].items()}, topics)

    def only(self, columns: Collection[int]) -> "Features":
        """Any other text has all its topics at 0."""
        blank = {
            i: Topics([], np.empty(0), own.directions[:, :0])
            for i, own in self.topics.items()
            if i not in columns
        }
        return replace(self, topics=self.topics | blank)

    def sources(self, n_columns: int) -> Integers:
        """The table's column that each column of `apply` comes from."""
        dates = [i for i, parts in self.date_parts.items() for _ in parts]
        texts = [i for i, topics in self.topics.items() for _ in topics.directions]
        return np.array([*range(n_columns), *dates, *texts], dtype=int)

    def apply(self, table: Coded) -> Coded:
        """The table's own columns, with a date as its trend and a text as its length; then more."""
        if not self.date_parts and not self.topics:
            return table
        own = table.schema
        names, categories, blocks = list(own.names), list(own.categories), [table.values]
        for i, kept in self.date_parts.items():
            parts = calendar_parts(table.values[:, i])
            for part in kept:
                labels = PART_LABELS.get(part, {})
                names.append(f"{part} of {own.names[i]}")
                categories.append(tuple(labels.values()) or None)
                blocks.append(parts[part] - min(labels, default=0))
        for i, topics in self.topics.items():
            for number, column in enumerate(topics.apply(table.texts[i]).T, 1):
                names.append(f"topic {number} of {own.names[i]}")
                categories.append(None)
                blocks.append(column)
        return Coded(Schema(tuple(names), tuple(categories)), np.column_stack(blocks))


def _counter(grams: Callable[[str], list[str]], **vocabulary: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(analyzer=grams, binary=True, **vocabulary)


def _triples(text: str) -> list[str]:
    words = (f" {word} " for word in text[:MAX_CHARACTERS].lower().split())
    return [word[i : i + 3] for word in words for i in range(len(word) - 2)]


def _grams(text: str) -> list[str]:
    text = text[:MAX_CHARACTERS]
    runs = _SYLLABLES.findall(text)
    short = [run[i : i + n] for run in runs for n in (1, 2) for i in range(len(run) - n + 1)]
    return short + _triples(_SYLLABLES.sub(" ", text))
