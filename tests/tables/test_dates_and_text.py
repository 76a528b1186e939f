import json

import numpy as np
import pandas as pd
import pytest

from dstui.errors import DstuiError
from dstui.learners.date_parts import PART_LABELS, calendar_parts, date_text
from dstui.learners.features import Topics
from dstui.tables.coding import code
from dstui.tables.moments import read_moments
from dstui.tables.new_rows import conform
from dstui.tables.read import read_table, table_of_frame
from dstui.tables.schema import Schema
from tests.made import read_new_rows

DAYS = [19_753, 19_757]  # 31 January and 4 February 2024


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024/2/4"],
        ["31/01/2024", "4/2/2024"],
        ["1/31/2024", "02/04/2024"],
        ["31 Jan. 2024", "4th February 2024"],
        ["Wed, Jan 31, 2024", "Sunday, February 4, 2024 at 12:00 a.m."],
        ["2024年1月31日", "2024年2月4日"],
        ["31012024", "4022024"],
        ["31-JAN-24", "04-FEB-24"],
        ["Tue Jan 30 2024 16:00:00 GMT-0800 (Pacific)", "Sun Feb 04 2024 01:00:00 GMT+1"],
        ["Wed Jan 31 00:00:00 UTC 2024", "Sun Feb  4 00:00:00 UTC 2024"],
        ["2024-01-31T02:00:00+02:00", "2024-02-04 00:00 UTC"],
        ["20240131", "20240204"],
        ["45322", "45326"],
        ["1706659200", "1707004800"],
        ["1706659200000000", "1707004800000000"],
        ["1706659200000000000", "1707004800000000000"],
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
        (["01/02/2024", "01/03/2024"], "'01/02/2024' on line 2 could be .*%d/%m/%Y.* or .*%m/%d"),
        (["13/02/2024", "02/13/2024"], "two formats.*'02/13/2024' on line 22"),
        (["31 Jan 2024", "February 4, 2024"], "two formats"),
        (["23-11-01", "23-11-25"], "could be .*%d-%m-%y.* or .*%y-%m-%d"),
        (["13/01/24", "31/02/24"], "could be"),
        (["Nov 04", "Dec 25"], "or a day with no year"),
        (["Nov 4", "Dec 5"], "no year"),
        (["01-JAN-45", "01-JAN-75"], "1900s or the 2000s"),
        (["1 Januar 2024", "1 Dezember 2024"], "not in English"),
        (["2024-01-31 10:00:00 EST", "2024-02-04 10:00:00 EST"], "time zone 'EST'"),
        (["2024-01-31 10:00+10:00", "2024-02-04 10:00"], "but none in"),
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


@pytest.mark.parametrize(
    ("cells", "date_format", "dates"),
    [
        (["23-11-01", "23-11-25"], "%y-%m-%d", ["2023-11-01", "2023-11-25"]),
        (["010224", "20224"], "%d%m%y", ["2024-02-01", "2024-02-02"]),
        (["Mar-24", "Apr-24"], "%b-%y", ["2024-03-01", "2024-04-01"]),
        (["01-JAN-69", "02-JAN-05"], None, ["1969-01-01", "2005-01-02"]),
        (["11.2023", "02.2024"], None, ["2023-11-01", "2024-02-01"]),
        (["202311", "202402"], None, ["2023-11-01", "2024-02-01"]),
        (["2024-W01", "2024-W05"], None, ["2024-01-01", "2024-01-29"]),
        (["9:30 AM", "10:15:02 PM"], None, ["1970-01-01 09:30", "1970-01-01 22:15:02"]),
    ],
)
def test_one_format_for_the_time_and_the_input(with_column, cells, date_format, dates):
    table = with_column(cells, "month", date="month", date_format=date_format)
    assert table.X["month"].unique().tolist() == list(map(pd.Timestamp, dates))
    np.testing.assert_array_equal(read_moments(table, "month").values, table.coded.values[:, 0])


def test_counted_times_have_one_unit(with_column):
    table = with_column(["44582400000", "-152582400000", "978307200000"], date="extra")
    assert table.X["extra"].dt.year.unique().tolist() == [1971, 1965, 2001]
    table = with_column(["1706659201", "253402300799"], date="extra")
    assert table.X["extra"].dt.year.unique().tolist() == [2024, 9999]
    with pytest.raises(DstuiError, match="two formats"):
        with_column(["1706659201", "1707004801000", "1707004802000"], date="extra")


@pytest.mark.parametrize(
    ("date_format", "message"),
    [("%m/%d/%Y", "not written as"), ("%Y.%m", "use --date-format %d/%m/%Y"), ("DD", "cannot be")],
)
def test_a_format_that_does_not_fit(with_column, date_format, message):
    with pytest.raises(DstuiError, match=message):
        with_column(["01/02/2024", "13/02/2024"], date="extra", date_format=date_format)


def test_a_format_is_for_the_columns_that_it_fits(write):
    text = "a,b,y\n01/02/24,3 May 2024,p\n01/03/24,4 May 2024,q\n"
    table = read_table(write(text), date="a,b", date_format="%d/%m/%y")
    assert table.X.iloc[0].tolist() == [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-05-03")]


def test_dates_that_show_no_order_teach_none(with_column, write):
    schema = with_column(["01/01/2023", "01/01/2024"], date="extra").schema.columns([0])
    with pytest.raises(DstuiError, match="could be"):
        read_new_rows(write("extra\n04/02/2024\n"), schema)


def test_a_zone_on_one_side_only_is_refused(with_column, write):
    times = ["2024-01-31 09:00", "2024-02-04 09:00"]
    zoned = with_column([f"{time}+10:00" for time in times], date="extra")
    bare = with_column(times, date="extra")
    for table, cell, message in (zoned, "", "no time zone"), (bare, "Z", "has a time zone"):
        with pytest.raises(DstuiError, match=message):
            read_new_rows(write(f"extra\n{times[0]}{cell}\n"), table.schema.columns([0]))
    with pytest.raises(DstuiError, match="no time zone"):
        conform(bare.X, zoned.schema)
    for own in zoned.X.head(3), zoned.coded.frame().head(3):
        assert conform(own, zoned.schema).X.equals(zoned.X.head(3))


def test_a_run_of_the_last_release_reads_dates_as_it_did(write):
    saved = {"names": ["x"], "categories": [None], "kinds": ["date"]}
    schema = Schema.from_dict(saved | {"styles": [{"day_first": True}]})
    rows = read_new_rows(write("x\n04/02/24 10:00+01:00\n04/02/50 10:00+01:00\n"), schema)
    assert rows.X["x"].astype(str).tolist() == ["2024-02-04 09:00:00", "2050-02-04 09:00:00"]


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


def test_scripts_without_spaces_are_text(write):
    words = ["สินค้า", "ราคา", "ได้รับ", "วันนี้", "ชอบมาก"]
    notes = ["".join(words[i // 5**k % 5] for k in range(4)) for i in range(40)]
    table = read_table(write([["note", "label"], *zip(notes, "ab" * 20, strict=True)]))
    assert table.schema.kinds == ("text",)


def test_words_of_two_characters_are_learned():
    topics = Topics.learned(np.array(["店家退货价格", "满意包装 ok"], dtype=object))
    assert {"退货", "满意", " ok"} <= set(topics.grams)
    returned, pleased, new = topics.apply(np.array(["退货", "满意", "今天退货了"], dtype=object))
    assert new @ returned > 0.1 > abs(new @ pleased)
