"""Every model, and then every rule, against the model in use."""

import numpy as np

from dstui.compare.quick import WIDENING
from dstui.compare.trials import Trials
from dstui.insight.baseline import Challenge, challenges, model_challenges
from dstui.insight.insight import Insight
from dstui.settings import RULES


def against_baseline(insight: Insight, trials: Trials | None) -> tuple[Challenge, ...]:
    """A rule is scored by the quick `trials`, on rows that it did not learn from."""
    history = insight.history
    if insight.baseline is None or len(history.names) == 1:
        return ()
    found = model_challenges(insight)
    if trials:
        splits = [split.under(history.stakes.costs) for split in trials.splits]
        rows, of_entry = np.unique(np.concatenate([s.rows for s in splits]), return_inverse=True)
        said = (np.concatenate([s.answers(rule).classes for s in splits]) for rule in RULES)
        right = [np.bincount(of_entry, classes == trials.truth) for classes in said]
        shares = np.column_stack(right) / np.bincount(of_entry)[:, None]
        in_history = np.searchsorted(history.table_rows, rows)
        found += challenges(insight, RULES, in_history, shares, widening=WIDENING)
    return tuple(found)
