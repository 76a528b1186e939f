"""Finding the best subsets: a beam, then enumeration by size. The paper has no search."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, islice

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import Study
from dstui.pbe.valuer import BOUND, CELLS, VALUE, Valuation, Valuer
from dstui.progress import Monitor, Progress

MARGIN = 0.001  # a column that adds less value than this is a passenger
TOLERANCE = 1e-11
BEAM_WIDTHS = (8,) * 7 + (2,) * 16  # by subset size; only sparse columns lead deep
BEAM_PATIENCE = 2

# Work is counted in rows tallied, not seconds, so that results are the same on every machine.
EXACT_WORK = 120_000_000
BEAM_COLUMN_WORK = 1_000_000
PASSENGER_WORK = 1_500_000
JOINS_PER_SUBSET = 8
PROGRESS_STEP = 4_000

REMEMBERED = 60


@dataclass(frozen=True, eq=False)
class Level:
    """`keys` is subsets × columns, in order. Beside each column, `parents` has the place in the
    level before of the subset without it."""

    keys: Integers
    parents: Integers

    @classmethod
    def of_singles(cls, columns: Sequence[int]) -> "Level":
        keys = np.array(columns, dtype=np.intp).reshape(-1, 1)
        return cls(keys, np.zeros_like(keys))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, which: Mask | slice) -> "Level":
        return Level(self.keys[which], self.parents[which])

    def subsets(self) -> list[Columns]:
        return list(map(tuple, self.keys.tolist()))

    def joined(self, most_joins: int) -> "Level | None":
        """The next size's subsets whose parents are all here, or None if that takes too long.

        Each joins two siblings, which differ only in their last column.
        """
        stems, lasts, places = self.parents[:, -1], self.keys[:, -1], np.arange(len(self))
        younger = np.searchsorted(stems, stems, side="right") - places - 1
        if len(self) and younger.sum() > most_joins:
            return None
        one = places.repeat(younger)
        other = np.arange(len(one)) + (places + 1 - younger.cumsum() + younger)[one]
        width = int(lasts.max(initial=0)) + 1
        names = stems * width + lasts
        parents = np.column_stack([other, one])
        for position in reversed(range(self.keys.shape[1] - 1)):
            wanted = self.parents[parents[:, -1], position] * width + lasts[parents[:, -2]]
            found = np.searchsorted(names, wanted).clip(max=len(self) - 1)
            parents = np.column_stack([found, parents])[names[found] == wanted]
        return Level(np.column_stack([self.keys[parents[:, -1]], lasts[parents[:, -2]]]), parents)


class SubsetSearch:
    """One search of one sample. Its keys leave out the required columns; its answers have them.

    A subset is listed only if it is worth MARGIN more than each of its own subsets.
    """

    def __init__(self, valuer: Valuer, constraints: Constraints, count: int) -> None:
        self.valuer = valuer
        self.constraints = constraints
        self.count = count
        self.exact = False
        self._scores: dict[Columns, Valuation] = {}
        self._carrying: dict[Columns, bool] = {}
        self._proved: set[Columns] = set()
        self._leaders: list[Columns] = []
        self._enumerated = 0
        self._fully_checked = (PASSENGER_WORK // valuer.work_each).bit_length() - 1
        self._singles_scored = False
        self._score([()])

    @property
    def exact_up_to(self) -> int:
        """No subset of this many columns, or fewer, is missing from the leaders."""
        if self.exact:
            return len(self.constraints.permitted)
        return len(self.constraints.required) + max(self._enumerated, self._singles_scored)

    def values(self) -> dict[Columns, float]:
        """The subsets kept so far, with their values."""
        return {self._whole(key): score.value for key, score in self._scores.items()}

    def leaders(self) -> list[Columns]:
        """The best subsets without passengers. If no column helps, the least bad one."""
        if not self._leaders:
            self._leaders = list(map(self._whole, self._leading_keys() or [self._best_single()]))
        return self._leaders

    def best_of_each_size(self, count: int) -> list[Columns]:
        """Passengers and all: these lead under other time preferences."""
        ordered = sorted(self._scores, key=lambda key: (len(key), self._order(key)))
        best = (key for _, keys in groupby(ordered, len) for key in islice(keys, count))
        return [columns for columns in map(self._whole, best) if columns]

    def revalue(self, subsets: Iterable[Columns]) -> None:
        """Value subsets found under other settings, in place of a search."""
        optional = set(self.constraints.optional)
        keys = [tuple(i for i in columns if i in optional) for columns in subsets]
        keys += [(i,) for i in self.constraints.optional[:1]]
        self._score(filter(self._affordable, keys))

    def beam(self) -> None:
        level = sorted(self._singles(), key=self._order)
        # A wide table is extended only with the columns that do best alone.
        columns = [key[0] for key in level[: max(BEAM_COLUMN_WORK // self.valuer.work_each, 40)]]
        best, stalled = self._scores[()].value, 0
        for width in BEAM_WIDTHS:
            if not level:
                break
            value = self._scores[level[0]].value
            best, stalled = (value, 0) if value >= best + MARGIN else (best, stalled + 1)
            if stalled == BEAM_PATIENCE:
                break
            parents = {
                tuple(sorted((*parent, i))): parent
                for parent in level[:width]
                for i in columns
                if i not in parent and self._affordable((*parent, i))
            }
            self._score(parents)
            cells = {key: self._scores[parent].cells for key, parent in parents.items()}
            level = sorted((k for k in cells if self._scores[k].cells > cells[k]), key=self._order)

    def enumerate(
        self,
        work: int = EXACT_WORK,
        largest: int | None = None,
        report: Callable[[float], None] = lambda share: None,
    ) -> None:
        """Try every subset that the bounds leave, size by size, while a whole size fits `work`."""
        allowance = left = work // self.valuer.work_each
        # The subsets still worth extending, each with the best value among it and its own subsets.
        level, alive = None, self.valuer.of_one_size(self._wholes(np.zeros((1, 0), dtype=np.intp)))
        while largest is None or len(self.constraints.required) + self._enumerated < largest:
            floor = self._floor()
            if level is None:
                self._singles()
                level = Level.of_singles(self.constraints.optional)
            else:
                hopeful = alive[:, BOUND] >= floor
                level, alive = self._candidates(level[hopeful], floor, left), alive[hopeful]
            if level is None:
                return
            if not len(level):
                self.exact, self._leaders = True, []
                return
            scores = np.empty((len(level), len(Valuation._fields)))
            for start in range(0, len(level), PROGRESS_STEP):
                report(1 - max(left - start, 0) / max(allowance, 1))
                batch = slice(start, start + PROGRESS_STEP)
                scores[batch] = self.valuer.of_one_size(self._wholes(level.keys[batch]))
            left -= len(level)
            level, alive = self._judge(level, scores, alive, floor)
            self._enumerated += 1
            self._leaders = []

    def _singles(self) -> list[Columns]:
        singles: list[Columns] = [(i,) for i in self.constraints.optional]
        self._score(singles)
        self._singles_scored = True
        return singles

    def _best_single(self) -> Columns:
        singles = [key for key in self._scores if len(key) == 1]
        best = max(self._scores[key].value for key in singles)
        tied = [key for key in singles if self._scores[key].value == best]
        return max(tied, key=self.valuer.tie_break)

    def _judge(
        self, level: Level, scores: Floats, alive: Floats, floor: float
    ) -> tuple[Level, Floats]:
        """Keep the subsets that may be listed, and return those whose supersets may be."""
        below = alive[level.parents, VALUE].max(axis=1)
        listed = scores[:, VALUE] >= np.maximum(below + MARGIN, floor)
        keys = level[listed].subsets()
        self._scores.update(zip(keys, map(Valuation._make, scores[listed].tolist()), strict=True))
        self._proved.update(keys)
        best = scores[:, VALUE] = np.maximum(below, scores[:, VALUE])
        # A column that splits no cell here splits none in any superset either.
        splits = scores[:, CELLS] > alive[level.parents, CELLS].max(axis=1)
        extended = splits & (scores[:, BOUND] >= best + MARGIN - TOLERANCE)
        return level[extended], scores[extended]

    def _candidates(self, alive: Level, floor: float, limit: int) -> Level | None:
        """The next size's subsets whose parents are all alive, or None if there are too many."""
        self.valuer.monitor.check()
        found = alive.joined(JOINS_PER_SUBSET * limit)
        if found and self.constraints.budget is not None:
            found = found[np.array(list(map(self._affordable, found.subsets())))]
        if found and self.valuer.step:
            found = found[self.valuer.bounds_without_rows(self._wholes(found.keys)) >= floor]
        return None if found and len(found) > limit else found

    def _floor(self) -> float:
        """A value that the last place is proved to reach."""
        proved = max(self._fully_checked, self._enumerated)
        keys = self._leading_keys(largest=proved)
        full = len(keys) == self.count
        return (self._scores[keys[-1]].value if full else self._scores[()].value) - TOLERANCE

    def _leading_keys(self, largest: int | None = None) -> list[Columns]:
        queue = [self._order(key) for key in self._scores if largest is None or len(key) <= largest]
        heapq.heapify(queue)
        leading: list[tuple[float, int, Columns]] = []
        while queue and (len(leading) < self.count or queue[0] < leading[self.count - 1]):
            place = heapq.heappop(queue)
            known = len(self._scores)
            if self._is_listed(place[-1]):
                leading = sorted([*leading, place])
            # The check scores trimmed versions, which compete in their turn.
            for key in islice(reversed(self._scores), len(self._scores) - known):
                heapq.heappush(queue, self._order(key))
        return [key for *_, key in leading[: self.count]]

    def _is_listed(self, key: Columns) -> bool:
        if not key:
            return bool(self.constraints.required)
        if self.exact or len(key) <= self._enumerated:
            return key in self._proved
        if key not in self._carrying:
            self._carrying[key] = self._has_passengers(key)
        return not self._carrying[key]

    def _has_passengers(self, key: Columns) -> bool:
        value = self._scores[key].value

        def matched(parts: Iterable[Columns]) -> bool:
            """By one of the parts that are scored so far."""
            for score in map(self._scores.get, parts):
                if score and value < score.value + MARGIN:
                    return True
            return False

        parts = [(), *combinations(key, len(key) - 1)]
        if matched(parts):
            return True
        self._score(parts)
        if matched(parts):
            return True
        if len(key) > self._fully_checked:
            return matched(filter(set(key).issuperset, self._scores.keys() - {key}))
        parts = [part for size in range(1, len(key) - 1) for part in combinations(key, size)]
        self._score(parts)
        return matched(parts)

    def _score(self, keys: Iterable[Columns]) -> None:
        new = [key for key in dict.fromkeys(keys) if key not in self._scores]
        if new:
            scores = self.valuer.scores([self._whole(key) for key in new])
            self._scores.update(zip(new, scores, strict=True))
        self._leaders = []

    def _order(self, key: Columns) -> tuple[float, int, Columns]:
        return -self._scores[key].value, len(key), key

    def _whole(self, key: Columns) -> Columns:
        required = self.constraints.required
        return tuple(sorted(key + required)) if required else key

    def _wholes(self, keys: Integers) -> Integers:
        required = np.array(self.constraints.required, dtype=np.intp)
        return np.sort(np.hstack([keys, np.tile(required, (len(keys), 1))]))

    def _affordable(self, key: Columns) -> bool:
        constraints = self.constraints
        return constraints.budget is None or constraints.affordable(key + constraints.required)


