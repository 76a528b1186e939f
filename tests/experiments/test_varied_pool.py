import json

import numpy as np
import pytest

from dstui import DstuiError, DynamicSelectionClassifier, read_table
from dstui.cli.main import main
from dstui.experiments import merz, varied_pool
from dstui.experiments.varied_pool import Scores, finding
from dstui.learners.hybrid import HybridTreeClassifier
from dstui.selection.build.building import BuildContext
from dstui.workers.base import InProcess


def reproduce(*given, runs=1):
    return varied_pool.reproduce(given, runs=runs, seed=0, context=BuildContext())


def noise_table(folder, n_rows):
    """Its classes are noise, so only a method that saw the test rows can do well."""
    rng = np.random.default_rng(0)
    lines = [
        f"{rng.normal():.4f},{rng.choice(['a', 'b'])},{rng.choice(['x', 'y'])}"
        for _ in range(n_rows)
    ]
    (folder / "mine.csv").write_text("\n".join(["size,kind,class", *lines]))
    return read_table(folder / "mine.csv")


@pytest.fixture
def made_up(monkeypatch):
    """DS, SAM, CVM, DW and the hybrid tree, with the tables' own levels."""

    def accuracies(self, trial):
        return np.array([0.6, 0.63, 0.55, 0.65, 0.5 + trial.run / 1000]) + trial.table / 10

    monkeypatch.setattr(varied_pool._Trials, "__call__", accuracies)
    monkeypatch.setattr(merz._Trials, "__call__", lambda *_: np.full((2, 28), 0.5))
    monkeypatch.setattr(merz, "compile_trees", lambda *_: None)
    monkeypatch.setattr("dstui.workers.choice.start_workers", lambda *_: InProcess())


def test_the_pool_and_the_tree_learn_from_the_same_three_quarters(monkeypatch, tmp_path):
    monkeypatch.setattr(varied_pool, "DOMAINS", ("iris",))
    seen = {DynamicSelectionClassifier: [], HybridTreeClassifier: []}
    for kind, labels in seen.items():

        def fit(self, X, y, fit=kind.fit, labels=labels):
            labels.append(np.unique(y, return_inverse=True)[1].tolist())
            return fit(self, X, y)

        monkeypatch.setattr(kind, "fit", fit)
    iris, mine = reproduce(noise_table(tmp_path, 160)).tables
    assert seen[DynamicSelectionClassifier] == seen[HybridTreeClassifier]
    assert (
        [len(y) for y in seen[HybridTreeClassifier]] == [iris.examples, mine.examples] == [112, 120]
    )
    assert (mine.table, mine.target) == ("mine", "class")
    assert min(iris.accuracy.values()) > 0.85
    assert max(mine.accuracy.values()) < 0.75


@pytest.mark.parametrize(
    ("means", "spread", "first", "second"),
    [
        ([0.8, 0.8, 0.7, 0.8, 0.7], 0.002, "DS beats", "and the majority vote survives"),
        ([0.7, 0.7, 0.8, 0.8, 0.8], 0.002, "DS loses to", "does not survive"),
        ([0.8, 0.7, 0.7, 0.8, 0.8], 0.002, "DS cannot be told", "does not survive"),
        ([0.81, 0.82, 0.8, 0.8, 0.8], 0.1, "DS cannot be told", "stays open"),
    ],
)
def test_the_answers_claim_only_what_the_intervals_show(means, spread, first, second):
    noise = np.random.default_rng(0).normal(0, spread, (30, 5))
    runs = means + noise - noise.mean(axis=0)
    said = finding(Scores.of(runs), 4)
    assert first in said
    assert second in said
    assert "cannot be told" in finding(Scores.of(runs[:1]), 4)
    assert "stays open" in finding(Scores.of(runs[:1]), 4)


@pytest.mark.usefixtures("made_up")
def test_the_command_gives_section_8_unless_a_table_is_picked(capsys):
    def printed(*flags):
        assert main(["reproduce", "merz", "--runs", "3", *flags]) == 0
        return capsys.readouterr().out

    section = json.loads(printed("--json"))["section_8"]
    assert [row["table"] for row in section["tables"]] == list(varied_pool.DOMAINS)
    assert section["mean"]["accuracy"] == pytest.approx(
        {"ds": 0.75, "sam": 0.78, "cvm": 0.7, "dw": 0.8, "hybrid_tree": 0.651}
    )
    assert "DS beats the hybrid tree (+9.9 points)" in section["finding"]
    words = " ".join(printed().split())
    assert "Mean 75.0 78.0 70.0 80.0 65.1" in words
    assert section["finding"] in words
    assert json.loads(printed("--json", "--table", "2"))["section_8"] is None


@pytest.mark.usefixtures("made_up")
def test_section_8_alone_and_with_a_table_of_ones_own(capsys):
    def found(*words):
        assert main(["reproduce", "merz", "--runs", "2", "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)

    assert found("--section", "8")["cells"] == []
    both = found("--table", "2", "penguins", "--target", "island")
    assert {cell["table"] for cell in both["cells"]} == {2}
    assert [row["target"] for row in both["section_8"]["tables"][4:]] == ["island"]
    assert main(["reproduce", "merz", "--target", "island"]) == 2
    assert main(["reproduce", "desjardins", "penguins"]) == 2


def test_a_tiny_table_is_refused_by_name(tmp_path):
    with pytest.raises(DstuiError, match="mine has 12 rows"):
        reproduce(noise_table(tmp_path, 12))


def test_a_pool_that_lost_a_learner_gives_no_figures(monkeypatch):
    monkeypatch.setattr(varied_pool, "DOMAINS", ("iris",))
    monkeypatch.setattr("dstui.learners.rule_list.RuleListClassifier.fit", lambda *_: 1 / 0)
    with pytest.raises(DstuiError, match="rule list could not be fitted"):
        reproduce()
