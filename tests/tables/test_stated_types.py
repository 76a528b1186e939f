"""The types that a format or a DataFrame states hold, for learning and for scoring alike."""

from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from dstui.errors import DstuiError
from dstui.tables.coding import code
from dstui.tables.new_rows import conform
from dstui.tables.read import read_table, table_of_frame
from dstui.tables.schema import Schema
from tests.made import read_new_rows

NUMBERS = pd.Series([0.1, 2.5, 7.25] * 4)
HOURS = pd.to_timedelta(NUMBERS, unit="h")
CODES = pd.Series([1234567890123456001, 1234567890123456002] * 6)


def labelled(column):
    return pd.DataFrame({"x": column, "size": NUMBERS, "label": ["a", "b"] * 6})


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (pd.cut(NUMBERS, 3), "nominal"),
        (NUMBERS.astype("float32").astype("category"), "nominal"),
        (
            pd.Series(pd.period_range("2024Q1", periods=3, freq="Q").repeat(4), dtype="category"),
            "nominal",
        ),
        (pd.Series([1, "a", [2]] * 4), "nominal"),
        (CODES, "nominal"),
        (CODES.astype("Int64").mask(NUMBERS > 7), "nominal"),
        (NUMBERS.astype("Sparse[float]"), "numeric"),
        (HOURS, "numeric"),
        (HOURS.astype(object), "numeric"),
    ],
)
def test_a_frame_scores_as_it_was_learned(column, kind):
    frame = labelled(column)
    table = table_of_frame(frame)
    assert table.schema.kinds[0] == code(frame).schema.kinds[0] == kind
    again = conform(frame[["x", "size"]], table.schema)
    assert (again.X.equals(table.X), again.warnings) == (True, [])


@pytest.mark.parametrize(
    ("column", "first"),
    [
        (pd.Categorical([10115, 80331] * 6), "10115"),
        (["10115", "80331"] * 6, "10115"),
        (["007", "12"] * 6, "007"),
        (["1.5", "20"] * 6, 1.5),
        (HOURS.astype("timedelta64[ns]"), 360),
        (HOURS.astype("timedelta64[s]"), 360),
    ],
)
def test_parquet(tmp_path, column, first):
    labelled(column).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").X["x"][0] == first


def test_durations_against_what_the_model_learned(tmp_path, write):
    labelled(HOURS.astype("timedelta64[ms]")).to_parquet(path := tmp_path / "a.parquet")
    timed = read_table(path).schema.columns([0])
    assert read_new_rows(write("x\n01:00:00\n"), timed).X["x"][0] == 3_600
    with pytest.raises(DstuiError, match="has durations"):
        read_new_rows(path, table_of_frame(labelled(NUMBERS)).schema)
    last_release = Schema.from_dict(
        {"names": ["x"], "categories": [None], "styles": [{"unit": ""}]}
    )
    assert read_new_rows(path, last_release).X["x"][0] == 360_000


def test_partition_keys_stay_as_typed(tmp_path):
    frame = labelled(["01", "007", "a b"] * 4).assign(year=[2023, 2024] * 6)
    frame.to_parquet(tmp_path / "folder", partition_cols=["x", "year"])
    X = read_table(tmp_path / "folder").X
    assert (set(X["x"]), set(X["year"])) == ({"01", "007", "a b"}, {2023, 2024})


def test_sparks_last_day(tmp_path):
    table = pa.table({"x": [datetime(9999, 12, 31), datetime(2024, 1, 1)], "label": ["a", "b"]})
    parquet.write_table(table, tmp_path / "a.pq", use_deprecated_int96_timestamps=True)
    assert read_table(tmp_path / "a.pq", date="x").X["x"].dt.year.tolist() == [9999, 2024]


def test_a_workbook(tmp_path):
    sheet = openpyxl.Workbook().active
    sheet.append(["side", "drying", "code", "size", "label"])
    for i in range(6):
        side = ["north_x000D_", "north", "south"][i % 3]
        sheet.append([side, timedelta(hours=i + 1), f"0{i % 3}", 1.125 + i, "ab"[i % 2]])
    sheet.parent.save(tmp_path / "a.xlsx")
    for decimal in None, ",":
        X = read_table(tmp_path / "a.xlsx", decimal=decimal).X
        assert X.iloc[0].tolist() == ["north", 3_600, "00", 1.125]


def test_true_numbers_have_a_point_whatever_the_model_learned(write):
    schema = read_table(write("x;label\n1.250,5;a\n2.000;b\n")).schema
    assert read_new_rows(write('{"x": 1.125}', "a.jsonl"), schema).X["x"][0] == 1.125


def test_arff_declares_its_dates(write):
    text = "@attribute d date \"yy-MM-dd'T'HH:mm\"\n@attribute class {a,b}\n@data\n"
    table = read_table(write(text + "24-01-02T10:00,a\n24-02-03T11:00,b\n", "a.arff"), date="d")
    assert table.X["d"][0] == pd.Timestamp("2024-01-02 10:00")


def test_mysqls_gap_among_backslash_escapes(write):
    rows = ['\\N,"12\\" pizza",a', "21,\\N,b", '22,"salad",a', '23,"9\\" pie",b']
    X = read_table(write("\n".join(["age,item,label", *rows, *rows, ""]))).X
    np.testing.assert_array_equal(X["age"][:2], [np.nan, 21])
    assert X["item"].fillna("gap")[:2].tolist() == ['12" pizza', "gap"]
