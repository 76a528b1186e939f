"""The lines of a ranking, from the figures and each subset's reason to be there."""

import math
from collections.abc import Collection

from dstui.pbe.appraisal import StepAppraisal
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.preference import Preference
from dstui.pbe.results import Subset

RELEVANCE_TOLERANCE = 1e-9


def listing(
    appraisal: StepAppraisal,
    when: Preference,
    constraints: Constraints,
    *,
    leaders: Collection[Columns],
    roles: dict[Columns, str],
    stated: Collection[Columns],
    class_uniformity: float = math.inf,
) -> dict[Columns, Subset]:
    """The leaders and every subset with a role, best first, still without replays.

    Only stated uniformities can be held against a `class_uniformity`: estimates need a test.
    """
    values = appraisal.values(when)
    positions = {columns: i for i, columns in enumerate(appraisal.subsets)}
    lines = {}
    for columns in appraisal.best_first(when):
        if columns in leaders or columns in roles:
            i = positions[columns]
            lines[columns] = Subset(
                attributes=constraints.attributes(columns),
                value=float(values[i]),
                uniformity=float(appraisal.uniformity[i]),
                expected_accuracy=float(appraisal.accuracy[i]),
                replay=None,
                replay_interval=None,
                needs=float(appraisal.needs[i]),
                cost=constraints.cost(columns),
                relevant=bool(appraisal.uniformity[i] > class_uniformity + RELEVANCE_TOLERANCE),
                role=roles.get(columns, "ranked"),
                leading=columns in leaders,
                stated=columns in stated,
            )
    return lines
