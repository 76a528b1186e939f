"""Files as other programs write them, and the options that overrule a guess."""

import csv
import io
import sys
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest

from dstui.errors import DstuiError
from dstui.tables.read import read_table


@pytest.fixture
def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).astype({"height": float, "age": int})


def sheet_of(frame):
    sheet = openpyxl.Workbook().active
    for row in [list(frame), *frame.to_numpy().tolist()]:
        sheet.append(row)
    return sheet


@pytest.mark.parametrize(
    ("value", "dialect"),
    [
        ('oak, 3" wide', {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}),
        ("oak, red", {"quoting": csv.QUOTE_ALL, "quotechar": "'"}),
        ('"Red" oak', {"delimiter": "\t", "quoting": csv.QUOTE_NONE, "quotechar": None}),
        ("red oak", {"delimiter": " "}),
        ("it's C:\\oak\\", {}),
        ("'t oak", {}),
    ],
)
def test_other_quoting(write, rows, value, dialect):
    rows = [[value if cell == "oak" else cell for cell in row] for row in rows]
    assert read_table(write(rows, **dialect)).cells.to_numpy().tolist() == rows[1:]


def test_quoting_that_shows_only_far_down(write, rows):
    rows = [*rows, *rows[1:] * 5, ["1", "2", "oak, red", "keep"]]
    assert read_table(write(rows)).X["tree"].iloc[-1] == "oak, red"


def test_tabs_that_align_and_tabs_around_a_gap(write, rows, same_as_clean):
    lines = [("\t\t" if i % 3 else "\t").join(row) for i, row in enumerate(rows)]
    same_as_clean(write("\n".join(lines)))
    rows[3][1] = ""
    assert read_table(write(rows, delimiter="\t")).X.isna().sum().tolist() == [0, 1, 0]


@pytest.mark.parametrize("separator", " ,\t")
@pytest.mark.parametrize("above", ["", "# made by a script today\n"])
def test_numpys_commented_header(write, rows, separator, above):
    numbers = [["height", "age", "label"], *([*row[:2], i % 2] for i, row in enumerate(rows[1:]))]
    table = read_table(write(f"{above}# " + write(numbers, delimiter=separator).read_text()))
    assert (list(table.cells), len(table.X)) == (numbers[0], 40)


def test_a_first_column_may_be_named_with_a_hash(write, rows):
    for name in "#", "# of rings":
        assert read_table(write([[name, *rows[0][1:]], *rows[1:]])).X.columns[0] == name


def test_oranges_header_names_the_class_and_the_kinds(write, rows):
    declared = [["continuous", "d", "oak pine ash", "d"], ["", "meta", "class", ""]]
    table = read_table(write([rows[0], *declared, *rows[1:]], "a.tab", delimiter="\t"))
    assert (table.y.name, list(table.X), table.lines[0]) == ("tree", ["height", "label"], 4)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("indent", [None, 1])
def test_pandas_json_layouts(write, frame, same_as_clean, orient, indent):
    frame.index = range(400, 0, -10)
    same_as_clean(write(frame.to_json(orient=orient, indent=indent), "trees.json"))


@pytest.mark.parametrize("index", [range(200, 0, -5), [*range(20)] * 2], ids=["sampled", "joined"])
def test_a_saved_index_is_set_aside(write, frame, same_as_clean, index):
    same_as_clean(write(frame.set_axis(index).to_csv()))
    same_as_clean(write(pd.read_csv(write(frame.set_axis(index).to_csv())).to_csv(index=False)))


def test_parquet_indexes_and_folders(tmp_path, frame, clean):
    frame = frame.rename(columns={"label": "plan"})
    frame.set_index("tree").to_parquet(tmp_path / "indexed.parquet")
    table = read_table(tmp_path / "indexed.parquet")
    assert (table.y.name, table.X.equals(clean.X)) == ("plan", True)
    frame.to_parquet(tmp_path / "folder", partition_cols=["tree"])
    table = read_table(tmp_path / "folder", target="plan")
    assert table.X.equals(clean.X.sort_values("tree", kind="stable", ignore_index=True))


def test_arff_as_weka_reads_it(write):
    head = "@attribute outcome {'?' x}\n@attribute n real\n@attribute sign {neg pos}\n@data\n"
    table = read_table(write(head + "'?' 1,neg% why\nx, 2 pos\n?,3,neg\n{1 4}\n", "a.arff"))
    assert table.X.fillna("gap").to_dict("list") == {
        "outcome": ["?", "x", "gap", "?"],
        "n": [1, 2, 3, 4],
    }
    assert table.y.tolist() == ["neg", "pos", "neg", "neg"]
    assert not any("list" in warning or "--target" in warning for warning in table.warnings)


