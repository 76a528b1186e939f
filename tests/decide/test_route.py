"""Routes on made tables whose best route is known."""

import dataclasses
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from dstui import read_table
from dstui.decide.route import judge as judging
from dstui.decide.route import learn, search, study
from dstui.decide.route.judge import RouteInputs
from dstui.decide.route.learn import learn_routes
from dstui.decide.route.steps import ANSWER, DOUBT, Condition, Move
from dstui.decide.route.words import Wording, summary
from dstui.decide.sources import Source, sources_of
from dstui.errors import Cancelled, DstuiError
from dstui.examples import EXAMPLE_PRICES, locate
from dstui.experiments.domains import clinic as example_clinic
from dstui.prices import priced, read_prices
from dstui.progress import Monitor
from dstui.stakes import Stakes
from dstui.tables.coding import code


@dataclasses.dataclass
class Case:
    frame: pd.DataFrame
    y: np.ndarray
    prices: dict
    said: dict = dataclasses.field(default_factory=dict)
    reads: dict | None = None

    def __post_init__(self):
        self.table, self.labels = code(self.frame), list("abcde"[: self.y.max() + 1])
        self.models = list(self.said)
        self.sources = sources_of(priced(self.prices), list(self.frame), self.models, self.reads)
        parts = (np.stack(part, axis=1) for part in zip(*self.said.values(), strict=True))
        self.inputs = RouteInputs.of(self.table, *parts)
        self.everything = np.ones((len(self.y), len(self.sources)), dtype=bool)

    def learned(self, **options):
        given = self.inputs, self.y, self.sources, self.table.schema, self.labels
        return learn_routes(*given, models=self.models, **options)

    def followed(self, routes, route):
        return routes.follow(route, self.inputs, self.everything)


def answering(rng, y, chance, n_classes=3, tells=True):
    """A model that is right with this chance, and `tells` it as its confidence."""
    chance = np.broadcast_to(chance, len(y))
    wrong = (y + rng.integers(1, n_classes, len(y))) % n_classes
    answers = np.where(rng.random(len(y)) < chance, y, wrong)
    stated, flags = chance[:, None] if tells else 1.0, np.eye(n_classes)[answers]
    return answers, flags * stated + (1 - flags) * (1 - stated) / (n_classes - 1)


def vendors(seed, n=1200):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    said = {"cheap": answering(rng, y, rng.uniform(0.4, 1, n)), "dear": answering(rng, y, 0.97)}
    said["dear"][0][rng.random(n) < 0.02] = -1
    return Case(pd.DataFrame(index=range(n)), y, {"cheap": 1, "dear": 10}, said)


