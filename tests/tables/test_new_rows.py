import numpy as np
import openpyxl
import pandas as pd
import pytest

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT
from dstui.tables.coding import code
from dstui.tables.new_rows import conform, typed_row
from dstui.tables.read import read_table
from dstui.tables.schema import Schema
from tests.made import read_new_rows

SCHEMA = Schema(("height", "plot", "tree"), (None, ("03", "12"), ("ash", "oak")))


def test_one_row_keeps_the_models_kinds_and_order(write):
    table = read_new_rows(write("Tree,ticket,plot,height\nOak,T1,03,7\n"), SCHEMA)
    assert list(table.X.iloc[0].items()) == [("height", 7.0), ("plot", "03"), ("tree", "oak")]
    assert table.cells.iloc[0].tolist() == ["Oak", "T1", "03", "7"]
    assert (table.y, table.warnings) == (None, [])


def test_gaps_and_unseen_values_lose_no_row(write):
    table = read_new_rows(write("height,plot,tree\n1,,elm\n,,oak\n3,,elm\n4,,\n"), SCHEMA)
    assert table.X.isna().sum().tolist() == [1, 4, 1]
    assert table.X.dtypes.tolist() == [float, TEXT, TEXT]
    [warning] = table.warnings
    assert all(part in warning for part in ("'tree'", "'elm'", "2 rows"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("height,age\n1,2\n", "2 columns .* 'plot' and 'tree'"),
        ("7,03,oak\n8,12,ash\n", "no header"),
        ("height,plot,tree\ntall,03,oak\n", "'tall' on line 2"),
    ],
)
def test_rows_that_do_not_fit(write, text, message):
    with pytest.raises(DstuiError, match=message):
        read_new_rows(write(text), SCHEMA)


@pytest.mark.parametrize("columns", [slice(0, 3), slice(2, 3)], ids=["mixed", "nominal"])
@pytest.mark.parametrize("with_class", [False, True])
def test_headerless_rows_for_a_headerless_model(write, rows, columns, with_class):
    known = [[row[3], *row[columns]] for row in rows[1:]]
    trained = read_table(write(known), target="column_1")
    new = write([known[0] if with_class else known[0][1:]], "new.csv")
    assert read_new_rows(new, code(trained.X).schema).X.equals(trained.X.head(1))


def test_a_typed_row():
    table = typed_row({"height": "1,5", "plot": "03"}, SCHEMA)
    assert table.X.fillna("gap").iloc[0].tolist() == [1.5, "03", "gap"]
    assert "'elm'" in typed_row({"tree": "elm"}, SCHEMA).warnings[0]
    with pytest.raises(DstuiError, match=r"'height' is numeric.*'tall'"):
        typed_row({"height": "tall"}, SCHEMA)


def test_every_line_below_the_header_is_a_row(write):
    lines = [
        "Export",
        "height,plot,tree",
        "m,,",
        ",,",
        "",
        "1,03,oak",
        "Total,,",
        "# end",
        ",,",
        "",
    ]
    table = read_new_rows(write("\n".join(lines)), SCHEMA.columns([1, 2]))
    assert table.lines.tolist() == [3, 4, 6, 7, 8, 9]
    assert any("2 rows (line 4 and 9)" in warning for warning in table.warnings)
    assert any("totals (line 7)" in warning for warning in table.warnings)


def test_with_one_column_a_blank_line_is_a_row(write):
    table = read_new_rows(write("tree\nred oak; old\n\nash\n\n"), SCHEMA.columns([2]))
    assert table.cells["tree"].tolist() == ["red oak; old", "", "ash"]


@pytest.fixture
def scored(write):
    """What a model that learned from some cells makes of others."""

    def read(learned, new, learned_with=",", **options):
        rows = [["x", "label"], *zip(learned * 6, "ab" * 3 * len(learned), strict=True)]
        schema = read_table(write(rows, delimiter=learned_with), **options).schema
        if isinstance(new, pd.DataFrame):
            return conform(new, schema)
        if isinstance(new, list):
            new = write([["x", "other"], *([cell, "a"] for cell in new)], "new.csv")
        return read_new_rows(new, schema)

    return read


