"""Answers, regions and segments as plain records: JSON's entries, and the rows of frames."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.decide.policy import Answers
from dstui.insight.baseline import Challenge
from dstui.insight.by_group import GroupFigures, RatesWithIntervals, figures_on
from dstui.insight.conditions import where_text
from dstui.insight.insight import Insight
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.segments import Segment
from dstui.selection.patterns import named

Record = dict[str, Any]

EXACT_KEYS = ("pattern", "rows", "choice", "accuracy", "interval", "local_accuracy")
BROAD_KEYS = ("description", "rows", "disputed", "best", "local_accuracy", "intervals")
SEGMENT_KEYS = (
    *("kind", "model", "where", "rows", "local_accuracy", "intervals"),
    *("expected_accuracy", "overconfident"),
)


def answer_columns(classes: Any, names: Sequence[str], answers: Answers) -> Record:
    """The parts of the answers that are there, under the names that files and Python give them."""
    found = {
        "prediction": classes[answers.classes],
        "confidence": answers.confidence,
        "support": answers.support,
        "models": None if answers.say is None else answers.deciders(names),
        "match": None if answers.exact is None else np.where(answers.exact, "exact", "nearest"),
        "to_person": answers.to_person,
        "broad_region": answers.regions,
        "segments": answers.segments,
        "asked": answers.asked,
        "spent": answers.spent,
        "next": None if answers.next is None else pd.Series(answers.next, dtype=object),
        "error": None if answers.error is None else pd.Series(answers.error, dtype=object),
    }
    return {name: column for name, column in found.items() if column is not None}


def exact_records(insight: Insight, view: str) -> list[Record]:
    regions, labels = insight.regions(view), insight.training.classes
    columns = (
        named(labels, regions.patterns).tolist(),
        regions.sizes.tolist(),
        labels[regions.choice].tolist(),
        regions.accuracy.tolist(),
        [list(ends) for ends in zip(*(end.tolist() for end in regions.interval), strict=True)],
        regions.local_accuracy.tolist(),
    )
    return [dict(zip(EXACT_KEYS, row, strict=True)) for row in zip(*columns, strict=True)]


def broad_records(insight: Insight) -> list[Record]:
    names, overall = insight.history.names, insight.history.weighted_accuracy
    return [
        {
            "description": description,
            "pattern": pattern,
            "rows": insight.size_of(region.rows),
            "labelled": len(region.rows),
            "disputed": region.disputed,
            "best": names[region.standing.order(overall)[0]],
            **_figures(region.standing),
        }
        for description, pattern, region in zip(
            insight.region_names, insight.region_patterns, insight.broad.regions, strict=True
        )
    ]


def segment_records(insight: Insight, asked: Iterable[Segment] = ()) -> list[Record]:
    """Those that were found, then those that were `asked` for."""
    return [
        {
            "kind": segment.kind,
            "model": insight.history.names[segment.model],
            "where": insight.text_of(segment),
            "rows": insight.size_of(segment.rows),
            **_figures(segment.here),
            "expected_accuracy": insight.expectation_of(segment.model).accuracy(
                segment.claim.inside
            ),
            "overconfident": insight.expectation_of(segment.model).is_broken(segment.claim.inside),
            **(_asked_figures(insight, segment) if segment.kind == "asked" else {}),
        }
        for segment in (*insight.segments, *asked)
    ]


def group_record(figures: GroupFigures) -> Record:
    record = {
        "rows": figures.rows,
        "small": figures.is_small,
        "class_shares": figures.class_shares.tolist(),
        "difference": _listed(figures.difference),
        "difference_intervals": _listed(figures.difference_intervals),
    }
    for name in "accuracy", "recall", "precision", "false_alarms":
        shares: RatesWithIntervals = getattr(figures, name)
        record |= {name: _listed(shares.values), f"{name}_intervals": _listed(shares.intervals)}
    return record | {"intervals": record["accuracy_intervals"]}


def challenge_record(insight: Insight, challenge: Challenge) -> Record:
    return {
        "name": challenge.name,
        "difference": challenge.difference,
        "interval": list(challenge.interval),
        "verdict": ("worse", "cannot tell", "better")[challenge.sign + 1],
        "mends": challenge.mends,
        "breaks": challenge.breaks,
        "more_rows": challenge.more_rows,
        "worse_where": [where_text(harm.where, insight.coded.schema) for harm in challenge.harms],
    }


def _asked_figures(insight: Insight, segment: Segment) -> Record:
    record = group_record(figures_on(insight.history, "", segment.rows, insight.baseline))
    del record["intervals"]  # a segment's are those of its local accuracy
    return record


def _listed(values: Floats | None) -> Any:
    """JSON has no NaN."""
    return None if values is None else np.where(np.isnan(values), np.array(None), values).tolist()


def _figures(standing: LocalAccuracy) -> Record:
    return {"local_accuracy": _listed(standing.shown), "intervals": standing.intervals.tolist()}
