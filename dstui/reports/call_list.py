"""A call list on screen, in a file and as JSON."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dstui.errors import counted
from dstui.reports.listing_page import ListingPage
from dstui.reports.predictions import predictions_export, predictions_of
from dstui.reports.sheet import Document, Sheet, figure, percent, text
from dstui.reports.visual_columns import bars
from dstui.reports.why import one_column_sentence
from dstui.runs.calls import Calls
from dstui.runs.run import Run
from dstui.tables.answers import NO_CLASS
from dstui.words import Styled, strong, styled

_LONGEST_VALUE = 30


class CallList:
    def __init__(self, run: Run, calls: Calls) -> None:
        self.run, self.calls, self.listing = run, calls, calls.listing
        self._label = run.dataset.labels[calls.sought]
        self._sought = f"{run.dataset.target} = {self._label}"
        self._chances = calls.listing.answers.chances[:, calls.sought]
        self._ranks = np.arange(1, len(calls.listing) + 1)

    @cached_property
    def reasons(self) -> list[str]:
        """With each row's own values, as in "age 78, glucose 229"."""
        found = self.calls.reasons.columns
        cells = {name: self.calls.inputs[name].tolist() for name in set().union(*found)}

        def value(row: int, name: str) -> str:
            words = " ".join(f"'{word}'" for word in self.calls.reasons.words.get((row, name), ()))
            return f"has {words}" if words else _value_text(cells[name][row])

        return [", ".join(f"{n} {value(row, n)}" for n in names) for row, names in enumerate(found)]

    @cached_property
    def sheet(self) -> Sheet:
        listing, chances = self.listing, self._chances
        names = [
            text(name, cells.array, optional=2 if place else 0)
            for place, (name, cells) in enumerate(listing.identifiers.items())
        ]
        named = bool(names) and listing.identifiers.iloc[:, 0].is_unique
        top = max(0.1, float(np.ceil(chances.max() * 10) / 10))
        columns = [
            figure("Rank", self._ranks),
            *([] if named else [figure("Line", listing.lines, str)]),
            *names,
            figure("Chance", chances, percent),
            bars("", chances, scale=(0, min(top, 1))),
        ]
        if listing.actual is not None:
            labels = np.array([*self.run.dataset.labels, ""], dtype=object)
            columns.append(text("Actual", labels[listing.actual], optional=2))
        if not self.calls.reasons.withheld:
            columns.append(text("Reasons", self.reasons))
        title = f"{listing.name}: likeliest to have {self._sought}"
        return Sheet(title, len(listing), columns, wraps="Reasons")

    @property
    def added(self) -> dict[str, Any]:
        """What a file gains. The run's own rows get no held-out reasons, and the name says so."""
        name = "reasons" if self.listing.own_rows is None else "final_models_reasons"
        columns = ["; ".join(names) for names in self.calls.reasons.columns]
        return {"rank": self._ranks, name: columns, f"{name}_text": self.reasons}

    def export(self) -> Sheet:
        if self.calls.rows is None:
            return ListingPage(self.run, self.listing, None).own_export(self.added)
        return predictions_export(self.run, self.calls.rows, self.listing.answers, self.added)

    def document(self) -> Document:
        calls = self.calls
        assert calls.rows is not None
        records = predictions_of(self.run, calls.rows, self.listing.answers)
        rows = zip(records, calls.reasons.columns, self.reasons, strict=True)
        return {
            "predictions": [
                {**record, "rank": rank, "reasons": names, "reasons_text": words}
                for rank, (record, names, words) in enumerate(rows, 1)
            ],
            "call_list": {
                "positive": self._label,
                "rows_scored": calls.n_rows,
                "expected_catches": calls.expected,
                "interval": list(calls.interval),
                "stand_in_fidelity": calls.reasons.fidelity,
            },
        }

    def row_sentence(self, row: int) -> Styled:
        return styled(
            "Line {}: {} likely{}",
            self.listing.lines[row],
            strong(percent(self._chances[row])),
            f", with {self.reasons[row]}." if self.reasons[row] else ".",
        )

    def capacity_line(self) -> str:
        return f"Capacity {len(self.listing):,}: expect {self._catches} with {self._sought}"

    def catches_sentence(self) -> str:
        return styled(
            "Expect {} with {} in the top {} of {}. {}",
            strong(self._catches),
            self._sought,
            f"{len(self.listing):,}",
            counted(self.calls.n_rows, "row"),
            self.held_sentence(),
        )

    def held_sentence(self) -> str:
        """Where every row's class is known."""
        actual = self.listing.actual
        if actual is None or NO_CLASS in actual:
            return ""
        held = f"The list really holds {np.sum(actual == self.calls.sought):,}."
        return f"{held} {self._by_one_column}".strip()

    @cached_property
    def _by_one_column(self) -> str:
        is_own = self.listing.own_rows is not None and self.calls.n_rows == len(self.run.history.y)
        return one_column_sentence(self.run, self.calls.sought, len(self.listing)) if is_own else ""

    def reasons_sentence(self) -> str:
        """Where the reasons come from, unless from just what gave the chances."""
        reasons = self.calls.reasons
        held_out = "" if self.listing.own_rows is None else "Chances are held out. "
        if reasons.withheld:
            return f"{held_out}No reasons: the columns do not explain your models' answers."
        if reasons.fidelity is not None:
            return (
                f"{held_out}Your models cannot be asked again, so reasons come from a stand-in "
                f"that explains {percent(reasons.fidelity)} of how the chances vary."
            )
        return held_out and f"{held_out}Reasons come from the final models."

    @property
    def _catches(self) -> str:
        low, high = self.calls.interval
        expected = self.calls.expected
        return f"{expected:,.{int(expected < 10)}f} ({low:,} to {high:,})"


def _value_text(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, pd.Timestamp):
        return str(value.floor("s")).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"
    words = " ".join(str(value).split())
    return words if len(words) <= _LONGEST_VALUE else words[: _LONGEST_VALUE - 1] + "…"
