"""A policy with all that it needs to answer new rows, and the one loop that does so."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.policy import Answers, Cutoff, Policy, Poll
from dstui.decide.polling import Poller, Said
from dstui.decide.promise import Promise
from dstui.decide.sources import Source
from dstui.learners.prepare import Inputs, Preparation
from dstui.predictor.fetching import Fetcher
from dstui.predictor.intake import Arrivals, Intake
from dstui.predictor.ranges import TrainingRanges
from dstui.selection.imported import ImportedModel
from dstui.stakes import Stakes
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema

if TYPE_CHECKING:  # it imports scikit-learn, which a report has no need of
    from dstui.learners.model import Model


@dataclass(frozen=True, eq=False)
class Predictor:
    """`rule` names the policy. `names` are the pool's: the fitted `models`, then the `imported`.

    An export has None for a model that the policy never asks, and reads only the inputs that are
    `read`. Rows under the `threshold` go to a person, or those that the `promise` takes.
    """

    rule: str
    policy: Policy
    poller: Poller
    names: tuple[str, ...]
    classes: Any
    inputs: Schema
    read: tuple[int, ...]
    preparation: Preparation
    models: Sequence["Model | None"]
    imported: tuple[ImportedModel, ...]
    ranges: TrainingRanges
    threshold: float | None = None
    cutoff: Cutoff | None = None
    promise: Promise | None = None

    @cached_property
    def intake(self) -> Intake:
        priced = tuple(name for source in self.policy.sources for name in self.columns_of(source))
        priced += tuple(m.cost for m in self.imported if m.cost and m.cost not in priced)
        labels = [str(label) for label in self.classes]
        return Intake(self.inputs, self.read, self.imported, labels, priced)

    @cached_property
    def heard(self) -> list[int]:
        """The models that it may ever ask."""
        return [*self._needed, *(j for source in self.policy.sources for j in source.models)]

    @cached_property
    def takes_raw(self) -> bool:
        return any(model and model.view == "raw" for model in self.models)

    def columns_of(self, source: Source) -> list[str]:
        """Those of a new row that hold this source."""
        answers = (name for j in self._imported(source) for name in self.imported[j].all_columns)
        return [*(self.inputs.names[i] for i in source.columns if i in self.read), *answers]

    def warnings(self, rows: Coded) -> list[str]:
        return self.ranges.warnings(rows, self.may_be_empty)

    @cached_property
    def may_be_empty(self) -> set[str]:
        return {*self.intake.priced, *(set(self.inputs.names) - set(self.intake.schema.names))}

    def answer(
        self, rows: Arrivals, fetcher: Fetcher | None = None, *, everyone: bool = False
    ) -> tuple[Answers, Poll]:
        """Decide, get what some rows need next, and decide again, until no more can be had.

        A fitted model is asked only about the rows that need it. Unless the policy has sources,
        the poll can be of `everyone`.
        """
        sources, said = self.policy.sources, Said(self.poller, self.models, rows.given)
        first = range(len(self.models)) if everyone and not sources else self._needed
        self._ask(said, first, rows, np.arange(len(rows)))
        if not sources:
            return self.settled(self.policy.decide(poll := said.poll())), poll
        there, faults = self.there(rows)
        have = there & self._come_with_rows
        while True:
            poll = said.poll(
                columns=rows.coded.values, have=have, faults=faults, paid=self._paid(rows)
            )
            answers = self.policy.decide(poll)
            due = answers.next[:, None] == self._source_names
            if not (due := due if fetcher else due & there).any():
                return self.settled(answers), poll
            # The cheapest first, so that rows from several steps reach a dear source together.
            i = min(np.flatnonzero(due.any(axis=0)), key=lambda i: sources[i].price)
            if fetcher and len(lacking := np.flatnonzero(due[:, i] & ~there[:, i])):
                rows = fetcher.get(sources[i].name, self.columns_of(sources[i]), rows, lacking)
                there, faults = self.there(rows)
                said.enter(rows.given)
            have[at := np.flatnonzero(due[:, i] & there[:, i]), i] = True
            self._ask(said, sources[i].models, rows, at)

    def settled(self, answers: Answers) -> Answers:
        if self.promise:
            return self.promise.applied(answers)
        return answers.settled(Stakes(self.poller.costs), self.threshold, self.cutoff)

    def _ask(self, said: Said, models: Iterable[int], rows: Arrivals, at: Integers) -> None:
        if fitted := {j: self.names[j] for j in models if j < len(self.models)}:
            raw = rows.coded.frame() if rows.raw is None and self.takes_raw else rows.raw
            inputs = Inputs(rows.coded, self.preparation, raw if self.takes_raw else None)
            said.ask(fitted, inputs if len(at) == len(rows) else inputs.rows(at), at)

    def there(self, rows: Arrivals) -> tuple[Mask, Any]:
        """Rows × sources: whether each is there, and why it failed, or None if nothing did.

        Columns that come together were bought if any of them is filled.
        """
        values = rows.coded.values
        filled = np.concatenate([~np.isnan(values), rows.given.asked], axis=1)
        faulty = {name: why for name, why in rows.faults.items() if why.any()}
        places = (
            [*self.inputs.names, *(model.columns[0] for model in self.imported)] if faulty else []
        )
        for name, why in faulty.items():
            filled[why.astype(bool), places.index(name)] = False
        there = filled @ self._holders | ~self._holders.any(axis=0)
        faults: Any = np.full(there.shape, None, dtype=object) if faulty else None
        for name, why in faulty.items():
            for i in np.flatnonzero(self._holders[places.index(name)]):
                failed = why.astype(bool) & (~there[:, i] | (name not in self.inputs.names))
                faults[failed, i], there[failed, i] = why[failed], False
        return there, faults

    def _paid(self, rows: Arrivals) -> Floats:
        """Rows × sources, with NaN where a row does not say."""
        paid = np.full((len(rows), len(self.policy.sources)), np.nan)
        for i, source in enumerate(self.policy.sources):
            for j in self._imported(source)[:1]:
                paid[:, i] = rows.given.paid[:, j]
        return paid

    def _imported(self, source: Source) -> list[int]:
        return [j - len(self.models) for j in source.models if j >= len(self.models)]

    @cached_property
    def _holders(self) -> Mask:
        """The inputs, and then the imported models, × the sources that they are part of."""
        width, sources = len(self.inputs.names), self.policy.sources
        holders = np.zeros((width + len(self.imported), len(sources)), dtype=bool)
        for i, source in enumerate(sources):
            holders[[*source.columns, *(width + j for j in self._imported(source))], i] = True
        return holders

    @cached_property
    def _come_with_rows(self) -> Mask:
        return np.array(
            [len(self._imported(s)) == len(s.models) for s in self.policy.sources], bool
        )

    @cached_property
    def _source_names(self) -> Any:
        return np.array([source.name for source in self.policy.sources], dtype=object)

    @cached_property
    def _needed(self) -> list[int]:
        needs, everyone = self.policy.needs, len(self.models) + len(self.imported)
        if needs is None or needs[everyone:].any():  # the majority vote needs its voters
            return list(range(everyone))
        return np.flatnonzero(needs).tolist()
