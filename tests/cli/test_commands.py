import csv
import json
import re
import shlex
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from dstui import open_run, read_table
from dstui.cli.main import main
from dstui.cli.parser import command_parser, plan_from
from dstui.workers import choice
from dstui.workers.base import InProcess
from tests.made import HOSTILE, parts, write_parts

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def dstui(capsys, monkeypatch):
    monkeypatch.setattr(choice, "LocalWorkers", lambda size: InProcess())
    monkeypatch.setenv("COLUMNS", "120")

    def run(line, code=0):
        assert main(shlex.split(line)) == code
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in line and not code else out + err

    return run


def test_inspect(dstui):
    parts().assign(fixed=1).iloc[:, [4, 0, 1, 2, 3]].to_csv("t.csv", index=False)
    assert dstui("inspect t.csv --drop size --json") == {
        "rows": 90,
        "target": "result",
        "classes": {"fail": 45, "pass": 45},
        "columns": [
            {"name": "heat", "kind": "numeric", "missing": 6},
            {"name": "metal", "kind": "nominal", "missing": 4},
        ],
        "set_aside": [
            {"name": "fixed", "reason": "constant: always 1"},
            {"name": "size", "reason": "dropped"},
        ],
        "warnings": read_table("t.csv", drop="size").warnings,
    }
    assert "Column 'fixed' is set aside" in dstui("rank t.csv")


@pytest.mark.parametrize("view", ["held-out", "paper"])
def test_build_and_report_give_the_same_regions(dstui, view):
    built = dstui(f"build {write_parts('t.csv')} --pool quick -o run --view {view} --json")
    assert built == dstui(f"report run.dstui --view {view} --json")
    assert sum(region["rows"] for region in built["regions"]) == built["rows"] == 90
    for region in built["regions"]:
        assert len(region["pattern"]) == len(region["local_accuracy"]) == len(built["models"])
        assert region["interval"][0] <= max(region["local_accuracy"]) <= region["interval"][1]
    assert ("optimistic" in dstui(f"report run.dstui --view {view}")) == (view == "paper")
    assert "Resumed: 40 finished fits" in dstui("build t.csv --pool quick")


def test_broad_regions_segments_and_the_users_own_conditions(dstui):
    line = "build figure1 --pool figure1.toml -o run --json --where 'across>50 AND up <= 20'"
    built = dstui(line)
    names = [model["name"] for model in built["models"]]
    assert sum(region["rows"] for region in built["broad_regions"]) == built["rows"] == 600
    for entry in built["broad_regions"] + built["segments"]:
        pairs = zip(entry["local_accuracy"], entry["intervals"], strict=True)
        assert [low <= share <= high for share, (low, high) in pairs] == [True] * len(names)
    for region in built["broad_regions"]:
        assert region["local_accuracy"][names.index(region["best"])] == max(
            region["local_accuracy"]
        )
    *found, asked = built["segments"]
    rows = read_table("figure1").X.query("across > 50 and up <= 20")
    assert (asked["kind"], asked["where"]) == ("asked", "across > 50 and up <= 20")
    assert (asked["model"], asked["rows"]) == ("H (horizontal)", len(rows))
    assert {"specialist", "weak", "blind_spot"} == {segment["kind"] for segment in found}
    again = dstui(f"report run.dstui --json {shlex.join('--where=' + s['where'] for s in found)}")
    assert [s["rows"] for s in again["segments"]] == [s["rows"] for s in [*found, *found, asked]]
    assert built["findings"][0] in " ".join(dstui("report run.dstui").split())
    assert "Did you mean 'across'" in dstui("build figure1 --where 'acros > 1'", 2)
    assert "'class' is the class" in dstui("report run.dstui --where class=X", 2)
    assert "No row meets" in dstui("report run.dstui --where 'up > 900'", 2)


