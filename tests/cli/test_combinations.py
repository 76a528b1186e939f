"""Options that each work alone, together: built, saved, reported, scored and checked."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dstui.cli.main import main
from dstui.workers import choice
from dstui.workers.base import InProcess
from tests.made import parts, pool_file

QUICK = "--pool quick --repeats 1"
COMBINATIONS = [
    f"{QUICK} --group batch --miss-cost balanced --sam-member --regions auto --rule ds",
    f"{QUICK} --time day --group batch --predictions old --miss-cost fail=4 --view paper",
    f"{QUICK} --date day --text note --subset 1 --where 'weekday of day = Monday'",
    "--predictions old --time day --sam-member --rule cvm",
    "--predictions old --drop size,heat,metal,batch,note,day --miss-cost redo=3",
    "--pool one.toml --subset-learners 1 --group batch",
    "--pool one.toml --rule sam",
]


@pytest.mark.parametrize("options", COMBINATIONS)
def test_options_together(options, here, capsys, monkeypatch):
    def dstui(line, codes=(0,)):
        assert main(shlex.split(line)) in codes, capsys.readouterr().err
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in line else out

    monkeypatch.setattr(choice, "LocalWorkers", lambda size: InProcess())
    frame, rng = parts(150, labels=("fail", "pass", "redo")), np.random.default_rng(0)
    frame.assign(
        batch=[f"b{i // 3}" for i in range(150)],
        day=pd.date_range("2024-01-01", periods=150).strftime("%Y-%m-%d"),
        note=[" ".join(rng.choice(["dent", "rust", "fine", "bent", "ok"], 5)) for _ in range(150)],
        old=frame["result"].mask(rng.random(150) < 0.3, "pass"),
    ).to_csv("t.csv", index=False)
    pool_file(Path("one.toml"), "lda")
    built = dstui(f"build t.csv --target result {options} -o run --json")
    for key in "regions", "broad_regions":
        assert sum(region["rows"] for region in built[key]) == built["scored_rows"]
    again = dstui(f"report run.dstui --view {built['view']} --json")
    assert all(
        again[key] == built[key] for key in ("models", "regions", "broad_regions", "findings")
    )
    assert built["findings"][0].split()[0] in dstui("report run.dstui")
    dstui("report run.dstui -o page.html")
    assert "Broad regions" in Path("page.html").read_text()
    scored = dstui("predict run.dstui t.csv --json")["predictions"]
    assert [row["line"] for row in scored] == list(range(2, 152))
    assert {row["broad_region"] for row in scored} <= set(range(len(built["broad_regions"])))
    assert dstui("check run.dstui t.csv --json", (0, 1))["rows"] == 150
