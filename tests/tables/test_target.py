import pytest

from dstui.errors import DstuiError
from dstui.examples import EXAMPLES
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import read_table
from dstui.tables.settings import ReadSettings


def labelled(rows, labels, name="label"):
    body = [[*row[:3], labels[i % len(labels)]] for i, row in enumerate(rows[1:])]
    return [[*rows[0][:3], name], *body]


@pytest.mark.parametrize(
    ("name", "guess"),
    [("Result", "Result"), ("class_label", "class_label"), ("y", "y"), ("site", "plan")],
)
def test_a_telling_name_beats_the_last_place(write, rows, name, guess):
    first = [name, *"ab" * 20]
    table = read_table(
        write([[a, *row] for a, row in zip(first, labelled(rows, "xxy", "plan"), strict=True)])
    )
    assert table.y.name == guess
    assert any("--target" in warning for warning in table.warnings) == (guess == "plan")


def test_an_unusable_last_column_is_passed_over_aloud(write, rows):
    table = read_table(write([row[1:] + row[:1] for row in labelled(rows, "ab", "plan")]))
    assert table.y.name == "plan"
    assert "'height', is continuous" in table.warnings[0]


def test_a_headerless_file_may_lead_with_its_class(write, rows):
    table = read_table(write([[row[3], row[0], row[1][0]] for row in rows[1:]]))
    assert table.y.name == "column_1"


def test_labels_stay_as_typed(write, rows):
    for labels in (["-1", "03", "3", "1.50"], ["None", "[/]", "=1+1"]):
        table = read_table(write(labelled(rows, labels)))
        assert (table.y.unique().tolist(), table.warnings) == (labels, [])


def test_rows_without_a_label_are_counted_and_left_out(write, rows):
    table = read_table(write(labelled(rows, ["0", "", "1", "?", "NA"])))
    assert table.y.tolist() == ["0", "1"] * 8
    assert table.lines[:3].tolist() == [2, 4, 7]
    assert table.X.index.equals(table.cells.index)
    assert "24 rows" in table.warnings[0]


def test_unlabelled_reading_keeps_every_column(write, rows):
    table = read_table(write(rows), target=None)
    assert (table.y, list(table.X)) == (None, rows[0])


@pytest.mark.parametrize(
    ("labels", "name", "cause"),
    [
        (["keep"], "label", "only one class, 'keep'"),
        ([""], "class", "is empty"),
        ([f"{i / 7:.2f}" for i in range(40)], "result", "is continuous"),
    ],
)
def test_an_unusable_class_column_leaves_the_grid_usable(
    read_grid, write, rows, labels, name, cause
):
    grid = read_grid(write(labelled(rows, labels, name)))
    with pytest.raises(DstuiError, match=rf"{cause}.*--target \('tree' would do\)"):
        type_table(grid, ReadSettings(""))
    assert type_table(grid, ReadSettings("", "tree")).y.nunique() == 3


def test_numbers_can_be_insisted_on_as_classes(write, rows):
    assert read_table(write(rows), target="age", nominal="age").y[0] == rows[1][1]


def test_rare_classes_are_named(write, rows):
    rows[1][3] = rows[2][3] = "burn"
    assert "'burn' (2 rows)" in read_table(write(rows)).warnings[0]


def test_duplicate_rows_are_kept_and_counted(write, rows):
    table = read_table(write(rows + rows[1:4]))
    assert len(table.X) == 43
    assert "3 duplicate rows" in table.warnings[0]


@pytest.mark.parametrize("leak", [lambda i: ["yes", "no"][i % 2], lambda i: i % 2 * 90 + i / 8])
def test_a_column_that_gives_the_class_away(with_column, leak):
    [warning] = with_column([leak(i) for i in range(40)]).warnings
    assert "--drop extra" in warning


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("glass", (214, 9), 6),
        ("iris", (150, 4), 3),
        ("breast-cancer", (699, 9), 2),
        ("liver", (345, 6), 2),
        ("voting", (435, 16), 2),
        ("penguins", (344, 7), 3),
    ],
)
def test_examples(name, shape, classes):
    table = read_table(name)
    assert (table.name, table.X.shape, table.y.nunique()) == (name, shape, classes)
    assert table.y.name == table.cells.columns[-1]
    assert len(EXAMPLES[name]) <= 30
