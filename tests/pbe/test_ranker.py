import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from dstui import BiasSelector, build_run, read_table
from dstui.cli.main import main
from dstui.errors import Cancelled, DstuiError
from dstui.pbe import study
from dstui.pbe.chooser import SubsetChooser
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import Ranking
from dstui.pbe.settings import RankSettings, examples_for, gamma_for
from dstui.progress import Monitor
from dstui.stakes import Stakes
from tests.pbe import slow

TABLE, Y = slow.graded()
COSTS = {"x0": 5, "x1": 0.1, "x2": 0.2}
BUNDLED = {"scan": {"columns": ["x0", "X1"], "cost": 5}, "x2": 1}


def rank(**options):
    return Ranker(TABLE, Y).rank(RankSettings(**options))


def test_the_references_and_own_subsets_stand_at_their_places():
    ranking = rank(top=2, evaluate=[["X3", "x4"], ["x0"]])
    roles = {subset.attributes: subset.role for subset in ranking.subsets}
    assert roles == {
        ("x0", "x1"): "ranked",
        ("x0",): "own",
        ("x3", "x4"): "own",
        TABLE.schema.names: "all",
        (): "none",
    }
    assert [subset.attributes for subset in ranking.leaders] == [("x0", "x1"), ("x0",)]
    values = [subset.value for subset in ranking.subsets]
    assert values == sorted(values, reverse=True)


@pytest.mark.parametrize("curve", ["smooth", "step"])
def test_the_figures_are_those_of_the_whole_table(curve):
    best = rank(gamma=0.99, curve=curve, c=2, forbid=["x1"]).subsets[0]
    u = slow.uniformity(TABLE.values, Y, [0])
    p = slow.equation_7(u, 2)
    step = slow.equation_13(p, 2, 8, 0.99) / slow.equation_13(1, 1, 8, 0.99)
    value = step if curve == "step" else slow.smooth(TABLE.values, Y, [0], 0.99)
    assert (best.attributes, best.needs, best.relevant) == (("x0",), 8, True)
    assert (best.uniformity, best.expected_accuracy, best.value) == pytest.approx((u, p, value))


def test_all_columns_can_lead():
    (leader,) = Ranker(TABLE.columns([0]), Y).rank(RankSettings()).leaders
    assert (leader.attributes, leader.role) == (("x0",), "all")


def test_required_and_forbidden_columns():
    ranking = rank(require=["x3"], forbid=["x0"])
    assert all("x3" in subset.attributes for subset in ranking.leaders)
    assert all("x0" not in subset.attributes for subset in ranking.subsets)


def test_a_budget_gives_the_best_affordable_subset():
    ranking = rank(costs=COSTS, budget=0.3)
    assert ranking.leaders[0].attributes == ("x1", "x2")
    assert ranking.leaders[0].cost == pytest.approx(0.3)
    assert "x3 and x4" in ranking.warnings[0]


def test_a_bundle_is_paid_for_once():
    ranking = rank(costs=BUNDLED, budget=5, evaluate=[["x0"], ["x0", "x1", "x2"]])
    costs = {subset.attributes: subset.cost for subset in ranking.subsets}
    assert ranking.leaders[0].attributes == ("x0", "x1")
    assert (costs["x0",], costs["x0", "x1"], costs["x0", "x1", "x2"]) == (5, 5, 6)
    saved = json.loads(json.dumps(ranking.settings.to_dict()))
    assert {RankSettings.from_dict(saved)} == {ranking.settings}


def test_prices_of_models_are_passed_over_but_unknown_names_are_not():
    ranker = Ranker(TABLE, Y, other_names=["vendor"])
    with_model = RankSettings(costs={**BUNDLED, "Vendor": 9}, budget=5)
    assert ranker.rank(with_model).subsets == rank(costs=BUNDLED, budget=5).subsets
    assert SubsetChooser(with_model, other_names=["vendor"])(TABLE, Y)[0] == (0, 1)
    assert ranker.rank(RankSettings(costs={"vendor": 9})).subsets == rank().subsets
    with pytest.raises(DstuiError, match=r"'vendr' has a price.*Did you mean 'vendor'"):
        ranker.rank(RankSettings(costs={"vendr": 9}))
    with pytest.raises(DstuiError, match="'Vendor' has a price"):
        Ranker(TABLE, Y).rank(with_model)


