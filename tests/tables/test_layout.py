import gzip

import pytest

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT
from dstui.tables.read import read_table


def test_a_clean_file(clean, rows):
    assert (clean.name, clean.warnings, clean.set_aside) == ("clean", [], [])
    assert clean.X.dtypes.to_dict() == {
        "height": "float64",
        "age": "float64",
        "tree": TEXT,
    }
    assert clean.X["height"].tolist() == [float(row[0]) for row in rows[1:]]
    assert (clean.y.name, clean.y.tolist()) == ("label", [row[3] for row in rows[1:]])
    assert clean.cells.to_numpy().tolist() == rows[1:]
    assert clean.lines.tolist() == list(range(2, 42))


@pytest.mark.parametrize(
    "dialect",
    [{"delimiter": d} for d in ";\t| "] + [{"lineterminator": "\r"}, {"quoting": 1}],
    ids=str,
)
def test_dialects(write, rows, same_as_clean, dialect):
    same_as_clean(write(rows, **dialect))


def test_decimal_commas_do_not_pass_for_separators(write, rows, same_as_clean):
    rows = [[cell.replace(".", ",") for cell in row] for row in rows]
    same_as_clean(write(rows, delimiter=";"))
    assert read_table(write(rows[1:], delimiter=";")).X.shape == (40, 3)


def test_encodings_and_gzip(write, rows, same_as_clean):
    text = write(rows).read_text()
    same_as_clean(write(text.encode("utf-8-sig")), encoding="utf-8")
    same_as_clean(write(text.encode("utf-16")), encoding="utf-16")
    assert same_as_clean(write(gzip.compress(text.encode()), "trees.csv.gz")).name == "trees"


def test_blank_rows_and_trailing_separators(write, rows, same_as_clean):
    rows = [[*row, ""] for row in rows]
    table = same_as_clean(write([*rows[:2], [], ["  "], [""] * 5, *rows[2:], [""] * 5]))
    assert table.lines[:2].tolist() == [2, 6]


@pytest.mark.parametrize(
    ("at", "extra", "note"),
    [
        (0, [["Survey"], ["# by hand", " in May"], []], "lines 1 and 2 above the header"),
        (0, [["Survey", "", "", ""], ["Trees:", "40", "", ""]], "lines 1 and 2 above"),
        (0, [["Survey", "North", "May", "Draft"], []], "line 1 above"),
        (0, [["Size", "", "About", ""]], "line 1 above"),
        (1, [["m", "years", "", ""]], "line 2: units"),
        (1, [["Height of tree", "Age", "Kind", "Decision"]], "line 2: units or a second header"),
        (20, [["height", "age", "tree", "label"]], "line 21: the header again"),
        (20, [["# second day"]], "line 21: notes"),
        (20, [["Subtotal north", "99", "", ""]], "no label in 'label', first on line 21"),
        (41, [[], ["", "", "", "Source: survey"]], "line 43: notes"),
    ],
)
def test_rows_that_are_no_data(write, rows, same_as_clean, at, extra, note):
    same_as_clean(write(rows[:at] + extra + rows[at:]), note)


def test_totals_are_known_by_their_sums(write, rows, same_as_clean):
    sums = [f"{sum(float(row[i]) for row in rows[1:]):.2f}" for i in (0, 1)]
    same_as_clean(write([*rows, [*sums, "all", "both"]]), "line 42: totals")


def test_a_total_under_a_few_rows_is_kept_and_named(write, rows):
    few = [[tree, age, "01"[i % 2]] for i, (_, age, tree, _) in enumerate(rows[1:7])]
    table = read_table(write([["tree", "age", "label"], *few, ["Total", "3000", "3"]]))
    assert any("--skip 8" in warning for warning in table.warnings)


def test_a_first_row_of_gaps_and_new_values_is_data(write, rows):
    rows[1] = ["", "NA", "yew", "burn"]
    assert read_table(write(rows)).y[0] == "burn"


def test_total_may_be_an_ordinary_value(write, rows):
    rows = [[row[0], row[1], row[3].replace("fell", "total")] for row in rows]
    rows[2][0] = ""
    assert read_table(write(rows)).y.value_counts().to_dict() == {"keep": 20, "total": 20}


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ([["size", "", "", "label"], ["height", "age", "tree", ""]], "height,age,tree,label"),
        (
            [["old", "new", "", ""], ["size", "size", "tree", "label"]],
            "old size,new size,tree,label",
        ),
    ],
)
def test_two_header_rows_are_joined(read_grid, write, rows, header, names):
    grid = read_grid(write(header + rows[1:]))
    assert (",".join(grid.cells), len(grid.cells)) == (names, 40)
    assert "two rows" in grid.warnings[0]


def test_repeated_and_empty_names(write, rows):
    table = read_table(write([["a", "a", "a.1", ""], *rows[1:]]))
    assert list(table.cells) == ["a", "a.2", "a.1", "column_4"]
    assert "'a'" in table.warnings[0]


@pytest.mark.parametrize("columns", [slice(None), slice(2, None)], ids=["mixed", "nominal"])
def test_header_or_none(read_grid, write, rows, columns):
    rows = [row[columns] for row in rows]
    named, bare = read_grid(write(rows)), read_grid(write(rows[1:]))
    assert (list(named.cells), named.warnings) == (rows[0], [])
    assert bare.cells.to_numpy().tolist() == rows[1:]
    assert bare.cells.columns[0] == "column_1"
    assert "--header" in bare.warnings[0]


def test_the_header_can_be_forced(read_grid, write, rows):
    assert len(read_grid(write(rows), header=False).cells) == 41
    assert list(read_grid(write(rows[1:]), header=True).cells) == rows[1]


def test_names_may_be_numbers(read_grid, write, rows):
    grid = read_grid(write([["2019", "2020", "tree", "label"], *rows[1:]]))
    assert list(grid.cells)[:2] == ["2019", "2020"]
    assert "--no-header" in grid.warnings[0]


def test_row_names_without_a_header_cell(write, rows, same_as_clean):
    named = [[f"tree {i}", *row] for i, row in enumerate(rows[1:])]
    same_as_clean(write([rows[0], *named]), "row names")


def test_ragged_rows(write, rows):
    rows[5].pop()
    table = read_table(write(rows))
    assert len(table.X) == 39
    assert "line 6" in table.warnings[0]
    rows[7].insert(1, "5")
    with pytest.raises(DstuiError, match=r"Line 8 .* 5 cells.* 4 columns"):
        read_table(write(rows))


def test_stray_quotes(write, rows):
    text = write(rows).read_text().replace("oak", '"oak', 1)
    table = read_table(write(text))
    assert (len(table.X), '"oak' in set(table.X["tree"])) == (40, True)
    assert "part of the text" in table.warnings[0]
    closed = text[:300] + text[300:].replace("pine", 'pine"', 1)
    assert len(read_table(write(closed)).X) == 40
