"""The costs of mistakes in the app: their form, and what is said of them and of rare classes."""

import math
from collections.abc import Callable, Mapping

from dstui.app.dialogs.form import Field, Form, field_number
from dstui.arguments import is_number
from dstui.errors import DstuiError, counted
from dstui.miss_costs import BALANCED, MissCosts, class_costs
from dstui.names import find_name
from dstui.reports.sheet import percent
from dstui.safe_text import spoken


def rarity(classes: Mapping[str, int]) -> str:
    by_size = sorted(classes, key=classes.__getitem__)
    share = classes[by_size[-1]] / sum(classes.values())
    return (
        f"{spoken(by_size[0])} is rare: always answering {spoken(by_size[-1])} is right "
        f"{percent(share)} of the time, and catches none."
    )


def cost_of_each(miss_costs: MissCosts, classes: Mapping[str, int]) -> dict[str, float]:
    costs = dict.fromkeys(classes, 1.0)
    if miss_costs == BALANCED:
        return {label: max(classes.values()) / rows for label, rows in classes.items()}
    for label, cost in miss_costs.items() if isinstance(miss_costs, Mapping) else ():
        name = find_name(str(label), list(classes))
        if name and is_number(cost) and 0 < cost < math.inf:  # the build refuses any other
            costs[name] = cost
    return costs


def measure_names(miss_costs: MissCosts, classes: Mapping[str, int]) -> list[str]:
    """The measure on screen, in fewer and fewer words. Plain accuracy goes without saying."""
    costs = cost_of_each(miss_costs, classes)
    if len(set(costs.values())) < 2:
        return []
    dearest = max(costs, key=costs.__getitem__)
    times = costs[dearest] / min(costs.values())
    ratio = f"{times:,.0f}" if times >= 10 else f"{times:.2g}"
    brief = "balanced costs" if miss_costs == BALANCED else f"cost {ratio}:1"
    return [f"by cost: missing {spoken(dearest)} counts {ratio} times", brief]


def costs_form(
    classes: Mapping[str, int], now: MissCosts, accept: Callable[[MissCosts], object]
) -> Form:
    """The rarest class comes first, since its cost is the one that people change."""
    labels = sorted(classes, key=classes.__getitem__)
    costs, balanced = cost_of_each(now, classes), cost_of_each(BALANCED, classes)
    fields = [
        Field(
            f"missing {spoken(label)} costs",
            f"{costs[label]:.4g}",
            f"What it costs to give a row of {spoken(label)} ({counted(classes[label], 'row')}) "
            f"another class. Only the ratios matter: {balanced[label]:.3g} here would be balanced. "
            "Answers then go to the class of least expected cost. Nothing is refitted.",
        )
        for label in labels
    ]

    def typed(values: list[str]) -> Callable[[], object] | None:
        import numpy as np  # loaded along with the table

        if now in (None, BALANCED) and values == [field.value for field in fields]:
            return None
        given = {}
        for label, value in zip(labels, values, strict=True):
            cost = field_number(f"The cost of missing {spoken(label)}", value)
            if cost is not None and not 0 < cost < math.inf:
                raise DstuiError(f"The cost of missing {spoken(label)} must be a number above 0.")
            if cost not in (None, 1):
                given[label] = cost
        class_costs(given, labels, np.arange(len(labels)))
        return lambda: accept(given or None)

    return Form("What does each mistake cost?", fields, typed)
