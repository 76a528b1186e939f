"""The form for the costs of mistakes."""

import math
from collections.abc import Callable, Mapping

from dstui.app.cost_words import cost_of_each
from dstui.app.dialogs.form import Field, Form, field_number
from dstui.errors import DstuiError, counted
from dstui.miss_costs import BALANCED, MissCosts, class_costs
from dstui.reports.safe_text import spoken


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