def test_step_values_that_round_to_chance_keep_their_order():
    ranking = rank(curve="step", c=1000, gamma=0.9, evaluate=[["x2"], ["x0", "x1"]])
    assert {subset.value for subset in ranking.subsets} == {0.5}
    order = [subset.attributes for subset in ranking.subsets]
    assert order.index(("x0",)) < order.index(("x2",)) < order.index(("x0", "x1"))


@pytest.mark.parametrize("curve", ["smooth", "step"])
def test_a_crossover_is_where_the_best_subset_changes(curve):
    ranking = rank(curve=curve, gamma=0.9)
    crossover = ranking.crossovers[0]
    assert (crossover.before, crossover.after) == (("x0",), ("x0", "x1"))
    for factor, best in (0.9, crossover.before), (1.1, crossover.after):
        gamma = gamma_for(crossover.examples * factor)
        assert rank(curve=curve, gamma=gamma).leaders[0].attributes == best
    assert {"x0", "x0 + x1"} <= {curve.name for curve in ranking.value_curves}
    assert len(ranking.value_curves) <= 4


def test_known_subsets_are_revalued_and_never_change_a_search():
    ranker, patient = Ranker(TABLE, Y), RankSettings(gamma=0.995)
    assert ranker.rank(RankSettings(gamma=0.8), depth="known").leaders[0].attributes == ("x0",)
    known = ranker.rank(patient, depth="known")
    assert known.leaders[0] == rank(gamma=0.995).leaders[0]
    assert not known.exact
    required = ranker.rank(replace(patient, require=("x4",)), depth="known")
    assert required.leaders[0].attributes == ("x0", "x1", "x4")
    ranker.rank(RankSettings(seed=3, curve="step"))
    assert ranker.rank(patient) == rank(gamma=0.995)


@pytest.mark.parametrize("reports", [1, 3, 7])
def test_a_cancelled_call_leaves_the_ranker_sound(reports):
    seen = []

    def listen(progress):
        seen.append(progress)
        if len(seen) == reports:
            monitor.stop.set()

    monitor, ranker = Monitor(listen), Ranker(TABLE, Y)
    with pytest.raises(Cancelled):
        ranker.rank(RankSettings(), monitor=monitor)
    assert len(seen) == reports
    seen = []
    assert ranker.rank(RankSettings(), monitor=Monitor(seen.append)) == rank()
    assert [p.done for p in seen] == sorted(p.done for p in seen)
    assert (seen[-1].stage, seen[-1].done) == ("Rank subsets", seen[-1].total)


def test_a_ranking_survives_json():
    ranking = rank(costs=COSTS, budget=6, evaluate=[["x4"]], gamma=1)
    saved = json.dumps(ranking.to_dict(), allow_nan=False)
    assert Ranking.from_dict(json.loads(saved)) == ranking


def test_a_horizon_past_the_table_and_a_sample_are_reported(monkeypatch):
    assert rank(gamma=gamma_for(400)).warnings == ()
    assert "the 400 rows" in rank(gamma=0.999).warnings[0]
    monkeypatch.setattr(study, "MAX_ROWS", 150)
    assert "150 of the 400 rows" in rank().warnings[0]


@pytest.mark.parametrize(
    "values",
    [[[0], [0]], [[np.nan, 1], [np.nan, 2], [np.nan, 2]], np.arange(4 * 1200).reshape(4, 1200)],
    ids=["constant", "gaps", "wide"],
)
@pytest.mark.parametrize("curve", ["smooth", "step"])
def test_degenerate_tables_give_finite_rankings(values, curve):
    ranker = Ranker(slow.coded(values, nominal=False), np.arange(len(values)) % 2)
    ranking = ranker.rank(RankSettings(curve=curve), depth="beam")
    assert ranking.leaders
    assert ranking.no_gain
    assert json.dumps(ranking.to_dict(), allow_nan=False)


