"""The file of labels: it goes round, and loses nothing."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from dstui.cli.main import main
from dstui.experiments.domains import tickets
from dstui.runs.labels_file import LabelsFile
from dstui.tables.formats.opening import read_grid
from dstui.tables.settings import ReadSettings

WHOLE = tickets(600)
TRUTH = WHOLE.set_index("id")["label"]
LABEL = "label t.csv --labels l.csv --predictions old,new"


@pytest.fixture(autouse=True)
def _table(here):
    WHOLE.drop(columns="label").to_csv("t.csv", index=False)


@pytest.fixture
def run(capsys):
    def printed(line):
        capsys.readouterr()
        code, said = main([*line.split(), "--json"]), capsys.readouterr()
        return said.err if code else json.loads(said.out)

    return printed


def fill(change=lambda labels: labels, **layout):
    labels = pd.read_csv("l.csv", dtype=str)
    change(labels.assign(label=TRUTH[labels["id"]].to_numpy())).to_csv(
        "l.csv", index=False, **layout
    )


def known(table="t.csv", labels="l.csv"):
    grid = read_grid(ReadSettings(table))
    found, _ = LabelsFile(labels, grid, "label", None).read()
    return {grid.cells["id"].iloc[row]: label for row, label in found.items()}


def test_a_contest_goes_round_and_then_builds(run):
    before = Path("t.csv").read_bytes()
    first = {"settled": False, "winner": None, "labelled": 0, "waiting": 20}
    for _ in range(2):  # asking twice adds nothing
        assert run(f"{LABEL} --batch 20").items() >= first.items()
    assert list(pd.read_csv("l.csv")) == [
        "line",
        "label",
        "id",
        "text",
        "channel",
        "note",
        "dstui_row_1",
    ]
    assert len(pd.read_csv("l.csv")) == 20
    while not (said := (fill(), run(f"{LABEL} --batch 20"))[1])["settled"]:
        assert said["waiting"]
    assert (said["winner"], said["waiting"]) == ("new", 0)
    built = run("build t.csv --labels l.csv --predictions old,new --baseline old")
    assert (built["rows"], built["unlabelled_rows"]) == (said["labelled"], 600 - said["labelled"])
    assert built["advised"] == "new"
    assert Path("t.csv").read_bytes() == before


def test_a_finished_table_says_who_gave_each_label(run):
    while not (said := run(f"{LABEL} --max-errors 5% --batch 200 -o out.csv"))["settled"]:
        fill()
    out = pd.read_csv("out.csv")
    assert out["labelled_by"].value_counts().to_dict() == {
        "given": said["labelled"],
        "model": 600 - said["labelled"],
    }
    assert (out["label"] != WHOLE["label"]).mean() <= 0.05


def test_a_file_that_a_spreadsheet_saved_reads_the_same(run):
    run(f"{LABEL} --batch 5")
    fill(
        lambda own: own.assign(label=own["label"].str.upper())[::-1].assign(by="me"),
        sep=";",
        encoding="utf-8-sig",
    )
    assert run(f"{LABEL} --batch 5")["labelled"] == 5
    assert pd.read_csv("l.csv")["by"].count() == 5


def test_a_label_that_is_no_class_is_refused_with_its_line(run):
    run(f"{LABEL} --batch 5")
    fill(lambda own: own.assign(label=own["label"].mask(own.index == 2, "biling")))
    assert "Line 4 of l.csv: There is no class 'biling'. Did you mean 'billing'?" in run(LABEL)
    fill(lambda own: own.assign(label="praise", note="new class"))
    assert run(LABEL)["labelled"] == 5


def test_labels_follow_the_id_or_are_refused_when_the_table_changes(run):
    run(f"{LABEL} --batch 5")
    fill()
    before = known()
    WHOLE.drop(columns="label")[::-1].assign(extra=1).to_csv("t.csv", index=False)
    assert known() == before
    WHOLE.drop(columns=["label", "id"])[::-1].to_csv("t.csv", index=False)
    assert "is about no row of this table" in run(LABEL)


def test_two_writers_lose_nothing():
    grid = read_grid(ReadSettings("t.csv"))

    def write(rows):
        file = LabelsFile("l.csv", grid, "label", None)
        for row in rows:
            file.add([row], WHOLE["label"][row])

    with ThreadPoolExecutor() as threads:
        list(threads.map(write, [range(0, 60, 2), range(1, 60, 2)]))
    assert known() == TRUTH[:60].to_dict()


def test_the_table_is_never_the_file_of_labels(run):
    assert "never changed" in run("label t.csv --labels t.csv --predictions old,new")


def test_a_file_of_the_first_format_opens():
    shutil.copy(Path(__file__).with_name("labels-1.csv"), "l.csv")
    assert known("tickets") == {"T2946": "delivery", "T2633": None}
