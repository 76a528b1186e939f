"""Every row's prediction on screen, in the file's order or by the chance of one class."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.errors import counted
from dstui.reports.predictions import route_columns, waiting_sentence
from dstui.reports.sheet import Column, Sheet, figure, percent, text
from dstui.runs.calls import classes_by_interest
from dstui.runs.listing import Listing
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.tables.answers import NO_CLASS
from dstui.words import Styled, bad, strong, styled

_MOST_CHANCE_COLUMNS = 6
_MOST_OF_THEM = 0.75
_SHORT_LABEL = 12


class ListingPage:
    """`sought` is the class that the rows are ranked by, if they are."""

    def __init__(self, run: Run, listing: Listing, sought: int | None) -> None:
        self.run, self.listing, self.sought = run, listing, sought
        answers = self.answers = listing.answers
        self._regions: Any = answers.regions
        self._labels = run.dataset.labels

    def chance_title(self, c: int) -> str:
        label = self._labels[c]
        return f"Chance of {label if len(label) <= _SHORT_LABEL else label[:8] + f'… ({c + 1})'}"

    @cached_property
    def sheet(self) -> Sheet:
        listing, labels = self.listing, np.array([*self._labels, ""], dtype=object)
        identifiers = [
            text(name, cells.array, optional=2 if place else 0)
            for place, (name, cells) in enumerate(listing.identifiers.items())
        ]
        columns = [
            figure("Line", listing.lines, str, optional=2 if identifiers else 0),
            *identifiers,
            text("Answer", labels[self.answers.classes]),
            *self._chance_columns(),
        ]
        if (to_person := self.answers.to_person) is not None:
            columns.append(text("To", np.where(to_person, "person", "")))
        if listing.actual is not None:
            columns.append(text("Actual", labels[listing.actual]))
        if self._caught is not None:
            columns.append(figure("Caught", self._caught, percent))
        if (answers := self.answers).asked is not None:
            columns += route_columns(answers.asked, answers.spent, answers.next)
        else:
            if self._weak:
                columns.append(Column("Weak", lambda row: "yes" if self._weak_of(row) else ""))
            names = self.run.insight.region_names
            columns.append(Column("When the models…", lambda row: names[self._regions[row]]))
        title = f"{listing.name}: {counted(len(listing), 'row')}"
        if listing.own_rows is not None:
            title += " of its own, with held-out answers"
        return Sheet(title, len(listing), columns)

    def row_sentence(self, row: int) -> Styled:
        if self._regions is None:
            return styled("{}", waiting_sentence(Counter(self.answers.next)))
        listing, insight = self.listing, self.run.insight
        answer, region = self.answers.classes[row], self._regions[row]
        chance = percent(self.answers.chances[row, answer])
        if self.sought is not None and self.sought != answer:
            other = spoken(self._labels[self.sought])
            chance = f"{other} is {percent(self.answers.chances[row, self.sought])}"
        words = styled(
            "Line {}: {} ({} likely). Region {}: {}.",
            listing.lines[row],
            strong(f"{self.run.dataset.target} = {self._labels[answer]}"),
            chance,
            region,
            insight.region_names[region],
        )
        for number in self._weak_of(row)[:1]:
            segment = insight.segments[number]
            words += styled(
                " {}: {} errs on {} where {}.",
                bad("Weak segment"),
                self.run.history.names[segment.model],
                percent(1 - segment.here.accuracy[segment.model]),
                insight.text_of(segment),
            )
        return words

    def ranking_sentence(self) -> str:
        if self.sought is None:
            return ""
        label, caught = spoken(self._labels[self.sought]), self._caught
        if caught is None:
            expected = self.answers.chances[self._order[::-1], self.sought].cumsum()
            shares, verb = expected / max(expected[-1], 1e-12), "should hold"
            total = f"the {expected[-1]:,.0f} or so"
        else:
            shares, verb = caught[self._order[::-1]], "hold"
            total = f"the {int(np.sum(self.listing.actual == self.sought)):,}"
        top = min(int(np.searchsorted(shares, _MOST_OF_THEM)), len(shares) - 1) + 1
        if top == len(shares):
            return f"Ranked by the chance of {label}."
        return styled(
            "The top {} ({}) {} {} of {} with {} = {}.",
            strong(counted(top, "row")),
            percent(top / len(shares)),
            verb,
            strong(percent(shares[top - 1])),
            total,
            self.run.dataset.target,
            self._labels[self.sought],
        )

    def own_export(self, more: Mapping[str, Any] = {}) -> Sheet:
        """The run's table, then `more`, then answers whose names say that they are held out."""
        listing, insight = self.listing, self.run.insight
        cells = self.run.dataset.grid().cells.iloc[listing.own_rows]
        added = {
            **more,
            "line": listing.lines,
            "held_out_prediction": np.array(self._labels, dtype=object)[self.answers.classes],
            **{
                f"held_out_probability_{label}": self.answers.chances[:, c]
                for c, label in enumerate(self._labels)
            },
            "broad_region": [insight.region_names[region] for region in self._regions],
            "weak_segments": [
                "; ".join(insight.text_of(insight.segments[n]) for n in self._weak_of(row))
                for row in range(len(listing))
            ],
        }
        named = {**listing.identifiers.drop(columns=list(cells), errors="ignore"), **cells}
        columns = [text(name, own.tolist()) for name, own in named.items()]
        columns += [text(f"dstui_{n}" if n in cells else n, values) for n, values in added.items()]
        return Sheet("Held-out answers", len(listing), columns)

    def _chance_columns(self) -> list[Column]:
        """Of two classes, one chance says it all."""
        listing, ranked = self.listing, classes_by_interest(self.run)
        first = [] if self.sought is None else [self.sought]
        shown = list(dict.fromkeys(first + ranked))[
            : 1 if len(ranked) == 2 else _MOST_CHANCE_COLUMNS
        ]
        columns = [
            figure(
                self.chance_title(c),
                self.answers.chances[:, c],
                percent,
                optional=0 if c == self.sought or len(shown) == 1 else 2,
                order=self._rising(c),
            )
            for c in shown
        ]
        if len(ranked) > 2:
            confidence = self.answers.chances[np.arange(len(listing)), self.answers.classes]
            columns.insert(0, figure("Confidence", confidence, percent))
        return columns

    def _rising(self, c: int) -> Integers:
        """Reversed, this keeps rows with equal chances in the file's order."""
        return np.argsort(-self.answers.chances[:, c], kind="stable")[::-1]

    @cached_property
    def _order(self) -> Integers:
        assert self.sought is not None
        return self._rising(self.sought)

    @cached_property
    def _caught(self) -> Floats | None:
        """For each row, the share of the sought class that is ranked at or above it."""
        actual = self.listing.actual
        if self.sought is None or actual is None or NO_CLASS in actual or self.sought not in actual:
            return None
        falling, caught = self._order[::-1], np.empty(len(actual))
        caught[falling] = np.cumsum(actual[falling] == self.sought)
        return caught / caught.max()

    @cached_property
    def _weak(self) -> set[int]:
        return {n for n, segment in enumerate(self.run.insight.segments) if segment.kind == "weak"}

    def _weak_of(self, row: int) -> list[int]:
        return [number for number in self.answers.segments[row] if number in self._weak]
