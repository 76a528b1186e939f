"""Which subsets the user allows: required and forbidden columns, costs and a budget."""

from collections.abc import Iterable, Sequence

from dstui.errors import DstuiError, counted, listed
from dstui.names import position_of
from dstui.pbe.cells import Columns
from dstui.pbe.settings import RankSettings
from dstui.prices import priced


class Constraints:
    """The settings' column names, turned into positions.

    Prices for `other_names`, such as models, are passed over.
    """

    def __init__(
        self, names: Sequence[str], settings: RankSettings, other_names: Sequence[str] = ()
    ) -> None:
        self.names = names
        self.required = self.columns(settings.require)
        self.forbidden = frozenset(self.columns(settings.forbid))
        self.own = [self.columns(subset) for subset in settings.evaluate]
        # For each priced column: all those that come with it, and what they cost together.
        self._prices: dict[int, tuple[Columns, float]] = {}
        for item in priced(settings.costs, names, other_names):
            bundle = self.columns(name for name in item.columns if name in names)
            self._prices |= dict.fromkeys(bundle, (bundle, item.cost))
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

    @property
    def has_prices(self) -> bool:
        return bool(self._prices)

    def cost(self, columns: Columns) -> float | None:
        """A bundle is paid for once, however many of its columns are used."""
        bought = dict(self._prices[i] for i in columns if i in self._prices)
        return float(sum(bought.values())) if self._prices else None

    def bundle_of(self, column: int) -> Columns:
        """The permitted columns that are paid for together with this one, itself included."""
        bundle = self._prices[column][0] if column in self._prices else (column,)
        return tuple(i for i in bundle if i not in self.forbidden)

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
        free = [self.names[i] for i in self.permitted if i not in self._prices]
        if not (self._prices and free):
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
            cheapest = min(self._prices[i][1] for i in self.permitted)
            raise DstuiError(
                f"No column fits the budget of {self.budget:g}. Raise it to {cheapest:g} or more."
            )
