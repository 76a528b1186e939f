"""The gross changes that scoring warns of by itself."""

import numpy as np
import pandas as pd
import pytest

from dstui.predictor.ranges import TrainingRanges
from dstui.tables.coding import code


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "charge": rng.uniform(20, 120, rows),
            "spent": rng.lognormal(6, 1.5, rows),
            "gain": rng.lognormal(8, 1, rows) * (rng.random(rows) < 0.1),
            "change": rng.normal(0, 1, rows),
            "note": np.where(rng.random(rows) < 0.9, np.nan, 1.0),
            "plan": rng.choice(["a", "b"], rows),
        }
    )


KNOWN = code(customers(1000, 0))


def changes(frame):
    return TrainingRanges.of(KNOWN).changes(code(frame, KNOWN.schema))


@pytest.mark.parametrize("rows", [1, 2, 5, 8, 30, 300])
def test_ordinary_rows_raise_nothing(rows):
    usual, new = TrainingRanges.of(KNOWN), code(customers(100 * rows, 1), KNOWN.schema)
    batches = (new.rows(slice(start, start + rows)) for start in range(0, len(new), rows))
    assert [warning for batch in batches for warning in usual.warnings(batch)] == []


@pytest.mark.parametrize("column", ["charge", "spent", "gain", "change"])
@pytest.mark.parametrize(("factor", "word"), [(100, "larger"), (0.01, "smaller")])
def test_a_hundredfold_unit_is_named(column, factor, word):
    new = customers(300, 1)
    [(name, change)] = changes(new.assign(**{column: new[column] * factor})).items()
    assert name == column
    assert f"times {word}" in change


def test_one_row_may_have_gaps_but_not_a_wild_size():
    row = customers(1, 1)
    assert changes(row.assign(charge=np.nan, plan=None)) == {}
    assert list(changes(row.assign(charge=7000))) == ["charge"]


def test_an_emptied_column_is_named_unless_it_was_mostly_empty():
    emptied = customers(50, 1).assign(plan=None, charge=np.nan, note=np.nan)
    assert changes(emptied) == {"charge": "is empty", "plan": "is empty"}
