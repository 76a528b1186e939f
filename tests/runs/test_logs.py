"""Logs as they really are: some answers, some labels, and calls that fail."""

import json

import numpy as np
import pandas as pd
import pytest

from dstui import DstuiError, build_run, open_run
from dstui.cli.main import main
from dstui.reports.run_page import run_document
from dstui.selection.strata import Feature, Strata
from tests.made import VENDOR_PRICES, vendors

MODELS = list(VENDOR_PRICES)
WHOLE, NEW = vendors(3_000, 0), vendors(3_000, 1)


def unasked(frame, model, rows):
    columns = [model, f"{model}_confidence"]
    return frame.assign(**{name: frame[name].mask(rows) for name in columns})


def reported(frame, **settings):
    document = run_document(build_run(frame, predictions=MODELS, **settings), "held-out")
    return document, {own["name"]: own for own in document["models"]}


def real(frame, model):
    return (frame[model] == frame["label"]).mean()


def routed(frame, spend=4, prices=VENDOR_PRICES):
    return build_run(frame, costs=prices, spend=spend)


@pytest.fixture(scope="module")
def route():
    return routed(WHOLE)


def test_a_model_that_was_not_asked_was_not_wrong(route):
    log = unasked(WHOLE, "large", np.random.default_rng(0).random(len(WHOLE)) > 0.3)
    _, models = reported(log)
    assert models["large"]["asked"] == pytest.approx(0.3, abs=0.03)
    assert models["large"]["accuracy"] == pytest.approx(real(WHOLE, "large"), abs=0.02)
    right = [(run.classifier.predict(NEW) == NEW["label"]).mean() for run in (route, routed(log))]
    assert right[1] > right[0] - 0.01


def test_the_rows_that_a_model_was_not_asked_do_not_make_it_seem_fitted():
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"label": rng.integers(2, size=1_500)})
    log["size"] = (log["label"] + rng.normal(size=len(log))).round(2)
    answers = log["label"].mask(rng.random(len(log)) < 0.06, 1 - log["label"])
    log["new"] = answers.astype(str).where(rng.random(len(log)) < 0.65)
    log["old"] = (log["size"] > 0.5).astype(int)
    run = build_run(log, target="label", predictions=["new", "old"])
    assert run.history.accuracy[0] == pytest.approx(0.94, abs=0.02)


def test_no_gain_is_claimed_from_answers_that_the_log_lacks():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"label": rng.integers(2, size=600)})
    table["size"] = (table["label"] + rng.normal(size=len(table))).round(2)
    table["new"] = table["label"].mask(rng.random(len(table)) < 0.1, 1 - table["label"]).astype(str)
    for log, has_gain in (table, True), (table.assign(new=table["new"][:400]), False):
        run = build_run(log, target="label", predictions="new").compared()
        findings = run_document(run, "held-out")["findings"]
        assert any("likeliest" in finding for finding in findings) == has_gain


def test_silence_on_the_hard_rows_does_not_flatter():
    hard = WHOLE["small"] != WHOLE["middle"]
    log = unasked(WHOLE, "large", hard & (np.random.default_rng(0).random(len(WHOLE)) < 0.8))
    assert real(log.dropna(), "large") > real(WHOLE, "large") + 0.01
    assert reported(log)[1]["large"]["accuracy"] == pytest.approx(real(WHOLE, "large"), abs=0.01)


def test_a_cascade_claims_nothing_of_the_rows_that_it_kept_from_the_dear_model():
    log = unasked(WHOLE, "large", WHOLE["small_confidence"] > 0.7)
    document, models = reported(log)
    assert models["large"]["accuracy"] is None
    assert any("large" in finding and "ask" in finding for finding in document["findings"])
    run = routed(log)
    right = (run.classifier.predict(NEW) == NEW["label"]).mean()
    assert run.policy.route.accuracy == pytest.approx(right, abs=0.02)


def test_a_route_keeps_to_the_rows_with_evidence_though_the_model_is_nearly_free():
    log = unasked(WHOLE, "large", WHOLE["small_confidence"] > 0.7)
    log = log[["small", "small_confidence", "large", "large_confidence", "label"]]
    run = routed(log, 2, {"small": 1, "large": 0.01})
    asked = run.classifier.route(NEW)["asked"].map(lambda own: "large" in own)
    with_evidence = NEW["small_confidence"] <= 0.7
    assert asked[with_evidence].mean() > 0.7
    assert asked[~with_evidence].mean() < 0.1


