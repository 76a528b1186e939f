"""Files that were silently misread."""

import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dstui import DstuiError, DynamicSelectionClassifier, build_run, read_table
from dstui.prices import read_prices
from dstui.tables.answers import read_classes
from dstui.tables.coding import code
from dstui.tables.frames import as_frame
from dstui.tables.new_rows import conform
from tests.made import parts, read_new_rows


def test_limits_are_numbers_in_a_table_and_in_new_rows(with_column, write):
    table = with_column(["<3", "> 300", "≥300", *(f"{i * 7.5}" for i in range(1, 38))])
    assert table.X["extra"][:4].tolist() == [3, 300, 300, 7.5]
    assert "3 cells with a limit" in table.warnings[0]
    schema = table.schema.columns([0])
    assert read_new_rows(write("extra,a\n>300,1\n", "new.csv"), schema).X["extra"][0] == 300
    assert conform(pd.DataFrame({"extra": ["<=3", 4.0]}), schema).X["extra"].tolist() == [3, 4]


@pytest.mark.parametrize("bands", [["<50", ">50"], ["1", "2", "3", ">3"], ["<=50K", ">50K"]])
def test_bands_stay_names(with_column, bands):
    assert set(with_column(bands).X["extra"]) == set(bands)


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "cell",
    [
        "Working:\n# Step {}\nIt cost $21,000, less $3.\n#### 42",
        "| what | was | is |\n|---|---|---|\n| a{} | 1 | 2 |\n| b | 3 | 4 |",
        "it's 'fine'; or \"so\";\nthey; {}",
    ],
)
def test_a_valid_file_is_read_as_it_stands(with_column, cell, delimiter):
    cells = [cell.format(i) for i in range(40)]
    table = with_column(cells, delimiter=delimiter)
    assert (table.cells["extra"].tolist(), table.warnings) == (cells, [])


def test_a_workbooks_escapes_are_undone_once(tmp_path, rows):
    frame = pd.DataFrame(rows[1:], columns=rows[0]).assign(tree=["tile_x0100_y", "oak"] * 20)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as a, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as b:
        for name in a.namelist():  # as Excel writes it
            b.writestr(name, a.read(name).replace(b"tile_x0100_", b"tile_x005F_x0100_"))
    for name in "a.xlsx", "b.xlsx":
        assert set(read_table(tmp_path / name).X["tree"]) == {"tile_x0100_y", "oak"}


def test_a_delta_lake_folder_is_refused(tmp_path):
    (tmp_path / "_delta_log").mkdir()
    parts().to_parquet(tmp_path / "part-0.parquet")
    with pytest.raises(DstuiError, match=r"Delta Lake.*deleted rows"):
        read_table(tmp_path)


@pytest.mark.parametrize("never", ["9999-12-31", "31/12/9999", "9999-12-31 00:00:00"])
def test_the_last_day_is_a_date_under_any_pandas(with_column, never):
    usual = never.replace("9999", "2024")
    days = with_column([never, usual], date="extra").coded.values[:, 0]
    assert set(days) == {2_932_896, 20_088}
    assert code(pd.DataFrame({"a": [date.max, None]})).values[0, 0] == 2_932_896


def test_categories_as_polars_gives_them():
    codes, values = pa.array([1, None, 0], pa.uint32()), pa.array(["a", "b"], pa.string_view())
    frame = as_frame(pa.table({"x": pa.DictionaryArray.from_arrays(codes, values)}))
    assert frame["x"].dropna().tolist() == ["b", "a"]


def test_answers_however_they_are_dressed():
    cells = [
        "Not Spam",
        "not-spam",
        "<think>\nspam?\n</think>\n\nnot_spam",
        "<answer>spam</answer>",
    ]
    assert read_classes(pd.Series(cells), ["not_spam", "spam"]).tolist() == [0, 0, 0, 1]


def test_a_list_of_one_is_its_value(write):
    rows = [{"x": i % 3, "said": [{"text": "a"}], "label": ["ab"[i % 2]]} for i in range(20)]
    table = read_table(write("\n".join(map(json.dumps, rows)), "a.jsonl"))
    assert (set(table.y), set(table.cells["said.text"])) == ({"a", "b"}, {"a"})


def test_messages_that_name_the_cure(write):
    with pytest.raises(DstuiError, match="quotes around it"):
        read_prices(write("llama3:8b = 1", "costs.toml"))
    with pytest.raises(DstuiError, match="ColumnTransformer"):
        DynamicSelectionClassifier("quick").fit(["a b", "c d"] * 9, [0, 1] * 9)
    graded = pd.DataFrame({"prompt": [f"q{i}" for i in range(40)], "m": np.arange(40) % 3 > 0})
    with pytest.raises(DstuiError, match="needs the true labels"):
        build_run(graded, predictions="m")


def test_standard_input_leaves_no_copy(tmp_path):
    program = [sys.executable, "-m", "dstui", "inspect", "-"]
    with subprocess.Popen(
        program, stdin=subprocess.PIPE, env={**os.environ, "TMPDIR": tmp_path}
    ) as run:
        run.stdin.write(b"a,b\n" + b"1,x\n" * 600_000)  # more than a pipe holds
        run.stdin.flush()
        time.sleep(0.1)
        run.send_signal(signal.SIGKILL)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("private", ["lake", "lake/part-0.parquet"])
def test_a_private_folder_gives_a_private_run(here, private):
    (here / "lake").mkdir()
    parts().to_parquet("lake/part-0.parquet")
    os.chmod(private, 0o700)
    build_run("lake", learners="quick", n_repeats=1).save("r.dstui")
    assert os.stat("r.dstui").st_mode & 0o077 == 0


def test_a_replaced_file_keeps_its_group(here):
    others = [4242] if os.geteuid() == 0 else sorted(set(os.getgroups()) - {os.getegid()})
    if not others:
        pytest.skip("this user has only one group")
    (here / "r.dstui").touch()
    os.chown("r.dstui", -1, others[0])
    build_run("iris", learners="quick", n_repeats=1).save("r.dstui")
    assert os.stat("r.dstui").st_gid == others[0]
