import numpy as np
import pytest

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT
from dstui.tables.read import read_table
from tests.made import read_new_rows

SCATTERED = [str(i * i + 7) for i in range(40)]


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        (["1,5", "2,250"], [1.5, 2.25], None),
        (["1,234.5", "2,000"], [1234.5, 2000], None),
        (["1.234,5", "2.000"], [1234.5, 2000], None),
        (["1 234", "1'000'000", "1,23,456.5"], [1234, 1e6, 123456.5], None),
        (["$5", "-$1,200.50", "7"], [5, -1200.5, 7], None),
        (["3,5 €", "4 €"], [3.5, 4], None),
        (["(3.5)", "4-", "−5", "６", "+1e3", " .5 "], [-3.5, -4, -5, 6, 1000, 0.5], None),
        (["1", "NA", "n/a", "?", "", "2"], [1, np.nan, 2], None),
        (["12%", "7.5 %"], [12, 7.5], "unit, '%'"),
        (["12 kg", "7kg"], [12, 7], "unit, 'kg'"),
        (["1,234", "56"], [1234, 56], "with a thousands mark"),
        (["1", "-inf", "1e999", "2"], [1, np.nan, 2], "20 cells with an infinite"),
        (["1", "#DIV/0!", "2"], [1, np.nan, 2], "'#DIV/0!' on line 16"),
        (["007", "12"], [7, 12], "--nominal extra"),
    ],
)
def test_numbers(with_column, cells, numbers, note):
    table = with_column(cells)
    np.testing.assert_array_equal(table.X["extra"].unique(), numbers)
    assert [note in warning for warning in table.warnings] == ([True] if note else [])


def test_three_decimals_are_in_doubt_only_beside_semicolons(write):
    rows = [["size", "label"], *([f"1.{i}25", "ab"[i % 2]] for i in range(10))]
    assert read_table(write(rows)).warnings == []
    assert "with a decimal mark" in read_table(write(rows, delimiter=";")).warnings[0]


@pytest.mark.parametrize(
    "cells",
    [["2", "3", "5more"], ["NA", "EU", "None"], ["1 kg", "500 g"], ["10-19", "20-29"], ["+", "-"]],
)
def test_nominal_values_stay_as_typed(with_column, cells):
    table = with_column(cells)
    assert (table.X["extra"].unique().tolist(), table.warnings) == (cells, [])


@pytest.mark.parametrize("slip", ["about 5", "12k"])
def test_a_slip_among_numbers_is_named(with_column, slip):
    table = with_column([*SCATTERED[:39], slip])
    assert table.X["extra"].isna().tolist() == [False] * 39 + [True]
    assert f"'{slip}' on line 41" in table.warnings[0]


def test_a_name_with_braces_is_no_template(with_column):
    assert "--nominal 'size {cm}'" in with_column([*SCATTERED[:39], "big"], "size {cm}").warnings[0]


def test_much_text_among_numbers(with_column):
    cells = SCATTERED[:25] + ["trace"] * 15
    assert "--numeric extra" in with_column(cells).warnings[0]
    assert with_column(cells, numeric="extra").X["extra"].count() == 25


def test_spellings_of_one_value(with_column):
    cells = ["north", " north ", "North", "south", "south", "south."]
    table = with_column(cells)
    assert set(table.X["extra"]) == {"north", "south"}
    assert "--nominal extra" in table.warnings[0]
    assert with_column(cells, nominal="extra").X["extra"].nunique() == 4


def test_short_codes_keep_their_case(with_column):
    table = with_column(["AA", "Aa", "aa"])
    assert table.X["extra"].nunique() == 3
    assert "stay apart" in table.warnings[0]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("extra", ["", "NA"], "empty"),
        ("extra", ["5", "", "5.0"], "constant"),
        ("extra", ["x"], "constant"),
        ("extra", [str(i) for i in range(40)], "counter"),
        ("extra", [f"T-{i}" for i in range(40)], "unique text"),
        ("extra", [str(1_000 + 20 * i + i % 7) for i in range(40)], "serial"),
        ("order_no", [str(100_000 + i * i * 37 % 9_973) for i in range(40)], "serial"),
        ("extra", [str(10**18 + 7 * i * i) for i in range(40)], "unique text"),
        ("month", ["202401", "202402"], "dates"),
        ("event_ts", ["1704074995991458", "1704104274883938"], "dates"),
        ("TreeId", SCATTERED, "identifier"),
        ("extra", ["2024-01-31", "2024-02-01T10:00:00+01:00"], "dates"),
        ("extra", ["31/01/2024", "1.2.24", "3 March 2024", "Mar 4, 2024", "05-Apr-24"], "dates"),
        ("extra", ["20240131", "20231201"], "dates"),
        ("extra", ["9:30", "10:15:02 PM"], "dates"),
        ("visit_date", ["45300", "45421"], "dates"),
        ("created_at", ["1700000000", "1700000900"], "dates"),
    ],
)
def test_columns_set_aside_can_be_brought_back(with_column, name, cells, reason):
    table = with_column(cells, name)
    [aside] = table.set_aside
    assert (aside.name, name in table.X, name in table.cells) == (name, False, True)
    assert reason in aside.reason
    assert name in with_column(cells, name, nominal=name).X