def test_merged_cells_hold_their_value_but_a_title_is_one_cell(tmp_path, frame):
    frame = frame.sort_values("tree", ignore_index=True)
    sheet = sheet_of(frame)
    sheet.insert_rows(1)
    sheet["A1"] = "Survey"
    sheet.merge_cells("A1:D1")
    for _, group in frame.groupby("tree"):
        sheet.merge_cells(f"C{group.index[0] + 3}:C{group.index[-1] + 3}")
    sheet.parent.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").X["tree"].tolist() == frame["tree"].tolist()


def test_a_formula_with_no_result_is_found_anywhere(tmp_path, frame):
    sheet = sheet_of(pd.concat([frame] * 4))
    sheet["B150"] = "=A150*2"
    sheet.parent.save(tmp_path / "a.xlsx")
    assert "B150" in read_table(tmp_path / "a.xlsx").warnings[0]


def test_a_workbook_that_repeats_a_long_text_is_refused(tmp_path):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    with ZipFile(tmp_path / "empty.xlsx") as empty:
        parts = {name: empty.read(name).decode() for name in empty.namelist()}
    xmlns = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = ("<row>" + '<c t="s"><v>0</v></c>' * 25 + "</row>") * 200
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {xmlns}><sheetData>{rows}</sheetData></worksheet>"
    )
    parts["xl/sharedStrings.xml"] = f"<sst {xmlns}><si><t>{'x' * 32_000}</t></si></sst>"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    with ZipFile(tmp_path / "a.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(name, part)
    with pytest.raises(DstuiError, match="repeats long texts"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("extra", [["Max", "7", "", "1"], ["", "", "Status:", "draft"]])
def test_a_line_that_could_be_a_row_is_kept_and_named(write, rows, extra):
    body = [[tree, age, height, str(i % 2)] for i, (height, age, tree, _) in enumerate(rows[1:])]
    path = write([["Dogs"], ["name", "age", "height", "label"], *body, extra])
    table = read_table(path)
    assert len(table.X) == 41
    assert any("line 43" in warning and "--skip 1,43" in warning for warning in table.warnings)
    table = read_table(path, skip="1,43")
    assert (len(table.X), table.warnings) == (40, [])


def test_with_skip_no_line_goes_by_guess(write, rows):
    path = write([rows[0], ["m", "years", "kind", "what"], *rows[1:], rows[0], ['"open']])
    assert read_table(path, skip=44).lines.tolist() == list(range(2, 44))
    assert read_table(path, skip=[2, 43, 44]).lines.tolist() == list(range(3, 43))
    with pytest.raises(DstuiError, match="as in 1-3,124"):
        read_table(path, skip="last")


def test_a_separator_can_be_named(write, rows, same_as_clean):
    same_as_clean(write(rows, delimiter="~"), separator="~")
    same_as_clean(write(rows, delimiter="\t"), separator="tab")
    with pytest.raises(DstuiError, match="one character"):
        read_table(write(rows), separator="::")


def test_codes_are_named_and_can_be_made_gaps(write, rows):
    rows[1][0], rows[2][0], rows[3][0], rows[4][2] = "-999", "-999.0", "-999", "Unknown"
    assert "'height' has -999 in 3 cells" in read_table(write(rows)).warnings[0]
    table = read_table(write(rows), missing=[-999, "unknown"])
    assert (table.X.isna().sum().tolist(), table.warnings) == ([3, 0, 1], [])


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ([0, 1, 99], "99"),
        ([-999, -998, 3, 5, 8], "-999"),
        ([2, 7, 999.9], "999.9"),
        ([5, 90, 99], None),
        ([-1, 0, 1], None),
    ],
)
def test_codes_stand_apart_from_the_other_numbers(with_column, cells, code):
    named = [warning.split()[-1] for warning in with_column(cells).warnings]
    assert named == ([f"{code}."] if code else [])


def test_a_wild_cell_is_named_but_a_long_tail_is_not(with_column):
    assert "123456 on line 41" in with_column([*range(5, 83, 2), 123456]).warnings[0]
    assert with_column([f"{1.6**i:.2f}" for i in range(40)]).warnings == []


def test_long_numbers_in_a_headerless_file(write, rows):
    table = read_table(write([[10**6 + 37 * i * i, *row] for i, row in enumerate(rows[1:])]))
    assert any("--drop column_1" in warning for warning in table.warnings)


def test_mostly_empty_remarks_are_never_the_class(write, rows, clean):
    remarks = ["remarks", "check", "redo", "check", *[""] * 37]
    rows[0][3] = "plan"
    table = read_table(write([[*row, remark] for row, remark in zip(rows, remarks, strict=True)]))
    assert (table.y.name, table.X.equals(clean.X)) == ("plan", True)


def test_standard_input(write, rows, frame, same_as_clean, monkeypatch):
    documents = (frame.to_json(orient="records", **how) for how in ({"lines": True}, {"indent": 2}))
    for text in write(rows).read_text(), *documents:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert same_as_clean("-").name == "stdin"
