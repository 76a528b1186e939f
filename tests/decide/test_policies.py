"""Every way of deciding: its chances, what it asks, and what a saved run keeps of it."""

from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dstui import DynamicSelectionClassifier, build_run, open_run
from dstui.decide import decider, lessons
from dstui.decide.calibration import Calibration
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers, Rule
from dstui.decide.recipe import RECIPE
from dstui.insight import broad, insight
from dstui.learners.model import Model
from dstui.progress import Monitor
from dstui.reports.run_page import run_document
from dstui.runs.listing import own_listing
from dstui.selection.history import DECLINED, History
from dstui.settings import RULES
from dstui.stored import stored
from tests.made import audited, columns_of_noise, parts

NEW = parts(40, seed=5)


def rare_illness(rows, seed):
    rng = np.random.default_rng(seed)
    frame = columns_of_noise(rows, seed).iloc[:, :3]
    return frame, np.where(rng.logistic(size=rows) < 1.3 * frame.x0 - 3.8, "ill", "well")


@pytest.fixture(scope="module")
def run():
    X, y = rare_illness(2_000, 0)
    return build_run(X.assign(health=y), learners="quick", n_repeats=1).compared()


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_has_real_chances_the_same_in_compare_and_in_predicting(run, rule):
    (new, truth), model = rare_illness(6_000, 1), run.classifier.set_params(rule=rule)
    chances, explained = model.predict_proba(new), model.explain(new)
    auc = roc_auc_score(truth == "ill", chances[:, 0])
    assert auc > 0.75
    assert run.comparison.methods[rule].auc == pytest.approx(auc, abs=0.06)
    assert chances[:, 0].mean() == pytest.approx((truth == "ill").mean(), abs=0.01)
    assert (
        explained["confidence"] == chances[range(6_000), 1 * (model.predict(new) == "well")]
    ).all()


def test_cvm_is_the_very_model_that_it_chose(run):
    new, model = rare_illness(200, 1)[0], run.classifier
    chosen = run.history.names[run.history.totals.argmax()]
    alone = model.set_params(rule=chosen).predict_proba(new)
    assert (model.set_params(rule="cvm").predict_proba(new) == alone).all()
    assert len({round(run.comparison.methods[rule].log_loss, 6) for rule in RULES}) == 4


@pytest.mark.parametrize(("rule", "asked"), [("logistic", 1), ("cvm", 1), ("dw", 4), ("SAM", 4)])
def test_a_model_that_nothing_needs_is_not_asked(rule, asked, monkeypatch):
    frame = parts(300)
    model = DynamicSelectionClassifier(
        "quick", n_repeats=1, sam_member=rule == "SAM", random_state=0
    )
    model.fit(frame.iloc[:, :3], frame.result).set_params(rule=rule)
    calls, ask = [], Model.ask
    monkeypatch.setattr(Model, "ask", lambda *given: calls.append(1) or ask(*given))
    answers = model.predict(NEW)
    assert len(calls) == asked
    assert (answers == model.explain(NEW)["prediction"]).all()


@pytest.mark.parametrize("miss_costs", [None, {"fail": 3}])
def test_opening_learns_nothing_so_new_constants_change_no_run(miss_costs, here, monkeypatch):
    def seen(run):
        model = run.classifier
        chances = [model.set_params(rule=r).predict_proba(NEW).tolist() for r in (*RULES, "k-NN")]
        return chances, model.locate(NEW).to_dict(), run_document(run, "held-out")

    options = {"learners": "quick", "n_repeats": 1, "miss_costs": miss_costs}
    built = build_run(parts(400), **options).compared()
    built.save("r.dstui")
    before = seen(built)
    numbers = [f.name for f in fields(RECIPE) if type(getattr(RECIPE, f.name)) in (int, float)]
    monkeypatch.setattr(
        lessons, "RECIPE", replace(RECIPE, **{n: 3 * getattr(RECIPE, n) for n in numbers})
    )
    assert seen(build_run(parts(400), **options))[0] != before[0]
    for module, name in (Calibration, "learn"), (broad, "grow"), (insight, "find_segments"):
        monkeypatch.setattr(module, name, None)
    for kind in decider.POLICIES.values():
        monkeypatch.setattr(kind, "learn", None)
    assert seen(open_run("r.dstui")) == before


def test_a_new_policy_is_saved_and_held_out_with_no_other_change(here, monkeypatch):
    @stored
    class Commonest(Rule):
        shares: np.ndarray

        @classmethod
        def learn(cls, history, lessons, granularity):
            return cls(np.bincount(history.y) / len(history.y))

        def decide(self, poll):
            chances = np.tile(self.shares, (len(poll.answers), 1))
            return Answers(chances.argmax(axis=1), chances)

    monkeypatch.setitem(decider.POLICIES, "commonest", Commonest)
    build_run(parts(91), learners="quick", n_repeats=1).save("r.dstui")
    again = open_run("r.dstui")
    assert set(again.classifier.set_params(rule="commonest").predict(NEW)) == {"fail"}
    assert len(own_listing(again, "commonest", Monitor())) == 91


def test_a_model_that_declines_is_wrong_there_and_the_others_answer():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=600)
    answers = np.c_[
        np.where(np.arange(600) % 4, y, DECLINED), np.where(rng.random(600) < 0.7, y, 0)
    ]
    chances = np.where(answers[..., None] == DECLINED, 1 / 3, np.eye(3)[answers]).astype(np.float32)
    history = History(("shy", "bold"), y, answers[None], chances[None], answers, answers)
    assert history.accuracy[0] == 0.75
    for costs in None, np.array([1.0, 1.2, 1.0]):
        under = Decider.of(history).under(costs)
        poll = under.poller.poll(answers, chances, answers)
        assert (poll.answers[::4, 0] == DECLINED).all()
        assert (under.held_out.local_accuracy(poll.answers)[::4, 0] == 0).all()
        assert under.decide(poll, "shy").classes.min() >= 0
        for rule in "dw", "ds", "sam":
            assert (under.decide(poll, rule).classes[::4] == answers[::4, 1]).all()


def test_the_headline_allows_for_having_chosen_the_best_of_many():
    """Twelve models that are all right 70% of the time, on 55 rows."""
    found = [audited(columns_of_noise(55, seed), [0.3] * 12, seed) for seed in range(60)]
    assert np.mean([one.overall.accuracy.max() for one in found]) > 0.78
    assert np.mean([one.headline[0] for one in found]) == pytest.approx(0.7, abs=0.02)
    clear = audited(columns_of_noise(2_000, 0), [0.1] + [0.3] * 11, 0)
    assert clear.headline[0] == pytest.approx(clear.overall.accuracy[0])