def test_unlabelled_rows_give_the_regions_their_sizes():
    whole = vendors(12_000)
    disputed = whole[MODELS].nunique(axis=1) > 1
    kept = np.random.default_rng(0).random(len(whole)) < np.where(disputed, 0.6, 0.1)
    document, models = reported(whole.assign(label=whole["label"].where(kept)))
    assert (document["rows"], document["unlabelled_rows"]) == (kept.sum(), (~kept).sum())
    assert real(whole[kept], "small") < real(whole, "small") - 0.1
    for name in MODELS:
        assert models[name]["accuracy"] == pytest.approx(real(whole, name), abs=0.02)


def test_a_region_without_a_label_is_named():
    disputed = WHOLE[MODELS].nunique(axis=1) > 1
    document, models = reported(WHOLE.assign(label=WHOLE["label"].where(disputed)))
    assert models["small"]["accuracy"] is None
    assert any("No row has a label where" in finding for finding in document["findings"])


@pytest.mark.parametrize(("bare", "is_named"), [(45, False), (200, True)])
def test_a_few_rows_that_lack_a_label_by_luck_are_no_region(bare, is_named):
    place = np.arange(2_000)
    chosen = np.where(place < 1_000, place % 2 == 0, place % 6 == 0) & (place < 2_000 - bare)
    strata = Strata.of([Feature.amount("place", place * 1.0)], chosen)
    assert (strata.totals(chosen) == 0).any() == is_named


def test_a_route_learns_nothing_from_whether_a_test_was_ordered():
    def patients(seed):
        rng = np.random.default_rng(seed)
        ill = rng.random(3_000) < 0.4
        signs = {name: rng.normal(size=3_000) + s * ill for name, s in (("age", 1), ("xray", 1.5))}
        return pd.DataFrame(signs).assign(state=np.where(ill, "ill", "well"))

    shown, right = [], []
    for seed in 0, 3, 6, 9:  # few of the well are tested, so one table has two points of luck
        old, new, rng = patients(seed), patients(seed + 1), np.random.default_rng(seed + 2)
        ordered = rng.random(3_000) < np.where(old["state"] == "ill", 0.9, 0.15)
        run = build_run(old.assign(xray=old["xray"].where(ordered)), costs={"xray": 10}, spend=10)
        right.append((run.classifier.predict(new) == new["state"]).mean())
        shown.append(run.policy.route.accuracy)
    assert np.mean(right) > 0.805  # the best that can be had is 0.82
    assert np.mean(shown) == pytest.approx(np.mean(right), abs=0.02)


def test_what_comes_with_an_answer_is_bought_with_it(route):
    assert [source.name for source in route.policy.sources] == sorted(MODELS)
    waiting = route.classifier.route(NEW[[]].assign(id=1))
    assert waiting["next"].notna().all()
    assert (waiting["spent"] == 0).all()


def test_a_models_own_costs_are_its_price_and_what_is_spent():
    def with_costs(frame):
        lengths = np.random.default_rng(0).uniform(0.5, 1.5, len(frame))
        return frame.assign(**{f"{n}_cost": price * lengths for n, price in VENDOR_PRICES.items()})

    run, new = build_run(with_costs(WHOLE), spend=4), with_costs(NEW)
    prices = {source.name: source.price for source in run.policy.sources}
    assert prices == pytest.approx(VENDOR_PRICES, rel=0.02)
    answers = run.classifier.route(new)
    paid = [sum(new[f"{n}_cost"][row] for n in asked) for row, asked in answers["asked"].items()]
    assert answers["spent"].tolist() == pytest.approx(paid, rel=1e-5)


