import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dstui import DstuiError
from dstui.insight.candidates import Candidates
from dstui.insight.conditions import rows_where, where_text
from dstui.insight.parsing import completions, parse_where
from dstui.tables.coding import code

FRAME = pd.DataFrame(
    {
        "age": [20, 36.5, 50, np.nan, 5000, 61],
        "Payment Method": ["Bank (auto)", "Cheque", "Cheque", "Cash and carry", None, "<=50K"],
        "profit and loss": [1, 2, 3, 4, 5, 6],
        "arrived": pd.date_range("2024-01-01", periods=6, freq="8D"),
    }
)
TABLE = code(FRAME)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age > 36.5", [2, 4, 5]),
        ("AGE>=36.5 AND age<61", [1, 2]),
        ("20 < age ≤ 50", [1, 2]),
        ("50 >= age", [0, 1, 2]),
        ("age between 50 and 61 & profit and loss > 3", [5]),
        ("age == 5,000", [4]),
        ("age != 20", [1, 2, 4, 5]),
        ("age is missing", [3]),
        ("payment_method is not missing and age < 30", [0]),
        ("Payment Method = bank (auto)", [0]),
        ("Payment Method = Cash and carry and profit and loss = 4", [3]),
        ("`Payment Method` is not 'Cheque'", [0, 3, 5]),
        ("Payment Method = <=50K", [5]),
        ('Payment Method in (Bank (auto), "<=50K")', [0, 5]),
        ("Payment Method not in [Cheque, Cash and carry]", [0, 5]),
        ("arrived >= 2024-02-01", [4, 5]),
        ("weekday of arrived = tuesday", [1]),
        ("month of arrived > January", [4, 5]),
    ],
)
def test_conditions_as_users_type_them(text, rows):
    where = parse_where(text, TABLE.schema)
    assert np.flatnonzero(rows_where(where, TABLE)).tolist() == rows
    assert parse_where(where_text(where, TABLE.schema), TABLE.schema) == where


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agee > 3", "no column 'agee'. Did you mean 'age'"),
        ("Payment = Cheque", "Did you mean 'Payment Method'"),
        ("1 < agee < 3", "no column 'agee'"),
        ("Payment Method = Check", "no value 'Check'. Did you mean 'Cheque'"),
        ("Payment Method > Cheque", "no order"),
        ("age > old", "needs a number, not 'old'"),
        ("age > 36,5", "needs a number"),
        ("age > nan", "needs a number"),
        ("arrived > soon", "date"),
        ("age >", "no value after >"),
        ("age", "has no test"),
        ("", "has no test"),
        ("age > 3 and", "needs a number"),
        ("age > 60 or age < 3", "joined only with and"),
        ("1 < age > 5", "point one way"),
        ("result = yes", "'result' is the class"),
        ("__import__('os').getcwd() > 1", "no column"),
    ],
)
def test_a_bad_condition_names_its_fault(text, message):
    with pytest.raises(DstuiError, match=f"Cannot read the condition.*{message}"):
        parse_where(text, TABLE.schema, {"result": "the class"})


PIECES = [*" \"'`,()<>=!&|aé1", " and ", " or ", " in ", " is ", " of ", "missing", "not"]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


@settings(max_examples=60)
@given(words, st.lists(words, min_size=4, max_size=4, unique=True))
def test_any_names_and_values_are_written_so_that_they_read_back(name, values):
    table = code(pd.DataFrame({name: values, "z": [0.1, 0.1, 1e-7, 3e22]}))
    conditions = Candidates(table).conditions
    for where in zip(conditions, reversed(conditions), strict=True):
        assert parse_where(where_text(where, table.schema), table.schema) == where


@given(st.lists(st.sampled_from([*PIECES, "age", "arrived", "between"]), max_size=8).map("".join))
def test_no_text_raises_anything_but_a_message(text):
    assert completions(text, TABLE.schema)[0] <= len(text)
    try:
        assert len(rows_where(parse_where(text, TABLE.schema), TABLE)) == len(TABLE)
    except DstuiError as error:
        assert "Cannot read the condition" in str(error)  # noqa: PT017 - most texts are bad


@pytest.mark.parametrize(
    ("text", "completed"),
    [
        ("pay", ["Payment Method "]),
        ("age > 3 and week", ["age > 3 and weekday of arrived "]),
        ("Payment Method = ch", ["Payment Method = Cheque"]),
        ("Payment Method in (Cheque, b", ["Payment Method in (Cheque, Bank (auto)"]),
        ("age ", ["age > ", "age <= ", "age = ", "age is missing"]),
        ("age > ", []),
    ],
)
def test_completion(text, completed):
    at, offered = completions(text, TABLE.schema)
    assert [text[:at] + word for word in offered] == completed


def test_sums_over_bins_equal_sums_over_the_rows_that_meet_each_condition():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a": np.where(rng.random(300) < 0.1, np.nan, rng.normal(size=300)),
            "mostly zero": np.where(rng.random(300) < 0.9, 0, rng.integers(9_999, size=300)),
            "few": rng.integers(3, size=300),
            "many": rng.choice([f"v{i}" for i in range(40)] + [None], 300),
            "day": pd.date_range("2024-01-01", periods=300),
        }
    )
    table, values, rows = code(frame), rng.normal(size=(1, 300)), np.arange(300)
    candidates = Candidates(table)
    masks = np.array([rows_where([condition], table) for condition in candidates.conditions])
    assert (masks == [candidates.holds(i, rows) for i in range(len(candidates))]).all()
    sums = candidates.sums(values, candidates.indicators(rows))
    assert sums[0] == pytest.approx(masks @ values[0], abs=1e-3)