def clinic(seed, n=800):
    """A free column, a bundle, a useless test, and a fitted model that reads the bundle."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 4)), columns=["age", "iron", "salt", "scan"])
    y = (2 * frame.age + 2 * frame.iron * np.sign(frame.salt) > 0).to_numpy().astype(int)
    frame["ward"] = rng.choice(["east", "west", None], n)
    frame.loc[rng.random(n) < 0.03, "iron"] = np.nan
    prices = {"blood": {"columns": ["iron", "salt"], "cost": 5}, "scan": 20}
    return Case(frame, y, prices, {"tree": answering(rng, y, 0.8, 2)}, {"tree": ["age", "iron"]})


@pytest.fixture(scope="module")
def among_vendors():
    return vendors(0).learned(spend=4.321)


@pytest.fixture(scope="module")
def among_tests():
    return clinic(0).learned()


@pytest.fixture(params=["among_vendors", "among_tests"])
def either(request):
    """Routes, and new rows for them."""
    case = (vendors if request.param == "among_vendors" else clinic)(1, 300)
    return request.getfixturevalue(request.param), case


def test_the_dear_model_is_asked_only_when_the_cheap_one_is_unsure(among_vendors):
    route, new = among_vendors.chosen(4.321), vendors(1, 5000)
    assert route.sentences[0] == "Ask cheap."
    assert route.sentences[1].startswith("If under ")
    assert route.sentences[1].endswith("% sure, ask dear.")
    followed, unsure = new.followed(among_vendors, route), new.inputs.confidence(0) < 0.6
    assert followed.spent[unsure].mean() > 8 > 3 > followed.spent[~unsure].mean()
    assert 0.93 * 4.321 < route.spend <= 4.321
    assert followed.spent.mean() == pytest.approx(4.321, rel=0.1)
    # Sending the least sure third to the dear model makes 85%.
    assert route.interval[0] < (followed.classes == new.y).mean() < route.interval[1]
    assert route.accuracy > 0.82
    assert among_vendors.beats_fixed
    assert not route.is_fixed_set


def test_each_model_alone_is_its_own_answers(among_vendors):
    case, (cheap, dear, together) = vendors(0), among_vendors.alone
    assert [(own.name, own.spend) for own in among_vendors.alone] == [
        ("cheap", 1),
        ("dear", 10),
        ("all sources", 11),
    ]
    right = (case.inputs.answers == case.y[:, None]).mean(axis=0)
    assert [cheap.accuracy, dear.accuracy] == pytest.approx(right)
    assert together.accuracy > dear.accuracy
    assert among_vendors.best_single == dear
    route = among_vendors.chosen(5)
    assert among_vendors.saving(route) == pytest.approx(1 - route.spend / 10)
    assert "The best single source, dear, gets 9" in summary(among_vendors, route)[1]
    assert f"saves {among_vendors.saving(route):.0%}" in summary(among_vendors, route)[1]
    thrifty = among_vendors.chosen(1.5)
    lost = 100 * (dear.accuracy - thrifty.accuracy)
    assert summary(among_vendors, thrifty)[1].endswith(f"% and gives up {lost:.1f} points.")


def test_the_frontier_rises_and_its_steps_add_up(either):
    routes, _ = either
    assert len(routes.frontier) > 20
    for cheaper, dearer in pairwise(routes.frontier):
        assert cheaper.spend < dearer.spend
        assert cheaper.accuracy <= dearer.accuracy
    assert routes.chosen() in routes.landmarks()
    for route in routes.frontier:
        prices = [sum(routes.sources[i].price for i in step.buys) for step in route.steps]
        assert np.dot(prices, [step.share for step in route.steps]) == pytest.approx(route.spend)
        assert sum(step.stopping for step in route.steps) == pytest.approx(1)
        right = sum(step.stopping * (step.right or 0) for step in route.steps)
        assert right == pytest.approx(route.accuracy)


def test_a_source_that_was_not_asked_never_changes_a_prediction(either):
    routes, case = either
    rng, changes = np.random.default_rng(0), 0
    for route in routes.landmarks():
        have = rng.random(case.everything.shape) < rng.choice([0.7, 1])
        before = routes.follow(route, case.inputs, have)
        values, answers, chances = (np.copy(part) for part in list(vars(case.inputs).values())[:3])
        for i, source in enumerate(case.sources):
            unasked = np.array([source.name not in asked for asked in before.asked])
            assert have[~unasked, i].all()
            values[np.ix_(unasked, source.columns)] = rng.choice([np.nan, -1e9, 0.3])
            answers[np.ix_(unasked, source.models)] = rng.choice([-1, 0, 99])
            chances[np.ix_(unasked, source.models)] = rng.choice([np.nan, 0, 1])
            have[unasked & (before.next != source.name), i] ^= True
            changes += unasked.sum()
        after = routes.follow(route, RouteInputs(values, answers, chances), have)
        np.testing.assert_equal(vars(after), vars(before))
    assert changes > 1000


def test_rows_go_round_until_they_are_settled(either):
    routes, case = either
    route, have = routes.frontier[len(routes.frontier) * 3 // 4], ~case.everything
    followed, fetched = routes.follow(route, case.inputs, have), [[] for _ in case.y]
    assert not followed.spent.any()
    assert followed.chances.sum(axis=1) == pytest.approx(1)
    while len(rows := np.flatnonzero(pd.notna(followed.next))):
        names = [source.name for source in case.sources]
        for row, source in zip(rows, map(names.index, followed.next[rows]), strict=True):
            assert have[row, list(case.sources[source].needs)].all()
            fetched[row].append(names[source])
            have[row, source] = True
        followed = routes.follow(route, case.inputs, have)
    np.testing.assert_equal(vars(followed), vars(case.followed(routes, route)))
    assert followed.asked.tolist() == fetched
    assert len(set(map(tuple, fetched))) > 1
    assert followed.spent == pytest.approx(have @ [source.price for source in case.sources])
    for rows in (np.array([7]), np.array([], dtype=int)):
        few = routes.follow(route, case.inputs.rows(rows), have[rows])
        assert few.chances == pytest.approx(followed.chances[rows])


def test_a_bundle_is_paid_once_and_a_useless_test_never(among_tests):
    new = clinic(1, 2000)
    followed = new.followed(among_tests, among_tests.chosen())
    assert set(map(tuple, followed.asked)) == {(), ("blood", "tree")}
    assert set(followed.spent) == {0, 5}
    # Age alone gets 75%.
    assert (followed.classes == new.y).mean() > among_tests.chosen().interval[0] > 0.8
    assert among_tests.chosen(0).sentences == ("Buy nothing, and answer from what is free.",)
    assert (among_tests.alone[0].name, among_tests.alone[0].spend) == ("tree", 5)


def test_a_free_column_says_whom_to_ask_first():
    def made(seed, n):
        rng = np.random.default_rng(seed)
        y, language = rng.integers(3, size=n), rng.choice(["en", "fr", "zh"], n)
        said = {
            "east": answering(rng, y, np.where(language == "zh", 0.95, 0.5), tells=False),
            "west": answering(rng, y, np.where(language == "zh", 0.5, 0.95), tells=False),
        }
        frame = pd.DataFrame({"length": rng.random(n), "language": language})
        return Case(frame, y, {"east": 2, "west": 2}, said)

    routes, new = made(0, 600).learned(), made(1, 2000)
    assert set(routes.chosen(2).sentences) == {
        "If language is zh, ask east.",
        "If language is not zh, ask west.",
    }
    assert routes.chosen().spend <= 2
    assert (new.followed(routes, routes.chosen(2)).classes == new.y).mean() > 0.93


def test_when_every_row_needs_the_same_the_route_is_a_fixed_set():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=400)
    said = {"good": answering(rng, y, 0.95, tells=False), "bad": answering(rng, y, 1 / 3)}
    routes = Case(pd.DataFrame(index=range(400)), y, {"good": 3, "bad": 1}, said).learned()
    assert routes.chosen().sentences == ("Ask good.",)
    assert routes.chosen().is_fixed_set
    assert not routes.beats_fixed
    assert summary(routes, routes.chosen())[-1].startswith(
        "No route clearly beats buying the same for every row: good, which gets 9"
    )


@pytest.mark.parametrize("seed", range(4))
def test_with_shuffled_labels_nothing_is_bought(seed):
    case = (vendors, clinic)[seed % 2](seed, 200)
    np.random.default_rng(seed).shuffle(case.y)
    routes = case.learned(spend=8)
    for route in (routes.chosen(), routes.chosen(8)):
        assert route.spend == 0
        assert route.sentences[0].startswith("Buy nothing")
        assert not case.followed(routes, route).spent.any()
    assert summary(routes, route)[-1] == "Nothing that has a price is clearly worth buying."


def test_a_gain_that_is_only_rounding_buys_nothing():
    case = vendors(0, 200)
    splits = learn._splits(case.y, Stakes(), 0)
    given = case.inputs, case.table.schema, case.y, 3, case.sources, Stakes(), [np.arange(200)]
    own = study.SourceTrials(study.Problem(*given, lambda: None), np.arange(200), splits)
    list(own.try_sets())
    assert search.RouteSearch(own, Monitor()).fixed(11)
    for held in [(0,), (1,), (0, 1)]:
        losses = own.trials[()].losses - 1e-6
        own.trials[held] = dataclasses.replace(own.trials[held], losses=losses)
    assert not search.RouteSearch(own, Monitor()).fixed(11)


def test_dear_mistakes_are_avoided_and_counted():
    def made(seed, n):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 2)), columns=["age", "x"])
        return Case(frame, (frame.age + frame.x > 2).to_numpy().astype(int), {"x": 1})

    stakes, case = Stakes(np.array([1.0, 30.0])), made(1, 5000)
    plain, careful = made(0, 1000).learned(), made(0, 1000).learned(stakes=stakes)
    found = [case.followed(own, own.chosen(0.1)).classes for own in (plain, careful)]
    assert found[1][case.y == 1].mean() > found[0][case.y == 1].mean() + 0.2
    weighted = np.average(found[1] == case.y, weights=stakes.weights(case.y))
    assert careful.chosen(0.1).interval[0] < weighted < careful.chosen(0.1).interval[1]
    assert "the answer's expected cost is over" in careful.chosen(0.1).sentences[1]


def test_a_column_that_only_names_the_group_is_not_bought():
    rng = np.random.default_rng(0)
    groups = np.arange(20).repeat(15)
    frame = pd.DataFrame({"patient": groups.astype(str)})
    case = Case(frame, rng.permutation(20)[groups] % 2, {"patient": 1})
    assert case.learned().chosen().accuracy > 0.95
    assert case.learned(stakes=Stakes(groups=groups)).chosen().spend == 0


@pytest.mark.parametrize("in_time", [False, True])
def test_a_fold_is_measured_without_its_own_labels(in_time):
    """With many sources, so that the shortlist must be blind to them too."""
    rng, plans = np.random.default_rng(0), []
    frame = pd.DataFrame(rng.normal(size=(150, 6))).add_prefix("x")
    case = Case(frame, (frame.x0 + frame.x1 > 0).to_numpy().astype(int), dict.fromkeys(frame, 1))
    stakes = Stakes(times=np.arange(150.0) if in_time else None)
    splits = learn._splits(case.y, stakes, 0)
    seen, asked = splits[2]
    assert not in_time or all(past.max() < later.min() for past, later in splits)
    for y in (case.y, np.where(np.isin(np.arange(150), seen), case.y, 1 - case.y)):
        given = case.inputs, case.table.schema, y, 2, case.sources, stakes, [seen]
        own = study.SourceTrials(
            study.Problem(*given, lambda: None), seen, learn._within(seen, splits)
        )
        sets = list(own.try_sets())
        chances = [own.chances(held, asked) for held in sets]
        plans.append((sets, search.RouteSearch(own, Monitor()).plans([1.5, 2]), chances))
    np.testing.assert_equal(*plans)
    assert all(plans[0][1])


def test_of_many_columns_those_that_matter_together_are_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(600, 6))).add_prefix("x")
    y = (frame.x2 ^ frame.x5).to_numpy()
    route = Case(frame, y, dict.fromkeys(frame, 1)).learned()
    assert route.chosen().accuracy == 1
    assert {i for step in route.chosen().steps for i in step.buys} == {2, 5}


def test_routes_are_plain_data_and_repeat_for_a_seed(among_vendors, among_tests, monkeypatch):
    def plain(value):
        if dataclasses.is_dataclass(value):
            assert value.__dataclass_params__.frozen
            return {own.name: plain(getattr(value, own.name)) for own in dataclasses.fields(value)}
        if type(value) is tuple:
            return [plain(own) for own in value]
        assert type(value) in (str, int, float, bool, type(None)) or value.dtype.kind in "fi"
        assert not isinstance(value, np.generic)
        return value

    assert any(judge["trees"] for judge in plain(among_tests)["judges"])
    np.testing.assert_equal(plain(vendors(0).learned(spend=4.321)), plain(among_vendors))
    new = clinic(1, 50)
    before = new.followed(among_tests, among_tests.chosen())
    for name in ("BEND", "FLOOR", "TRUST_KNOTS", "MIX_UP_KNOTS", "MOST_VALUES", "PULL_ON_TRUST"):
        monkeypatch.setattr(judging, name, 3)
    np.testing.assert_equal(vars(new.followed(among_tests, among_tests.chosen())), vars(before))


def test_progress_runs_to_its_end_and_can_be_stopped():
    heard = []
    vendors(0, 100).learned(monitor=Monitor(heard.append))
    assert [own.done for own in heard] == sorted(own.done for own in heard)
    assert (heard[0].done, heard[-1].done) == (0, heard[0].total)
    monitor = Monitor(lambda progress: progress.done == 3 and monitor.stop.set())
    with pytest.raises(Cancelled):
        vendors(0, 100).learned(monitor=monitor)


def test_what_cannot_be_done_is_explained(among_vendors):
    with pytest.raises(DstuiError, match=r"as little as 0\.5 a row\. The cheapest costs 1, so"):
        among_vendors.chosen(0.5)
    with pytest.raises(DstuiError, match="spend cannot be -1"):
        among_vendors.chosen(-1)
    case = vendors(0, 30)
    with pytest.raises(DstuiError, match="cannot be measured on 2 groups"):
        case.learned(stakes=Stakes(groups=np.arange(30) % 2))
    with pytest.raises(DstuiError, match="Nothing has a price"):
        dataclasses.replace(case, prices={}).learned()


@pytest.mark.parametrize("n_rows", [4, 40])
def test_odd_tables_give_a_route(n_rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"same": 1.0, "empty": np.nan, "huge": rng.normal(size=n_rows) * 1e200})
    frame["spike"] = np.r_[[0.0] * (n_rows - 2), 1, 2]
    y = np.r_[np.arange(n_rows - 1) % 2, 3]
    silent = np.full(n_rows, -1), np.full((n_rows, 4), 0.25)
    said = {"silent": silent, "oracle": (y, np.eye(4)[y])}
    case = Case(frame, y, {"silent": 1, "oracle": 0, "empty": 2}, said)
    routes = case.learned()
    followed = case.followed(routes, routes.chosen())
    assert np.isfinite(followed.chances).all()
    assert not followed.spent.any()
    assert n_rows == 4 or set(map(tuple, followed.asked)) == {("oracle",)}


def test_the_regression_has_the_slope_of_its_scores():
    case, rng = clinic(0, 30), np.random.default_rng(0)
    columns = [judging.ColumnTerms.of(i, own, i == 4) for i, own in enumerate(case.table.values.T)]
    said = [judging.ModelTerms.of(0, case.inputs).numbers(case.inputs)] * 2
    design = judging.Design(
        [own.numbers(case.inputs) for own in columns], said, judging.MIX_UP_KNOTS, 30, 2
    )
    matrix = np.array([design.scores(unit).ravel() for unit in np.eye(len(design.pull))])
    errors = rng.normal(size=(30, 2))
    assert design.slope(errors) == pytest.approx(matrix @ errors.ravel())


def test_the_bundled_example_is_what_its_script_makes_and_has_prices():
    assert locate("clinic").read_text() == example_clinic().to_csv(index=False)
    table = read_table("clinic")
    assert (table.y.name, table.warnings, table.set_aside) == ("diagnosis", [], [])
    prices = priced(read_prices(EXAMPLE_PRICES["clinic"]), list(table.X))
    assert [own.name for own in prices] == ["blood test", "ecg", "scan", "xray"]


def test_steps_read_as_sentences():
    frame = pd.DataFrame({"age": [1.0, 2], "town": ["Ely", "Rye"]})
    frame["day"] = pd.to_datetime(["2020-01-01", "2021-01-01"])
    sources = Source("a", 1, models=(0,)), Source("b", 2, models=(1,)), Source("c", 3, (), (0,))
    wording = Wording(sources, code(frame).schema, ["no", "yes"], False, True)
    aged = Condition(0, 60, False), Condition(0, 40, False, holds=False)
    plan = (
        Move((), (0,), conditions=(*aged, Condition(1, 1, True, holds=False))),
        Move((), (1, 2), conditions=(Condition(2, 18262.5, False, holds=False),)),
        Move((0,), (0, 1), 0.005, (Condition(ANSWER, 1, True), Condition(DOUBT, 0.45, False))),
    )
    assert [wording.move(plan, i) for i in range(3)] == [
        "If age is over 40 but at most 60 and town is not Rye, ask a.",
        "If day is after 2020-01-01, get b and c.",
        "After a: if the answer so far is yes and at least 55% but under 99.5% sure, ask b.",
    ]