FAILURES = {
    "an exception": lambda rows: 1 / 0,
    "nothing": lambda rows: rows.iloc[:0],
    "an error's text": lambda rows: rows.assign(small="Error 503: unavailable"),
    "no confidence": lambda rows: rows.assign(small_confidence=np.nan),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_rows_go_on_when_a_source_is_down(route, failure):
    calls = []

    def fetch(name, rows):
        calls.extend((name, row) for row in rows.index)
        cells = NEW.loc[rows.index, [name, f"{name}_confidence"]]
        return FAILURES[failure](cells) if name == "small" else cells

    answers = route.classifier.route(NEW[[]], fetch)
    right = answers["prediction"] == NEW["label"]
    assert len(calls) == len(set(calls))
    assert answers["next"].isna().all()
    assert answers["error"].dropna().str.contains("small").sum() > 100
    assert right.mean() > real(NEW, "middle") - 0.01
    assert answers["confidence"].mean() == pytest.approx(right.mean(), abs=0.03)


def test_a_detour_uses_most_of_its_spend_though_one_source_is_nearly_free():
    run = routed(WHOLE, 2, VENDOR_PRICES | {"small": 1e-6})
    detour = next(own for own in run.policy.routes.detours if own.without == 1)
    spends = np.array(detour.spends)
    assert (spends[-6:-1] / spends[-5:]).min() > 0.7


def test_a_fetched_result_at_its_limit_is_a_number():
    level = np.random.default_rng(0).uniform(0, 300, 400).round(1)
    table = pd.DataFrame({"level": level, "label": np.where(level > 200, "ill", "well")})
    table["age"] = np.arange(400) % 37
    run = build_run(table, costs={"level": 5}, spend=5, known="level")
    results = pd.Series([">300", "<3", "250"])
    got = run.classifier.route(table[["age"]].head(3), lambda _, rows: results[rows.index])
    assert got["prediction"].tolist() == ["ill", "well", "ill"]
    assert got["error"].isna().all()


def test_a_file_that_goes_round_ends_though_every_call_fails(route, here):
    route.save("r.dstui")
    rows = pd.DataFrame({"id": range(20)})
    for _ in MODELS:
        rows.to_csv("rows.csv", index=False)
        assert main(["predict", "r.dstui", "rows.csv", "-o", "rows.out.csv"]) == 0
        rows = pd.read_csv("rows.out.csv", dtype=object)
        for name in MODELS:
            rows[name] = rows[name].mask(rows["next"] == name, "failed")
    rows.to_csv("rows.csv", index=False)
    assert main(["predict", "r.dstui", "rows.csv", "-o", "rows.out.csv"]) == 0
    assert pd.read_csv("rows.out.csv")["next"].isna().all()


def test_a_cancelled_fetch_keeps_what_was_paid_for(route):
    calls, stopped = [], []

    def fetch(name, rows):
        if calls and not stopped:
            stopped.append(True)
            raise KeyboardInterrupt
        calls.extend((name, row) for row in rows.index)
        return NEW.loc[rows.index, [name, f"{name}_confidence"]]

    with pytest.raises(KeyboardInterrupt) as stop:
        route.classifier.route(NEW[[]], fetch)
    answers = route.classifier.route(stop.value.rows, fetch)
    assert len(calls) == len(set(calls))
    assert answers.equals(route.classifier.route(NEW))


def test_a_line_for_each_row_and_model_reads_as_the_wide_table_does(here, capsys):
    wide = WHOLE[:600].rename_axis("item").reset_index()
    long = pd.concat(
        wide[["item", "label"]].assign(model=name, answer=wide[name]) for name in MODELS
    )
    long.sample(frac=1, random_state=0).to_csv("long.csv", index=False)
    with pytest.raises(DstuiError, match="--long model and --id item"):
        build_run("long.csv", predictions=["answer"])
    line = "build long.csv --predictions answer --long model --id item --json -o r.dstui"
    assert main(line.split()) == 0
    found = {own["name"]: own["accuracy"] for own in json.loads(capsys.readouterr().out)["models"]}
    assert found == pytest.approx({name: real(wide, name) for name in MODELS})
    assert sorted(open_run("r.dstui").history.names) == sorted(MODELS)


def test_classes_that_no_label_has_shown_yet_do_not_count_against_a_model():
    rng = np.random.default_rng(0)
    y = rng.integers(70, size=3_000)
    said = {
        name: np.where(rng.random(3_000) < 0.8, y, rng.integers(70, size=3_000)) for name in "ab"
    }
    table = "class " + pd.DataFrame({**said, "label": y}).astype(str)
    table.loc[100:, "label"] = None
    run = build_run(table, predictions=["a", "b"], nominal="label")
    for own in run_document(run, "held-out")["models"]:
        assert own["accuracy"] == pytest.approx(real(table[:100], own["name"]), abs=0.04)


@pytest.mark.parametrize(
    ("rows", "too_high"), [(NEW, False), (NEW.nsmallest(300, "small_confidence"), True)]
)
def test_neither_a_route_nor_its_spend_alarm_depends_on_the_unit_of_price(
    rows, too_high, here, capsys
):
    rows.to_csv("new.csv", index=False)
    steps = set()
    for unit in 1e-5, 100:
        run = routed(
            WHOLE[:800], 4 * unit, {name: price * unit for name, price in VENDOR_PRICES.items()}
        )
        run.save("run.dstui")
        steps.add(run.policy.route.sentences)
        main(["check", "run.dstui", "new.csv", "--json"])
        assert json.loads(capsys.readouterr().out)["spend"]["too_high"] == too_high
    assert len(steps) == 1
