"""Reading a condition that the user typed. The text is only ever matched, never evaluated."""

import math
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import pairwise

import pandas as pd

from dstui.errors import DstuiError, listed
from dstui.insight.conditions import (
    Among,
    Between,
    Condition,
    Facet,
    Missing,
    Where,
    facets_of,
    written,
)
from dstui.names import find_name
from dstui.tables.dates import read_dates
from dstui.tables.schema import Schema

QUOTED = r"""(?:"(?:[^"]|"")*"|`[^`]*`|(?<![^\s(,=<>])'[^']*'(?![^\s),=<>!]))"""
AND = r"\s+and\s+|\s*&&?\s*"
TEST = r"<=|>=|==|!=|<>|[<>=≤≥≠]|\s(?:is\s+not|is|not\s+in|in|between)(?=[\s(]|$)"
_SAME = {"==": "=", "is": "=", "<>": "!=", "≠": "!=", "is not": "!=", "≤": "<=", "≥": ">="}
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_GAP_WORDS = {"missing", "empty", "null"}
_LONGEST = 2_000
_MOST_ANDS_IN_ONE = 3


def parse_where(text: str, schema: Schema, others: Mapping[str, str] | None = None) -> Where:
    """`others` says why each of the table's other columns cannot be asked about."""
    try:
        if len(text) > _LONGEST:
            raise DstuiError(f"It is over {_LONGEST:,} characters long. Shorten it.")
        return tuple(_Reader(schema, others or {}).conditions(text.strip()))
    except DstuiError as error:
        shown = text if len(text) <= 60 else text[:59] + "…"
        raise DstuiError(f"Cannot read the condition '{shown}'. {error}") from None


def outside_quotes(pattern: str, text: str) -> list[re.Match[str]]:
    found = re.finditer(f"({QUOTED})|{pattern}", text, re.I)
    return [match for match in found if match[1] is None]


def unquoted(text: str) -> str:
    text = text.strip()
    if not re.fullmatch(QUOTED, text):
        return text
    return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]


def find_facet(text: str, schema: Schema) -> Facet | None:
    if (name := find_name(unquoted(text), schema.names)) is not None:
        column = schema.names.index(name)
        return Facet(column, "length" if schema.kinds[column] == "text" else "")
    part, of, rest = re.split(r"(?i)(\s+of\s+|$)", text.strip(), maxsplit=1)
    if of and (name := find_name(unquoted(rest), schema.names)) is not None:
        facet = Facet(schema.names.index(name), part.lower())
        return facet if facet in facets_of(schema) else None
    return None


class _Reader:
    def __init__(self, schema: Schema, others: Mapping[str, str]) -> None:
        self._schema, self._others = schema, others

    def conditions(self, text: str) -> Iterator[Condition]:
        """An "and" may be part of a name or a value, so the longest reading that works wins."""
        joints = outside_quotes(AND, text)
        starts = [0, *(joint.end() for joint in joints)]
        ends = [*(joint.start() for joint in joints), len(text)]
        first = 0
        while first < len(starts):
            for last in range(min(first + _MOST_ANDS_IN_ONE, len(ends) - 1), first - 1, -1):
                try:
                    yield self._condition(text[starts[first] : ends[last]])
                    break
                except DstuiError:
                    if last == first:
                        raise
            first = last + 1

    def _condition(self, text: str) -> Condition:
        tests = outside_quotes(TEST, text)
        for test in tests:
            if facet := find_facet(text[: test.start()], self._schema):
                return self._tested(facet, _spelled(test), text[test.end() :].strip())
        signs = [test for test in tests if _spelled(test) in _TURNED]
        if signs:  # the column stands after a number, as in 3 < age or 3 < age <= 9
            end = signs[1].start() if len(signs) > 1 else len(text)
            if facet := find_facet(text[signs[0].end() : end], self._schema):
                return self._turned(facet, text, signs)
        if not tests:
            example = facets_of(self._schema)[0].name(self._schema)
            raise DstuiError(
                f"'{text}' has no test. Write a column, then =, !=, <, <=, >, >=, in or is "
                f"missing, then a value, such as {example} = …; join tests with and."
            )
        named = text[signs[0].end() : signs[1].start()] if len(signs) == 2 else ""
        raise self._no_column(unquoted(named or text[: tests[0].start()]))

    def _tested(self, facet: Facet, test: str, rest: str) -> Condition:
        if not rest:
            raise DstuiError(f"There is no value after {test}. Add one.")
        labels = facet.labels(self._schema)
        is_label = labels is not None and find_name(rest, list(labels.values())) is not None
        if test in ("=", "!=") and rest.lower() in _GAP_WORDS and not is_label:
            return Missing(facet, negated=test == "!=")
        if test in ("=", "!="):
            return Among(facet, (self._value(facet, rest),), negated=test == "!=")
        if test in ("in", "not in"):
            inner = rest[1:-1] if rest[0] + rest[-1] in ("()", "[]", "{}") else rest
            commas = [-1, *(comma.start() for comma in outside_quotes(",", inner)), len(inner)]
            items = (inner[a + 1 : b] for a, b in pairwise(commas))
            values = dict.fromkeys(self._value(facet, item) for item in items)
            return Among(facet, tuple(values), negated=test == "not in")
        if test == "between":
            ends = re.split(AND, rest, flags=re.I)
            if len(ends) != 2:
                raise DstuiError("between takes two values, as in: between 1 and 5.")
            low, high = sorted(self._amount(facet, end) for end in ends)
            return Between(facet, low, high, with_low=True)
        return _bounded(Between(facet), test, self._amount(facet, rest))

    def _turned(self, facet: Facet, text: str, signs: list[re.Match[str]]) -> Condition:
        first = _TURNED[_spelled(signs[0])]
        condition = _bounded(Between(facet), first, self._amount(facet, text[: signs[0].start()]))
        if len(signs) == 1:
            return condition
        if _spelled(signs[1])[0] == first[0]:
            raise DstuiError("The two signs of a range must point one way, as in 1 < x <= 5.")
        return _bounded(condition, _spelled(signs[1]), self._amount(facet, text[signs[1].end() :]))

    def _amount(self, facet: Facet, text: str) -> float:
        if not facet.part and facet.labels(self._schema) is not None:
            raise DstuiError(
                f"{facet.name(self._schema)} holds names, which have no order. Use =, != or in."
            )
        return self._value(facet, text)

    def _value(self, facet: Facet, text: str) -> float:
        name, typed = facet.name(self._schema), unquoted(text)
        if (labels := facet.labels(self._schema)) is None:
            value = self._date(facet, typed) if facet.is_date(self._schema) else _number(typed)
            if math.isfinite(value):
                return value
            wanted = "date, such as 2024-01-31" if facet.is_date(self._schema) else "number"
            raise _or_error(text) or DstuiError(f"{name} needs a {wanted}, not '{typed}'.")
        codes = {label: code for code, label in labels.items()}
        if (label := find_name(typed, list(codes))) is not None:
            return float(codes[label])
        raise _or_error(text) or DstuiError(f"{name} has no value '{typed}'. {_near(typed, codes)}")

    def _date(self, facet: Facet, text: str) -> float:
        return float(read_dates(pd.Series([text], [1], name=facet.name(self._schema)))[0][0])

    def _no_column(self, name: str) -> DstuiError:
        if (other := find_name(name, list(self._others))) is not None:
            return DstuiError(f"'{other}' is {self._others[other]}. Ask about an input column.")
        names = [facet.name(self._schema) for facet in facets_of(self._schema)]
        return DstuiError(f"There is no column '{name}'. {_near(name, dict.fromkeys(names))}")