def test_learning_curves_agree_on_a_simple_concept():
    curves = Ranker(TABLE, Y).learning_curves(["x0"], RankSettings(c=3))
    smooth, step, measured = curves
    assert [curve.name for curve in curves] == ["smooth", "step", "ID* measured"]
    assert (step.x[1:3], step.y[:2]) == ((12, 12), (0.5, 0.5))
    assert measured.y[0] < 0.6
    assert [smooth.y[-1], step.y[-1]] == pytest.approx([measured.y[-1]] * 2, abs=0.03)


def test_the_fitted_constant_puts_the_step_halfway_up_the_measured_curve():
    # A learner has met half of 100 equally likely values after 100 ln 2 examples.
    values = np.arange(3000)[:, None] % 100
    ranking = Ranker(slow.coded(values), values[:, 0] % 2).rank(RankSettings(c="auto"))
    assert ranking.c == pytest.approx(np.log(2), rel=0.25)


def test_the_chooser_finds_the_leaders_and_is_a_plain_value():
    chooser = SubsetChooser(RankSettings(top=2, costs=COSTS))
    assert chooser(TABLE, Y) == [(0, 1), (0,)]
    assert chooser(TABLE, np.zeros_like(Y)) != []
    twin = SubsetChooser(RankSettings(top=2, costs=dict(reversed(COSTS.items()))))
    assert {chooser} == {twin, pickle.loads(pickle.dumps(chooser))}
    assert repr(twin) == repr(chooser)


@pytest.mark.parametrize(("given", "examples"), [({}, 150), ({"gamma": 0.99}, 100)])
def test_every_route_is_for_the_tables_own_size_unless_a_number_is_named(
    given, examples, capsys, here
):
    iris, gamma = read_table("iris"), gamma_for(examples)
    run = build_run(iris, learners="quick", n_repeats=1, n_jobs=1, **given)
    selector = BiasSelector(random_state=0, **given).fit(iris.X, iris.y)
    assert run.ranking.settings.gamma == selector.ranking_.settings.gamma == gamma
    flags = [f"--{name}={value}" for name, value in given.items()]
    assert main(["build", "iris", "--pool=quick", "--repeats=1", "--jobs=1", "-o=r", *flags]) == 0
    for command in ["rank", "iris", *flags], ["report", "r.dstui"]:
        assert main(command) == 0
        assert f"Subsets for {examples} examples" in capsys.readouterr().out


def test_examples_and_gamma_are_inverses():
    assert gamma_for(100) == 0.99
    assert examples_for(0.99) == pytest.approx(100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gamma": 1.5}, "at most 1"),
        ({"gamma": float("nan")}, "gamma is nan"),
        ({"curve": "smoth"}, "Did you mean 'smooth'"),
        ({"c": 0}, "above 0"),
        ({"top": 0}, "1 or more"),
        ({"seed": -1}, "seed cannot be -1"),
        ({"horizon": 5, "predict_at": 5}, "only one"),
        ({"budget": 1}, "no column has a cost"),
        ({"costs": {"x0": -1}}, "cost of 'x0'"),
        ({"require": ["x0"], "forbid": ["X0"]}, "both required and forbidden"),
        ({"require": "x00"}, "Did you mean 'x0'"),
        ({"forbid": TABLE.schema.names}, "Every column is forbidden"),
        ({"require": ["x0"], "costs": COSTS, "budget": 1}, "cost 5, over the budget"),
        ({"forbid": ["x3", "x4"], "costs": COSTS, "budget": 0}, "Raise it to 0.1"),
    ],
)
def test_bad_settings_are_explained(options, message):
    with pytest.raises(DstuiError, match=message):
        rank(**options)


def test_bad_tables_are_explained():
    with pytest.raises(DstuiError, match="one class"):
        Ranker(TABLE, np.zeros_like(Y)).rank(RankSettings())
    with pytest.raises(DstuiError, match="400 rows, but 3 groups"):
        Ranker(TABLE, Y, stakes=Stakes(groups=np.arange(3)))
    with pytest.raises(DstuiError, match="a table or a knowledge file"):
        Ranker(None, None)


def test_a_table_without_inputs_has_an_empty_ranking():
    assert Ranker(TABLE.columns([]), Y).rank(RankSettings()).subsets == ()