def test_predict_keeps_rows_in_order_with_their_columns(dstui):
    dstui(f"build {write_parts('t.csv')} --pool quick -o run.dstui")
    Path("new.csv").write_text("prediction,Metal,heat,size\n007,gold,,9.50\n008,zinc,51,14\n")
    found = dstui("predict run.dstui new.csv -o out.csv --json")
    assert [p["prediction"] for p in found["predictions"]] == ["fail", "pass"]
    assert "'gold'" in found["warnings"][0]
    rows = read_table("new.csv", target=None, numeric=["size", "heat"], nominal="Metal").X
    in_python = open_run("run.dstui").classifier.explain(rows.rename(columns=str.lower))
    shared = [{key: entry[key] for key in in_python} for entry in found["predictions"]]
    assert shared == in_python.to_dict("records")
    first = next(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert (first["prediction"], first["size"], first["dstui_prediction"]) == (
        "007",
        "9.50",
        "fail",
    )
    assert "optimistic" in dstui("predict run.dstui t.csv --rule ds --json")["warnings"][0]
    assert "one of the inputs" in dstui("predict run.dstui new.csv -o new.csv", 2)


def test_users_text_stays_text(dstui):
    frame = parts(labels=HOSTILE).rename(columns={"size": "<b>[i]\x1b[31m"})
    frame.to_csv("t.csv", index=False)
    printed = dstui("build t.csv --pool quick -o run.dstui") + dstui("inspect t.csv")
    assert all(label in printed for label in HOSTILE)
    assert "\x1b" not in printed
    dstui("predict run.dstui t.csv -o out.csv")
    exported = {
        row["prediction"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())
    }
    assert exported == {"'=1+1", *HOSTILE[1:]}
    dstui("report run.dstui -o page.html")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(Path("page.html").read_text())
    assert {"svg", "table", "polyline"} <= set(tags)
    assert not {"script", "b", "link", "img"} & set(tags)
    assert set(HOSTILE) <= set(texts)


def test_compare(dstui):
    found = dstui(f"compare {write_parts('t.csv')} --pool quick --repeats 1 --json")
    assert list(found["methods"]) == ["dw", "ds", "sam", "cvm", "best"]
    assert found["methods"]["cvm"]["difference"] == 0
    assert found["verdict"] in " ".join(dstui("compare t.csv --pool quick --repeats 1").split())


def test_rank(dstui):
    Path("costs.toml").write_text("size = 5\nheat = 1\nmetal = 1")
    found = dstui(
        f"rank {write_parts('t.csv')} --require heat --costs costs.toml --budget 2 --json"
    )
    assert found["exact"]
    assert [s["attributes"] for s in found["subsets"]] == [["heat", "metal"], ["heat"]]
    stated = dstui("rank --knowledge desjardins.toml --examples 5000 --json")["subsets"][0]
    assert (stated["attributes"], stated["replay"]) == (["location", "shape"], None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("build absent.csv", "no file absent.csv"),
        ("build empty.csv", "is empty"),
        ("build one.csv", "--target"),
        ("build t.csv --target heat", "--target"),
        ("build t.csv --group nobody", "no column 'nobody'"),
        ("build t.csv --group result", "another column"),
        ("build t.csv --folds 0", "folds cannot be 0"),
        ("build t.csv --seed -1", "seed cannot be -1"),
        ("build t.csv -o no/where.dstui", "no folder"),
        ("rank t.csv --gamma 2", "gamma"),
        ("rank", "nothing to rank"),
        ("report t.csv", "not a saved run"),
        ("report absent.dstui", "Cannot open"),
        ("biuld t.csv", "Did you mean 'build'"),
        ("--seed 1 build t.csv", "command comes first"),
        ("build t.csv --jobs 0", "cannot be 0 jobs"),
        ("t.csv", "needs a terminal.*dstui build t.csv"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(dstui, line, message):
    write_parts("t.csv")
    write_parts("one.csv", labels=["same"])
    Path("empty.csv").touch()
    assert re.search(message, dstui(line, 2))


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--drop 'a b' --drop c --no-header --target=-x --encoding latin-1",
        "--pool merz --folds 4 --repeats 2 --seed 9 --group g",
        "--regions auto --sam-member --rule ds --subset 2 --subset-learners 3",
        "--horizon 20 --curve step --c auto --require a,b --evaluate a,c",
    ],
)
def test_the_shown_command_repeats_the_plan(flags):
    def planned(words):
        return plan_from(command_parser("build").parse_args(words))

    plan = planned(["my table.csv", *shlex.split(flags)])
    assert planned(shlex.split(plan.command_line())[2:]) == plan


def test_a_closed_pipe_and_an_ascii_terminal_are_quiet():
    dstui = f"{shlex.quote(sys.executable)} -m dstui rank --knowledge desjardins.toml"
    done = subprocess.run(
        f"{dstui} | true; PYTHONIOENCODING=ascii {dstui}", shell=True, capture_output=True
    )
    assert done.stderr == b""
    assert b"gamma 0.99" in done.stdout
    assert b"\\u" not in done.stdout