@pytest.mark.parametrize(
    "cells",
    [
        SCATTERED,
        [str(3 * (i // 2)) for i in range(40)],
        [str(5 * i) for i in range(40)],
        ["199900", "200500", "201000", "205000"],
        ["200101", "200102"],
        ["2022.5", "2023.1"],
        [str(7**i) for i in range(40)],
    ],
    ids=["sorted", "sorted with ties", "doses", "prices", "codes", "years", "huge"],
)
def test_measurements_stay(with_column, cells):
    assert with_column(cells).X["extra"].dtype == float


def test_long_codes_stay_apart(with_column):
    codes = [str(1234567890123456000 + i) for i in range(4)]
    assert with_column(codes).X["extra"].unique().tolist() == codes


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["0 days 08:17:00", "-1 days +23:00:00.5", "2 days"], [29_820, -3_599.5, 172_800]),
        (["1 day, 2:03:04", "0:00:30", "-1 day, 23:00:00"], [93_784, 30, -3_600]),
        (["25:30:00", "08:00:00", "125:00:00"], [91_800, 28_800, 450_000]),
        (
            ["P0DT8H17M0S", "PT90M", "PT100H", "P2D", "PT1.5S"],
            [29_820, 5_400, 360_000, 172_800, 1.5],
        ),
        (["1h 30m", "45m", "2m 5s", "1d 2h"], [5_400, 2_700, 125, 93_600]),
    ],
)
def test_durations_are_seconds(with_column, cells, seconds):
    assert with_column(cells).X["extra"].unique().tolist() == seconds


def test_a_decimal_mark_can_be_named(write):
    path = write([["size", "label"], *[["1.250", "a"], ["2.500", "b"]] * 3])
    table = read_table(path, decimal=",")
    assert (table.X["size"][0], table.schema.styles[0].decimal_mark) == (1_250, ",")
    assert read_table(write("size,label\n1.5,a\n2.5,b\n"), decimal=",").X["size"][0] == 1.5
    with pytest.raises(DstuiError, match=r"do not fit --decimal ',', so '2\.125' on line 3"):
        read_table(write("size,label\n1.5,a\n2.125,b\n"), decimal=",")


@pytest.mark.parametrize(
    ("null", "among_numbers", "gaps"), [("\\N", False, 1), ("NULL", True, 1), ("NULL", False, 0)]
)
def test_a_databases_gap_is_one_everywhere(write, rows, null, among_numbers, gaps):
    rows[1][2] = rows[2][3] = null
    rows[3][0] = null if among_numbers else "1"
    table = read_table(write(rows, delimiter="\t"))
    assert (table.X["tree"].isna().sum(), len(table.X)) == (gaps, 40 - gaps)
    new = read_new_rows(write(f"tree\n{null}\n"), table.schema.columns([2]))
    assert new.X["tree"].isna().sum() == gaps


def test_options_match_names_loosely(write, rows):
    table = read_table(write(rows), target=" TREE", drop="Height", nominal=["age"])
    assert (table.y.name, list(table.X), table.X["age"].dtype) == ("tree", ["age", "label"], TEXT)
    assert [(column.name, column.reason) for column in table.set_aside] == [("height", "dropped")]


def test_commas_separate_names_unless_a_column_has_that_very_name(write):
    path = write(
        'a,b,"a,b",c,y\n'
        + "".join(f"{i % 3},{i % 4},{i % 5},{i % 6},k{i % 2}\n" for i in range(30))
    )
    assert list(read_table(path, drop="b,c").X) == ["a", "a,b"]
    assert list(read_table(path, drop="a,b").X) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "hieght"}, "Did you mean 'height'"),
        ({"numeric": "tree"}, "no numbers"),
        ({"numeric": "age", "nominal": "age"}, "Choose one"),
        ({"target": "label", "drop": "label"}, "cannot be dropped"),
        ({"drop": ["height", "age", "tree"]}, "No column is left"),
        ({"drop": ["height", "age", "tree", "label"]}, "Every column"),
        ({"sheet": "one"}, "--sheet"),
        ({"encoding": "klingon"}, "--encoding"),
    ],
)
def test_options_that_cannot_be_met(write, rows, options, message):
    with pytest.raises(DstuiError, match=message):
        read_table(write(rows), **options)
