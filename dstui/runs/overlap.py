"""Noticing that the rows to score are rows that the models were fitted on."""

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.tables.coding import Coded

_DOUBT = 0.05


def row_hashes(coded: Coded) -> Integers:
    cells = pd.DataFrame(coded.values).assign(**{str(i): text for i, text in coded.texts.items()})
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()


def overlap_warnings(known: Integers, new: Integers) -> list[str]:
    """Both are row hashes. Scoring the training rows says little about new ones.

    Where rows repeat, a new row often equals an old one by chance: about as often as an old row
    has a twin. So the warning needs more matches than that would give.
    """
    values, counts = np.unique(known, return_counts=True)
    by_chance = counts[counts > 1].sum() / len(known)
    seen, rows = int(np.isin(new, values).sum()), len(new)
    share = seen / rows
    if share <= max(0.5, (1 + by_chance) / 2) or by_chance**seen > _DOUBT:
        return []
    return [
        f"The models were fitted on {seen:,} of these {rows:,} rows, or on identical ones, "
        "so their confidence there is optimistic."
    ]
