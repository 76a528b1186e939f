"""All that can be said of a history and its rows without asking any model."""

from dataclasses import dataclass, field
from functools import cached_property

from dstui.selection.build.training import Training
from dstui.selection.history import History
from dstui.selection.regions import Regions, find_regions
from dstui.selection.rules import Rules
from dstui.tables.coding import Coded


@dataclass(eq=False)
class Insight:
    """Each part is worked out when it is first asked for."""

    training: Training
    rules: Rules
    seed: int = 0
    _views: dict[tuple[str, str], Regions] = field(default_factory=dict, init=False)

    @property
    def history(self) -> History:
        return self.rules.history

    @cached_property
    def coded(self) -> Coded:
        """The columns of the history's rows."""
        rows = self.history.rows
        return self.training.coded if rows is None else self.training.coded.rows(rows)

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        """The exact patterns. Only the paper view can match rows by leaf."""
        key = view, (view == "paper" and granularity) or self.rules.granularity
        if key not in self._views:
            own = key[1] == self.rules.granularity
            self._views[key] = find_regions(self.rules if own else self.rules.by(key[1]), view)
        return self._views[key]
