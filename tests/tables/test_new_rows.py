import pytest

from dstui.errors import DstuiError
from dstui.tables.coding import Schema, code
from dstui.tables.new_rows import read_new_rows, typed_row
from dstui.tables.read import read_table

SCHEMA = Schema(("height", "plot", "tree"), (None, ("03", "12"), ("ash", "oak")))


def test_one_row_keeps_the_models_kinds_and_order(write):
    table = read_new_rows(write("Tree,ticket,plot,height\nOak,T1,03,7\n"), SCHEMA)
    assert list(table.X.iloc[0].items()) == [("height", 7.0), ("plot", "03"), ("tree", "oak")]
    assert table.cells.iloc[0].tolist() == ["Oak", "T1", "03", "7"]
    assert (table.y, table.warnings) == (None, [])


def test_gaps_and_unseen_values_lose_no_row(write):
    table = read_new_rows(write("height,plot,tree\n1,,elm\n,,oak\n3,,elm\n4,,\n"), SCHEMA)
    assert table.X.isna().sum().tolist() == [1, 4, 1]
    assert table.X.dtypes.astype(str).tolist() == ["float64", "str", "str"]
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
