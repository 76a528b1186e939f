"""Uniformities learned from a table, as knowledge for the next one to start from."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import tomli_w

from dstui.files import replacing
from dstui.pbe.cells import BinnedRows, Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.knowledge import Knowledge, Statement
from dstui.pbe.study import Study
from dstui.pbe.value import uniformity

MOST_SINGLES = 200
LEAST_GAIN = 0.005  # in uniformity, for each column of a stated subset
MOST_UNIFORM = 0.9999  # rows can never prove a determination
_HEADING = (
    b"# Uniformities that dstui estimated from a table. A weight is the independent rows behind\n"
    b"# one. The same rows chose the subsets of several columns, so theirs are a little high.\n"
)


def learned_knowledge(
    study: Study, constraints: Constraints, found: Sequence[Columns]
) -> Knowledge:
    """Single columns are stated too, since to know that one is useless also helps."""
    binned = study.sample
    sample = BinnedRows(binned.codes, binned.y, binned.classes, binned.stakes.under(None))

    def estimate(columns: Columns) -> float:
        estimated = float(uniformity(sample, sample.tally([columns]))[0])
        return min(max(round(estimated, 4), 1 / sample.classes), MOST_UNIFORM)

    def has_passengers(columns: Columns) -> bool:
        parts = combinations(columns, len(columns) - 1)
        return estimate(columns) < max(map(estimate, parts)) + LEAST_GAIN

    found = [columns for columns in found if not has_passengers(columns)]
    singles = sorted(((i,) for i in constraints.permitted), key=estimate, reverse=True)
    subsets: list[Columns] = list(dict.fromkeys([*found, *singles[:MOST_SINGLES], ()]))
    weight = float(round(len(sample) / sample.rows_per_witness))
    return Knowledge(
        sample.classes,
        {constraints.names[i]: sample.sizes[i] for i in sorted(set().union(*subsets))},
        tuple(Statement(constraints.attributes(s), estimate(s), weight) for s in subsets),
        complete=True,
    )


def write_knowledge(knowledge: Knowledge, path: str | Path) -> None:
    with replacing(path) as file:
        file.write(_HEADING)
        tomli_w.dump(knowledge.to_dict(), file)
