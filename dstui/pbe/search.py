"""Finding the best subsets: a beam, then enumeration by size. The paper has no search."""

import heapq
from collections.abc import Callable, Iterable
from itertools import combinations, groupby, islice

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.level import Level
from dstui.pbe.scorer import BOUND, CELLS, VALUE, Score, Scorer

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


class Search:
    """One search of one sample. Its keys leave out the required columns; its answers have them.

    A subset is listed only if it is worth MARGIN more than each of its own subsets.
    """

    def __init__(self, scorer: Scorer, constraints: Constraints, count: int) -> None:
        self.scorer = scorer
        self.constraints = constraints
        self.count = count
        self.exact = False
        self._scores: dict[Columns, Score] = {}
        self._carrying: dict[Columns, bool] = {}
        self._proved: set[Columns] = set()
        self._leaders: list[Columns] = []
        self._enumerated = 0
        self._fully_checked = (PASSENGER_WORK // scorer.work_each).bit_length() - 1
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
        columns = [key[0] for key in level[: max(BEAM_COLUMN_WORK // self.scorer.work_each, 40)]]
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
        allowance = left = work // self.scorer.work_each
        # The subsets still worth extending, each with the best value among it and its own subsets.
        level, alive = None, self.scorer.of_one_size(self._wholes(np.zeros((1, 0), dtype=np.intp)))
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
            scores = np.empty((len(level), len(Score._fields)))
            for start in range(0, len(level), PROGRESS_STEP):
                report(1 - max(left - start, 0) / max(allowance, 1))
                batch = slice(start, start + PROGRESS_STEP)
                scores[batch] = self.scorer.of_one_size(self._wholes(level.keys[batch]))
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
        return max(tied, key=self.scorer.tie_break)

    def _judge(
        self, level: Level, scores: Floats, alive: Floats, floor: float
    ) -> tuple[Level, Floats]:
        """Keep the subsets that may be listed, and return those whose supersets may be."""
        below = alive[level.parents, VALUE].max(axis=1)
        listed = scores[:, VALUE] >= np.maximum(below + MARGIN, floor)
        keys = level[listed].subsets()
        self._scores.update(zip(keys, map(Score._make, scores[listed].tolist()), strict=True))
        self._proved.update(keys)
        best = scores[:, VALUE] = np.maximum(below, scores[:, VALUE])
        # A column that splits no cell here splits none in any superset either.
        splits = scores[:, CELLS] > alive[level.parents, CELLS].max(axis=1)
        extended = splits & (scores[:, BOUND] >= best + MARGIN - TOLERANCE)
        return level[extended], scores[extended]

    def _candidates(self, alive: Level, floor: float, limit: int) -> Level | None:
        """The next size's subsets whose parents are all alive, or None if there are too many."""
        self.scorer.monitor.check()
        found = alive.joined(JOINS_PER_SUBSET * limit)
        if found and self.constraints.budget is not None:
            found = found[np.array(list(map(self._affordable, found.subsets())))]
        if found and self.scorer.step:
            found = found[self.scorer.bounds_without_rows(self._wholes(found.keys)) >= floor]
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
            scores = self.scorer.scores([self._whole(key) for key in new])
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
