"""What the app says of rare classes and the costs of mistakes."""

import math
from collections.abc import Mapping

from dstui.arguments import is_number
from dstui.miss_costs import BALANCED, MissCosts
from dstui.names import find_name
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import percent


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
