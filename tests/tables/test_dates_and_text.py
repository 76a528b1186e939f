import json

import numpy as np
import pandas as pd
import pytest

from dstui.errors import DstuiError
from dstui.learners.date_parts import PART_LABELS, calendar_parts, date_text
from dstui.tables.coding import Schema, code
from dstui.tables.moments import read_moments
from dstui.tables.read import read_table, table_of_frame
from tests.made import read_new_rows

DAYS = [19_753, 19_757]  # 31 January and 4 February 2024


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024/2/4"],
        ["31/01/2024", "4/2/24"],
        ["1/31/2024", "02/04/2024"],
        ["31 Jan 2024", "February 4, 2024"],
        ["2024-01-31T02:00:00+02:00", "2024-02-04 12:00 AM"],
        ["20240131", "20240204"],
        ["45322", "45326"],
        ["1706659200", "1707004800"],
    ],
)
def test_dates_in_any_usual_spelling(with_column, cells):
    moments = read_moments(with_column(cells, "date"), "Date")
    assert (np.unique(moments.values).tolist(), moments.are_dates) == (DAYS, True)
    table = with_column(cells, "date", date="date")
    assert table.schema.kinds[0] == "date"
    assert np.unique(table.coded.values[:, 0]).tolist() == DAYS


def test_plain_numbers_are_moments_too(with_column):
    moments = read_moments(with_column(["2021", "2022.5"]), "extra")
    assert (np.unique(moments.values).tolist(), moments.are_dates) == ([2021, 2022.5], False)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-31", ""], "empty on lines 22, 23"),
        (["2024-01-31", "May"], "'May' on line 22. Write dates as"),
        (["01/02/2024", "01/03/2024"], "'01/02/2024' on line 2 could have the day or the month"),
        (["13/02/2024", "02/13/2024"], "month first in '02/13/2024' on line 22"),
        (["1", "2", "3", "soon"], "'soon' on line 32"),
    ],
)
def test_moments_that_cannot_be_read(with_column, cells, message):
    with pytest.raises(DstuiError, match=message):
        read_moments(with_column(cells), "extra")


def test_the_order_of_day_and_month_is_remembered(with_column, write):
    schema = with_column(["31/01/2024", "01/02/2024"], date="extra").schema
    saved = Schema.from_dict(json.loads(json.dumps(schema.to_dict())))
    assert saved == schema
    new = read_new_rows(write("extra,height,age,tree\n04/02/2024,1,2,oak\n"), saved)
    assert new.coded.values[0, 0] == DAYS[1]


def test_calendar_parts():
    parts = calendar_parts(np.array([DAYS[0] + 0.75, np.nan]))
    assert [part[0] for part in parts.values()] == [2024, 1, 31, 2, 18]
    assert all(np.isnan(part[1]) for part in parts.values())
    assert (PART_LABELS["weekday"][2], date_text(DAYS[0])) == ("Wednesday", "2024-01-31")


def test_text_is_off_unless_asked_for_or_alone(with_column, write):
    notes = [f"a note about tree {i}" for i in range(40)]
    assert "--text" in with_column(notes).set_aside[0].reason
    coded = with_column(notes, text="extra").coded.rows(np.array([12, 3])).columns([1, 0])
    assert (coded.texts[1].tolist(), coded.values[:, 1].tolist()) == (
        [notes[12], notes[3]],
        [20, 19],
    )
    alone = read_table(write([["kind", "note"], *zip("ab" * 20, notes, strict=True)]))
    assert alone.schema.kinds == code(alone.X).schema.kinds == ("text",)
    assert alone.coded.frame().equals(alone.X)


def test_a_dataframes_datetimes_are_dates():
    days = pd.Series(pd.to_datetime(DAYS * 6, unit="D"))
    frame = pd.DataFrame({0: days, 1: days.dt.date, 2: [0.1, 0.2, 1 / 3] * 4, 3: [True, False] * 6})
    table = table_of_frame(frame, 3)
    assert table.schema.kinds == ("date", "date", "numeric")
    np.testing.assert_array_equal(table.coded.values, code(frame.iloc[:, :3]).values)
    assert table.y.tolist() == ["True", "False"] * 6
