import numpy as np
import pandas as pd
import pytest

from dstui.reports.table_sheets import Shapes
from dstui.tables.read import table_of_frame


def test_the_bars_show_where_the_rows_lie_and_where_the_class_is():
    rng = np.random.default_rng(0)
    age, kind = rng.random(4_000), rng.choice(["rare", "usual"], 4_000, p=[0.2, 0.8])
    state = np.where(rng.random(4_000) < 0.6 * age, "ill", "well")
    shapes = Shapes(table_of_frame(pd.DataFrame({"age": age, "kind": kind, "state": state})))
    rising, flat = shapes.of("age"), shapes.of("kind")
    assert (shapes.label, shapes.of("state")) == ("ill", None)
    assert list(rising.rate) == sorted(rising.rate)
    assert rising.rates == pytest.approx((0.04, 0.56), abs=0.05)
    assert (flat.rows[0], len(flat.rows), len(set(flat.rate))) == ("█", 2, 1)
