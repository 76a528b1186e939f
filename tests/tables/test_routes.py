"""Any table, in any format, by any route: the same predictions, one a row."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from dstui import build_run, open_run, read_table
from dstui.cli.main import main
from dstui.reports.predictions import predictions_export
from dstui.reports.sheet import write_csv
from dstui.runs import scoring
from dstui.runs.listing import new_listing
from dstui.tables import grid
from tests.made import parts, read_new_rows

METALS = ["tin", "zinc; old", 'iron, 3" bar']


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A run whose every column matters, built from a file that spells things its own way."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("routes")
    y = np.arange(90) % 2

    def noisy():
        return y ^ (rng.random(90) < 0.25)

    columns = {
        "size": (rng.normal(10 + 2 * y, 2)).round(2),
        "wet": np.array(["FALSE", "TRUE"])[noisy()],
        "bin": np.array(["01", "02"])[noisy()],
        "metal": np.array(METALS)[noisy() + (rng.random(90) < 0.3)],
        "label": np.array(["fail", "pass"])[y],
    }
    pd.DataFrame(columns).to_csv(folder / "t.csv", index=False)
    table = read_table(folder / "t.csv", nominal="bin")
    build_run(table, learners="quick", n_repeats=1, n_jobs=1).save(folder / "run.dstui")
    return folder / "run.dstui"


def to_arff(frame, path):
    head = "".join(f"@attribute {name} string\n" for name in frame)
    rows = (
        ",".join("?" if pd.isna(v) else repr(v) for v in row)
        for row in frame.astype(object).to_numpy()
    )
    path.write_text(f"{head}@data\n" + "\n".join(rows))


WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "b.csv.gz": lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
    "a.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "a.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "a.json": lambda frame, path: frame.to_json(path),
    "a.arff": to_arff,
}
cells = (
    st.integers(0, 20_000).map(lambda n: n / 1_000),
    st.booleans(),
    st.sampled_from([1, 2]),
    st.sampled_from([*METALS, "gold"]),
)
tables = st.lists(st.tuples(*(cell | st.none() for cell in cells)), min_size=1, max_size=6)


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("name", WRITERS)
@settings(
    max_examples=4,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(tables, st.permutations(range(4)))
def test_every_format_and_route_agrees(saved, capsys, name, rows, order):
    run, path = open_run(saved), saved.parent / name
    frame = pd.DataFrame(rows, columns=["size", "wet", "bin", "metal"])
    as_trained = frame.assign(
        wet=frame["wet"].map({True: "TRUE", False: "FALSE"}),
        bin=frame["bin"].map({1: "01", 2: "02"}),
    )
    expected = run.classifier.predict_proba(as_trained)
    WRITERS[name](frame.iloc[:, order], path)
    capsys.readouterr()
    assert main(["predict", str(saved), str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)["predictions"]
    in_app = scoring.Scorer(run).score(read_new_rows(path, run.predictor().intake.schema)).chances
    by_command = [list(row["probabilities"].values()) for row in printed]
    for chances in by_command, in_app, run.classifier.predict_proba(frame.iloc[:, order]):
        np.testing.assert_allclose(chances, expected, atol=1e-6)
    assert np.diff([row["line"] for row in printed]).tolist() == [1] * (len(rows) - 1)


def test_blocks_give_the_results_and_warnings_of_the_whole(tmp_path, capsys, monkeypatch):
    run = build_run(parts(), target="result", learners="quick", n_repeats=1, n_jobs=1)
    run = replace(run, threshold=0.8)
    run.save(tmp_path / "run.dstui")
    new = parts(60, seed=1).assign(heat=lambda rows: rows["heat"] * 100, line="=1+1").astype(object)
    new.loc[[4, 30, 55], "metal"], new.loc[[25, 50], "size"] = ["gold", "lead", "gold"], "big"
    new.loc[40] = None
    new.to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(scoring, "_SAMPLE_ROWS", 20)
    rows = read_new_rows(tmp_path / "new.csv", run.predictor().intake.schema)
    whole = new_listing(run, rows, "dw")
    write_csv(predictions_export(run, rows, whole.answers), tmp_path / "whole.csv")
    monkeypatch.setattr(grid, "BLOCK_ROWS", 13)
    monkeypatch.chdir(tmp_path)
    assert main(["predict", "run.dstui", "new.csv", "-o", "blocks.csv", "--json"]) == 0
    warnings = json.loads(capsys.readouterr().out)["warnings"]
    assert (sorted(warnings), len(warnings)) == (sorted(whole.warnings), 4)
    written = pd.read_csv("blocks.csv")
    pd.testing.assert_frame_equal(written, pd.read_csv("whole.csv"), atol=1e-6)
    assert written["dstui_line"].tolist() == list(range(2, 62))
    assert (written["line"][0], set(written["to_person"])) == ("'=1+1", {"yes", "no"})
    np.testing.assert_allclose(
        written[["probability_fail", "probability_pass"]], whole.answers.chances, atol=1e-6
    )
    assert written["broad_region_name"].tolist() == [
        run.insight.region_names[i] for i in written["broad_region"]
    ]
