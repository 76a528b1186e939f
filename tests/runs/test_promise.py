"""A promise on new rows: by simulation, and through every front end."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from dstui import DstuiError, build_run, open_run
from dstui.cli.main import main
from dstui.decide.policy import Answers
from dstui.decide.promise import Limit, Promise, upper_bound
from dstui.evidence import Evidence
from tests.made import VENDOR_PRICES, vendors

MODELS = list(VENDOR_PRICES)
OLD, NEW = vendors(2_000, 0), vendors(20_000, 1)


def errors(run, rows=NEW):
    answers = run.classifier.route(rows)
    return (answers["prediction"] != rows["label"]) & ~answers["to_person"]


def test_the_bound_is_clopper_and_pearsons():
    bound = upper_bound(np.arange(200) < 7, Evidence(np.ones(200)), 0.05)
    assert binom.cdf(7, 200, bound) == pytest.approx(0.05)


@pytest.mark.parametrize(("group", "least_used"), [(1, 0.7), (10, 0.4)])
def test_a_promise_fails_in_at_most_one_seed_of_twenty_and_uses_its_errors(group, least_used):
    """A row with a risk r, uniform up to a half, is wrong with that chance, as is its whole
    group."""
    left = []
    for rng in map(np.random.default_rng, range(200)):
        risk = rng.uniform(0, 0.5, 1_500 // group)
        y, risk = (np.repeat(own, group) for own in ((rng.random(len(risk)) < risk) * 1, risk))
        evidence = Evidence(np.ones(len(y)), np.arange(len(y)) // group if group > 1 else None)
        answers = Answers(np.zeros(len(y), int), np.c_[1 - risk, risk])
        left.append(
            Promise.tested([Limit(None, 0.05)], None, answers, y, evidence).limits[0].bar ** 2
        )
    assert np.mean(np.array(left) > 0.05) <= 0.08  # 0.05, and twice its standard error
    assert np.mean(left) > least_used * 0.05


@pytest.mark.parametrize("settings", [{"predictions": MODELS}, {"costs": VENDOR_PRICES}])
def test_it_holds_on_new_rows_and_outlives_saving_and_export(settings, here):
    run = build_run(OLD, max_errors=0.03, **settings)
    assert 0.012 < errors(run).mean() <= 0.03
    run.save("r.dstui")
    run.export("e.dstui")
    for name in "r.dstui", "e.dstui":
        assert errors(open_run(name)).equals(errors(run))


def test_fitted_models_never_learn_from_the_rows_that_test_it():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(1_500, 5))).assign(label=rng.choice(["a", "b"], 1_500))
    run = build_run(noise, max_errors=0.05, learners="quick", model="Gini tree")
    assert run.promise.automated < 0.2


def test_a_limit_for_one_class():
    run = build_run(OLD, predictions=MODELS, max_errors={"Fox": 0.03})
    assert 0.005 < errors(run)[NEW["label"] == "fox"].mean() <= 0.03
    with pytest.raises(DstuiError, match="Did you mean 'fox'"):
        build_run(OLD, predictions=MODELS, max_errors={"foxx": 0.03})


def test_a_dear_model_may_give_the_labels_and_be_the_last_source():
    def labelled_by_large(rows):
        return rows.drop(columns=["label", "large_confidence"])

    run = build_run(labelled_by_large(OLD), target="large", costs=VENDOR_PRICES, max_errors=0.05)
    answers = run.classifier.route(NEW.drop(columns=["label", "large", "large_confidence"]))
    asked = answers["asked"].map(lambda own: sum(map(VENDOR_PRICES.get, own)))
    assert answers["spent"].tolist() == (asked + 10 * answers["to_person"]).tolist()
    assert answers["spent"].mean() < 7
    assert ((answers["prediction"] != NEW["large"]) & ~answers["to_person"]).mean() <= 0.05


def test_with_a_time_the_latest_rows_test_it():
    run = build_run(OLD.assign(day=range(2_000)), predictions=MODELS, time="day", max_errors=0.05)
    reserved = run.dataset.training.reserved
    assert reserved[-1]
    assert (np.diff(reserved * 1) >= 0).all()


def test_too_few_labels_say_how_many_would_do():
    with pytest.raises(DstuiError, match="Too few labels to promise 1%") as error:
        build_run(OLD[:100], predictions=MODELS, max_errors=0.01)
    enough = int(str(error.value).partition("at least ")[2].split()[0].replace(",", ""))
    assert build_run(OLD[:enough], predictions=MODELS, max_errors=0.01).promise


def test_the_commands_give_it_and_check_it(here, capsys):
    OLD.to_csv("old.csv", index=False)
    NEW[:2_000].to_csv("new.csv", index=False)
    NEW[:2_000].assign(label=NEW["small"]).to_csv("changed.csv", index=False)

    def printed(line, code=0):
        assert main([*line.split(), "--json"]) == code
        return json.loads(capsys.readouterr().out)["promise"]

    promise = printed("build old.csv --predictions small,middle,large --max-errors 3% -o r.dstui")
    assert promise["errors"] < promise["interval"][1] <= promise["max_errors"] == 0.03
    assert promise["errors"] == pytest.approx(
        promise["automated"] * promise["errors_among_automated"]
    )
    assert printed("check r.dstui new.csv")["holds"]
    assert not printed("check r.dstui changed.csv", 1)["holds"]