def report(monitor: Monitor, percent: float, note: str) -> None:
    monitor.report(Progress("Rank subsets", int(percent), 100, note))


def repeats_of(
    search: SubsetSearch, study: Study, settings: RankSettings, monitor: Monitor
) -> list[SubsetSearch]:
    """The same search, not yet begun, for each fold."""
    valuers = (Valuer(f.training, settings, search.valuer.c, monitor) for f in study.folds(monitor))
    return [SubsetSearch(valuer, search.constraints, search.count) for valuer in valuers]


def finish_searches(
    search: SubsetSearch, repeats: list[SubsetSearch], depth: str, monitor: Monitor
) -> None:
    """All that follows the beam on all rows."""
    for i, repeat in enumerate(repeats):
        report(monitor, 15 + 5 * i, "beam search")
        repeat.beam()
    if depth != "exact":
        return
    # The repeats go only as deep as enumeration paid on all rows, which saves most of the time.
    from_beam = set(search.leaders())
    search.enumerate(report=lambda share: report(monitor, 30 + 30 * share, "exact search"))
    largest = max((len(s) for s in search.leaders() if s not in from_beam), default=0)
    for i, repeat in enumerate(repeats):
        report(monitor, 60 + 10 * i, "choosing again without the held-out rows")
        repeat.enumerate(largest=largest)


def worth_remembering(search: SubsetSearch, earlier: list[Columns]) -> list[Columns]:
    """The subsets to value again, in place of a search, when the settings change."""
    new = [*search.leaders(), *search.best_of_each_size(3)]
    return list(dict.fromkeys(new + earlier))[: max(REMEMBERED, len(new))]
