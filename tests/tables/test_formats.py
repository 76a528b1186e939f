import gzip
import json
from datetime import date

import openpyxl
import pandas as pd
import pytest

from dstui import limits
from dstui.errors import DstuiError
from dstui.tables.read import read_table

ARFF = """% a comment
@RELATION trees
@attribute 'tree height' real [0, 99]
@attribute kind{03, 'a, b', "it's"}
@attribute label {keep,
   'cut down'}
@data
"""


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def typed(rows):
    return [rows[0], *([float(a), int(b), c, d] for a, b, c, d in rows[1:])]


@pytest.fixture
def files(write, rows, typed, tmp_path):
    frame = pd.DataFrame(typed[1:], columns=typed[0], index=[i * i for i in range(40)])
    frame.to_parquet(tmp_path / "trees.parquet")
    kinds = zip(rows[0], ["real", "integer", "{oak,pine,ash}", "string"], strict=True)
    text = write(rows[1:]).read_text()
    arff = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds) + "@data\n" + text
    return {
        "csv": write(rows),
        "gz": write(gzip.compress(arff.encode()), "trees.arff.gz"),
        "arff": write(arff, "trees.arff"),
        "jsonl": write(frame.to_json(orient="records", lines=True), "trees.jsonl"),
        "json": write(frame.to_json(orient="records", indent=1), "trees.json"),
        "xlsx": workbook(tmp_path / "trees.XLSX", trees=typed),
        "parquet": tmp_path / "trees.parquet",
    }


def test_every_format_gives_the_same_table(files, same_as_clean):
    for path in files.values():
        assert same_as_clean(path).name == "trees"


def test_empty_and_damaged_files(files):
    for kind, path in files.items():
        cut = [path.read_bytes()[:-60]] if kind in ("gz", "json", "xlsx", "parquet") else []
        for content in [b"", *cut]:
            path.write_bytes(content)
            with pytest.raises(DstuiError, match=r"trees\..*(empty|damaged|not valid)"):
                read_table(path)


@pytest.mark.parametrize(
    "limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_CELL_LENGTH", "MAX_UNPACKED_BYTES"]
)
def test_limits_hold_in_every_format(read_grid, files, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    for path in files.values():
        with pytest.raises(DstuiError, match="the limit"):
            read_grid(path)


def test_gzip_is_measured_unpacked_and_before_parsing(read_grid, write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5_000)
    with pytest.raises(DstuiError, match="unpacked"):
        read_grid(write(gzip.compress(b"\xff,b\n" * 2_000), "big.csv.gz"))


def test_a_json_array_has_the_limit_of_one_line(read_grid, files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_LENGTH", 500)
    assert len(read_grid(files["jsonl"]).cells) == 40
    with pytest.raises(DstuiError, match="Save it as JSON Lines"):
        read_grid(files["json"])


def test_the_limit_on_classes(write, rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CLASSES", 2)
    with pytest.raises(DstuiError, match="limit of 2 classes"):
        read_table(write(rows), target="tree")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "x,label\n1,né\n".encode("latin-1"), r"a\.csv.*--encoding"),
        ("a.csv", "x,label\n1,a\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", "x,label\n", "no rows"),
        ("a.csv", "label\na\nb\na\n", "only one column"),
        ("a.xls", "x", "save it as"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "Line 2 .* not valid JSON"),
        ("a.jsonl", '{"a": 1}\n5\n', "not a JSON object"),
        ("a.jsonl", '{"a": "\\ud800"}\n', "half a character"),
        ("a.arff", ARFF + "1,03\n", "Line 8 .* 2 values for 3"),
        ("a.arff", ARFF + "{3 x}\n", "from 0 to 2"),
        ("a.arff", ARFF + "{0 1", "closing brace"),
        ("a.arff", "@attribute a relational\n", "type 'relational'"),
    ],
)
def test_bad_files(write, name, content, message):
    with pytest.raises(DstuiError, match=message):
        read_table(write(content, name))


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(DstuiError, match=r"no file .*gone\.csv.* glass"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(DstuiError, match="folder"):
        read_table(tmp_path)


def test_dense_and_sparse_arff(write):
    data = "1.5, 'a, b', keep % why\n?,'it\\'s','cut down', {2}\n{}\n{1 'a, b', 2 'cut down'}\n"
    table = read_table(write(ARFF + data, "a.arff"))
    assert table.X.fillna(-1).to_dict("list") == {
        "tree height": [1.5, -1, 0, 0],
        "kind": ["a, b", "it's", "03", "a, b"],
    }
    assert table.y.tolist() == ["keep", "cut down"] * 2
    assert table.lines.tolist() == [8, 9, 10, 11]
    assert "weights" in table.warnings[0]


def test_json_keys_may_come_late_or_nested(read_grid, write):
    records = [{"a": 1, "b": None}, {"b": True, "c": {"d": "x"}}, {"A": 2}]
    grid = read_grid(write("\n".join(map(json.dumps, records)), "a.jsonl"))
    assert grid.cells.to_dict("list") == {
        "a": ["1", "", "2"],
        "b": ["", "true", ""],
        "c.d": ["", "x", ""],
    }
    assert "'A' on line 3" in grid.warnings[0]


def test_parquet_types(tmp_path):
    columns = {
        "code": pd.Categorical(["03", "4", "4", None]),
        "day": [date(2024, 1, day) for day in (1, 2, 3, 4)],
        "tags": [["a"], [], None, ["a"]],
        "class": [0, 1, 0, 1],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert table.X["code"].dropna().tolist() == ["03", "4", "4"]
    assert [column.name for column in table.set_aside] == ["day"]
    assert table.y.tolist() == ["0", "1", "0", "1"]


def test_sheets(tmp_path, typed, same_as_clean):
    offset = [[], *([None, *row] for row in typed)]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Trees=offset)
    assert same_as_clean(path, "--sheet").lines[0] == 3
    same_as_clean(path, sheet="trees")
    same_as_clean(path, sheet="2")
    with pytest.raises(DstuiError, match="Did you mean 'Trees'"):
        read_table(path, sheet="tres")


def test_formulas_without_results_are_reported(tmp_path, typed):
    typed[3][1] = "=A4*2"
    assert "B4" in read_table(workbook(tmp_path / "a.xlsx", trees=typed)).warnings[0]
