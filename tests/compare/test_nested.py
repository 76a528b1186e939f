from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from dstui import engine, read_table
from dstui.compare.nested import NestedTrials, corrected_interval
from dstui.examples import EXAMPLE_POOL, locate
from dstui.experiments import domains, merz
from dstui.learners.pools import find_pool
from dstui.plan import Plan
from dstui.reports.comparison.sentences import verdict
from dstui.runs.dataset import Dataset
from dstui.selection.build.building import BuildContext
from dstui.settings import BuildSettings
from dstui.tables.read import table_of_frame
from dstui.tables.settings import ReadSettings
from tests.made import parts


def compared(frame, tmp_path, pool="quick", group=None, **options):
    frame.to_csv(tmp_path / "t.csv", index=False)
    plan = Plan(ReadSettings("t"), pool, find_pool(pool).learners, BuildSettings(repeats=1))
    return engine.compare(
        Dataset.of(read_table(tmp_path / "t.csv"), BuildSettings(group=group, copies="keep")),
        plan,
        BuildContext(),
        **options,
    )


def test_the_interval_is_nadeau_and_bengios():
    # Mean 0.02, variance 0.00025, and Student's t for four degrees of freedom.
    half = 2.776445 * np.sqrt((1 / 5 + 1 / 4) * 0.00025)
    assert corrected_interval(np.arange(5) / 100, 5) == pytest.approx([0.02 - half, 0.02 + half])


@pytest.mark.parametrize(("lead", "least", "most"), [(0, 0, 0.05), (2.5, 0.9, 1)])
def test_one_pass_finds_a_clear_lead_and_seldom_a_false_one(lead, least, most):
    """Each model is the nearest neighbour in one column, so what it learns varies much."""
    n, winners = 150, []
    splits = [SimpleNamespace(rows=rows, truth=rows) for rows in np.arange(n).reshape(5, -1)]
    for seed in range(300):
        rng = np.random.default_rng(seed)
        y = rng.integers(0, 2, n)
        columns = rng.normal(size=(2, n)) + np.outer([1 + lead, 1], y)
        apart = abs(columns[:, :, None] - columns[:, None, :])
        apart[:, np.equal.outer(np.arange(n) // 30, np.arange(n) // 30)] = np.inf
        first, second = (y[apart.argmin(axis=2)] == y).astype(float)
        low, high = NestedTrials(splits, None).interval(first - second)
        winners.append(low > 0 or high < 0)
    assert least <= np.mean(winners) <= most


def test_specialists_give_a_clear_gain(tmp_path):
    comparison = compared(domains.figure3(), tmp_path, EXAMPLE_POOL, by_size=True)
    assert verdict(comparison, ["O", "X"]).startswith("Use the blend (DW)")
    dw, cvm = comparison.methods["dw"], comparison.methods["cvm"]
    assert dw.difference == pytest.approx(dw.accuracy - cvm.accuracy)
    assert np.sum(comparison.confusion) == domains.ROWS
    assert comparison.referrals[0].accuracy == pytest.approx(dw.accuracy)
    assert comparison.referrals[10].accuracy > dw.accuracy
    assert comparison.sizes == [60, 120, 240, 480]
    assert comparison.by_size["dw"][-1] > comparison.by_size["dw"][0]


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_give_no_gain(tmp_path, seed):
    frame = parts(120)
    frame["result"] = np.where(np.random.default_rng(seed).random(120) < 0.3, "fail", "pass")
    assert verdict(compared(frame, tmp_path), ["fail", "pass"]).startswith("No clear gain: no rule")


def test_a_group_stays_on_one_side_of_every_split(tmp_path):
    people = parts(40).assign(result=np.random.default_rng(0).permutation(40) % 2)
    frame = pd.concat([people.assign(person=[f"p{i}" for i in range(40)])] * 4)
    assert compared(frame.drop(columns="person"), tmp_path).methods["dw"].accuracy > 0.9
    assert compared(frame, tmp_path, group="person").methods["dw"].accuracy < 0.7


def test_with_time_every_history_is_built_on_the_past(patients):
    frame = patients.drop(columns=["ward", "rough"]).sample(frac=1, random_state=0)
    settings = BuildSettings(time="day", predictions=("theirs",), positive="ill")
    dataset = engine.dataset_of(table_of_frame(frame, target="health"), settings)
    plan = Plan(ReadSettings("t"), "", (), settings)
    splits = engine.compare(dataset, plan, BuildContext()).trials.splits
    days = frame.day.to_numpy()
    assert len(splits) == 6
    for split in splits:
        past = dataset.training.y[days < days[split.rows].min()]
        assert split.decider.history.y.tolist() == past.tolist()


@pytest.mark.parametrize("name", ["figure1", "figure3"])
def test_the_bundled_domains_are_what_the_generators_make(name):
    assert locate(name).read_text() == getattr(domains, name)().to_csv(index=False)


def test_merzs_table_is_rerun_beside_the_papers_figures():
    cells = merz.reproduce([2], runs=2, seed=0, context=BuildContext())
    assert [(c.examples, c.method) for c in cells] == [
        (n, m) for n in (25, 50, 100) for m in merz.METHODS
    ]
    assert cells[0].paper == 0.8822
    for cell in cells:
        assert cell.ours * 2 * 38 == pytest.approx(round(cell.ours * 2 * 38))  # 38 rows held back
        assert cell.ours > 0.75