def _spelled(test: re.Match[str]) -> str:
    words = " ".join(test[0].lower().split())
    return _SAME.get(words, words)


def _bounded(old: Between, test: str, value: float) -> Between:
    if test[0] == ">":
        return Between(old.facet, value, old.high, test == ">=", old.with_high)
    return Between(old.facet, old.low, value, old.with_low, test == "<=")


def _number(text: str) -> float:
    """5,000 is a count with a separator; 0,5 and 36,5 are not taken for anything."""
    bare = re.sub(r"^[$€£]|\s*%$", "", text)
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", bare):
        bare = bare.replace(",", "")
    try:
        return float(bare)
    except ValueError:
        return math.nan


def _or_error(text: str) -> DstuiError | None:
    if not outside_quotes(r"\sor\s|\|", text):
        return None
    return DstuiError(
        "Tests are joined only with and. For several values write: column in (a, b). "
        "For other alternatives, ask two questions."
    )


def _near(typed: str, known: Mapping[str, object]) -> str:
    folded = {name.casefold(): name for name in known}
    close = get_close_matches(typed.casefold(), folded, n=3, cutoff=0.5)
    close += [name for name in folded if typed and typed.casefold() in name and name not in close]
    if close:
        return "Did you mean " + " or ".join(f"'{folded[name]}'" for name in close[:3]) + "?"
    return f"Choose from {listed(known, 12)}."


def completions(text: str, schema: Schema) -> tuple[int, list[str]]:
    """Where the last word starts, and the columns, tests or values that could stand there."""
    start = max((joint.end() for joint in outside_quotes(AND, text)), default=0)
    clause = text[start:]
    for test in outside_quotes(TEST, clause):
        if facet := find_facet(clause[: test.start()], schema):
            at = max([test.end(), *(m.end() for m in outside_quotes(r",|in\s*\(", clause))])
            labels = (facet.labels(schema) or {}).values()
            return _starting(text, start + at, [written(label) for label in labels])
    facet = find_facet(clause, schema)
    if facet and clause.endswith(" "):
        tests = ["= ", "!= ", "in ("] if facet.labels(schema) else ["> ", "<= ", "= "]
        return len(text), [*tests, "is missing"]
    return _starting(text, start, [f"{facet.name(schema)} " for facet in facets_of(schema)])


def _starting(text: str, at: int, words: list[str]) -> tuple[int, list[str]]:
    typed = text[at:].lstrip()
    wanted = typed.lstrip('"').casefold()
    return len(text) - len(typed), [w for w in words if w.lstrip('"').casefold().startswith(wanted)]
