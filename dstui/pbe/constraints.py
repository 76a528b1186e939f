"""Which subsets the user allows: required and forbidden columns, costs and a budget."""

from collections.abc import Iterable, Sequence

from dstui.errors import DstuiError, counted, listed
from dstui.names import position_of
from dstui.pbe.cells import Columns
from dstui.pbe.settings import RankSettings


class Constraints:
    """The settings' column names, turned into positions."""

    def __init__(self, names: Sequence[str], settings: RankSettings) -> None:
        self.names = names
        self.required = self.columns(settings.require)
        self.forbidden = frozenset(self.columns(settings.forbid))
        self.own = [self.columns(subset) for subset in settings.evaluate]
        self.costs = {position_of(name, names): cost for name, cost in settings.costs.items()}
        self.budget = settings.budget
        self.permitted = tuple(i for i in range(len(names)) if i not in self.forbidden)
        self.optional = [
            i
            for i in self.permitted
            if i not in self.required and self.affordable((*self.required, i))
        ]
        self._check()

    def columns(self, names: Iterable[str]) -> Columns:
        return tuple(sorted({position_of(name, self.names) for name in names}))

    def attributes(self, columns: Columns) -> tuple[str, ...]:
        return tuple(self.names[i] for i in columns)

    def cost(self, columns: Columns) -> float | None:
        return float(sum(self.costs.get(i, 0) for i in columns)) if self.costs else None

    def affordable(self, columns: Columns) -> bool:
        # 0.1 + 0.2 must fit a budget of 0.3.
        return self.budget is None or (self.cost(columns) or 0) <= self.budget * (1 + 1e-9)

    def allows(self, columns: Columns) -> bool:
        return (
            set(self.required) <= set(columns)
            and self.forbidden.isdisjoint(columns)
            and self.affordable(columns)
        )

    def warnings(self) -> list[str]:
        free = [self.names[i] for i in self.permitted if i not in self.costs]
        if not (self.costs and free):
            return []
        return [
            f"Counted as free, for want of a cost: {counted(len(free), 'column')} ({listed(free)})."
        ]

    def _check(self) -> None:
        if both := self.forbidden.intersection(self.required):
            name = self.names[min(both)]
            raise DstuiError(f"'{name}' is both required and forbidden. Choose one of the two.")
        if not self.permitted:
            raise DstuiError("Every column is forbidden. Allow at least one.")
        if not self.affordable(self.required):
            raise DstuiError(
                f"The required columns cost {self.cost(self.required):g}, over the budget of "
                f"{self.budget:g}. Raise the budget, or require fewer."
            )
        if not self.required and not self.optional:
            cheapest = min(self.costs[i] for i in self.permitted)
            raise DstuiError(
                f"No column fits the budget of {self.budget:g}. Raise it to {cheapest:g} or more."
            )