@pytest.mark.parametrize(
    ("learned", "new", "options", "values"),
    [
        (["TRUE", "FALSE"], ["1", "false", " True "], {}, ["TRUE", "FALSE", "TRUE"]),
        (["TRUE", "FALSE"], pd.DataFrame({"x": [False, True]}), {}, ["FALSE", "TRUE"]),
        (["Yes", "No"], pd.DataFrame({"x": [False, True]}), {}, ["No", "Yes"]),
        (["Yes", "No", "Maybe"], ["1", "FALSE"], {}, ["Yes", "No"]),
        (["TRUE", "FALSE"], ["yes", "No"], {}, ["TRUE", "FALSE"]),
        (["0", "1"], ["true", "FALSE"], {}, [1, 0]),
        (["0", "1"], pd.DataFrame({"x": [True, False]}), {}, [1, 0]),
        (["01", "1.50"], ["1", "1,5"], {"nominal": "x"}, ["01", "1.50"]),
        (["01", "02"], pd.DataFrame({"x": [2.0]}), {"nominal": "x"}, ["02"]),
        (["M", "F"], ["m", "f "], {}, ["M", "F"]),
        (["1.250,5", "2.000"], ["1.234"], {"learned_with": ";"}, [1234]),
        (["1,25", "2,5"], ["1,234"], {"learned_with": ";"}, [1.234]),
        (["1,250.5", "2"], ["1,234"], {}, [1234]),
        (["1,250.5", "2"], ["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1 kg", "2 kg"], ["3KG"], {}, [3]),
        (["1", "2"], ["$3"], {}, [3]),
        (["1", "2", "-9"], ["-9.0", "4"], {"missing": -9}, [np.nan, 4]),
        (["1", "2", "-9"], pd.DataFrame({"x": [-9, 4]}), {"missing": -9}, [np.nan, 4]),
    ],
)
def test_the_same_fact_means_the_same(scored, learned, new, options, values):
    table = scored(learned, new, **options)
    np.testing.assert_array_equal(table.X["x"].tolist(), values)
    assert table.warnings == []


@pytest.mark.parametrize(
    ("learned", "new"),
    [(["1 kg", "2 kg"], ["1 kg", "500 g"]), (["$1", "$2"], ["€3"]), (["0.1", "0.2"], ["15%"])],
)
def test_another_unit_is_an_error(scored, learned, new):
    with pytest.raises(DstuiError, match=f"has the unit .*'{new[-1]}' on line {len(new) + 1}"):
        scored(learned, new)


@pytest.mark.parametrize(("learned", "new"), [(["NO", "SE"], "0"), (["1", "2"], "yes")])
def test_yes_and_no_are_truths_only_as_a_pair(scored, learned, new):
    assert "has not seen" in scored(learned, [new], nominal="x").warnings[0]


def test_a_lost_unit_and_values_that_pandas_lost_are_named(scored):
    assert "taken as kg" in scored(["1 kg", "2 kg"], ["3"]).warnings[0]
    assert "all below 1" in scored(["10%", "20%"], pd.DataFrame({"x": [0.15]})).warnings[0]
    assert "keep_default_na" in scored(["NA", "EU"], pd.DataFrame({"x": [None]})).warnings[0]


def test_a_percent_cell_is_a_percent(scored, write, tmp_path):
    sheet = openpyxl.Workbook().active
    for row in [["x", "label"], *[[0.07, "a"], [0.125, "b"]] * 3]:
        sheet.append(row)
        sheet.cell(sheet.max_row, 1).number_format = "0.0%"
    sheet.parent.save(path := tmp_path / "a.xlsx")
    assert scored(["10%", "20%"], path).X["x"].tolist() == [7, 12.5] * 3
    assert scored(["0.1", "0.2"], path).X["x"].tolist() == [0.07, 0.125] * 3
    new = read_new_rows(write("x\n7%\n0.5\n"), read_table(path).schema)
    assert new.X["x"].tolist() == [0.07, 0.5]
    first_format = Schema.from_dict({"names": ["x"], "categories": [None]})
    assert read_new_rows(path, first_format).X["x"][0] == 0.07
