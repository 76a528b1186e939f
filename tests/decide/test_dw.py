"""DW against slow versions of its description in docs/methods/dw.md."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from dstui.decide.calibration import Entries
from dstui.decide.dw.local_weights import LocalBlend, LocalPool
from dstui.decide.dw.weighting import Correction, _pool_prior
from dstui.decide.lessons import Lessons
from dstui.decide.newton import likeliest
from dstui.decide.recipe import RECIPE
from dstui.selection.history import DECLINED, History
from dstui.stakes import Stakes
from dstui.store.old.decisions import released_lessons
from tests.made import histories


def slow_blend(history, pattern, probabilities):
    n = len(pattern)
    entries = [
        (np.exp(-(answers[i] != pattern).sum()) / history.n_repeats, p[i] - np.eye(len(p[i, 0]))[t])
        for answers, p in zip(history.answers, history.probabilities, strict=True)
        for i, t in enumerate(history.y)
    ]
    rows = sum(w for w, _ in entries) + 30
    mean = np.mean([e @ e.T for _, e in entries], axis=0)
    G = (sum(w * e @ e.T for w, e in entries) + 30 * mean) / rows
    G += 0.04 * np.trace(G) / n * np.eye(n)
    weights = minimize(
        lambda w: w @ G @ w,
        np.ones(n) / n,
        bounds=[(0, 1)] * n,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-13,
    ).x
    blended = (weights @ probabilities - sum(w * weights @ e for w, e in entries) / rows).clip(0)
    return blended / blended.sum(), weights


@settings(max_examples=25)
@given(histories())
def test_the_local_blend_minimises_nearby_squared_error(case):
    history, probabilities = case
    answers = probabilities.argmax(axis=-1)
    entries = Entries.of(history)
    blended, weights = LocalBlend.learn(entries, entries.probabilities, RECIPE).blend(
        answers, probabilities
    )
    for i in range(3):
        expected, expected_weights = slow_blend(history, answers[i], probabilities[i])
        assert weights[i] == pytest.approx(expected_weights, abs=1e-4)
        assert blended[i] == pytest.approx(expected, abs=1e-4)


@settings(max_examples=25)
@given(histories())
def test_dw_gives_probabilities(case):
    history, probabilities = case
    for table in Lessons(history).weighting.blend(probabilities.argmax(axis=-1), probabilities):
        assert table.min() >= 0
        assert table.sum(axis=1) == pytest.approx(1)


def test_calibration_softens_a_model_that_is_always_sure():
    y = np.arange(1000) % 2
    answers = np.where(np.arange(1000) % 10 < 7, y, 1 - y).reshape(1, -1, 1)
    sure = np.eye(2, dtype=np.float32)[answers]
    softened = Lessons(History(("tree",), y, answers, sure)).calibration.apply(sure)
    assert softened.max(axis=-1).mean() == pytest.approx(0.7, abs=0.01)


def history_of(probabilities, y):
    names = tuple(f"m{j}" for j in range(probabilities.shape[1]))
    return History(names, y, probabilities.argmax(axis=-1)[None], probabilities[None])


def log_loss(shares, y):
    return -np.log(shares[np.arange(len(y)), y]).mean()


def dw_of(probabilities, y, lessons=Lessons):
    """Learn from the first half of the rows, and answer the second."""
    half = len(y) // 2
    weighting = lessons(history_of(probabilities[:half], y[:half])).weighting
    new = probabilities[half:]
    return weighting, *weighting.blend(new.argmax(axis=-1), new), new, y[half:]


def witnesses(y, strengths, rng):
    """The true chances of each class for models that see its signal, this strong, in noise."""
    strengths = np.asarray(strengths)
    seen = rng.normal(size=(len(y), *strengths.shape[-2:]))
    seen += strengths * np.eye(strengths.shape[-1])[y][:, None]
    return softmax(strengths * seen - strengths**2 / 2, axis=-1).astype(np.float32)


def least(loss, start, n_bounded):
    bounds = [(0, None)] * n_bounded + [(None, None)] * (len(start) - n_bounded)
    return minimize(loss, start, bounds=bounds, method="SLSQP", tol=1e-12).x


@settings(max_examples=25)
@given(histories())
def test_newtons_method_finds_the_likeliest_weights_and_offsets(case):
    entries = Entries.of(case[0])
    logs = entries.logs(0.001)
    n, n_classes, size = logs.shape
    prior = np.r_[np.full(n, 1 / n), np.zeros(n_classes)]

    def loss(fit):
        scores = log_softmax(np.tensordot(fit[:n], logs, 1) + fit[n:, None], axis=0)
        return ((fit - prior) ** 2).sum() - entries.worth * scores[entries.y, range(size)].sum()

    found = likeliest(logs[None], entries.y, entries.worth, prior, np.full(len(prior), 2.0))
    assert np.hstack(found)[0] == pytest.approx(least(loss, prior, n), abs=5e-3)


def slow_pool(entries, start, offsets, pattern, probabilities):
    slope, curvature = 0, 60 * np.eye(len(start))
    for answers, said, truth in zip(entries.answers, entries.probabilities, entries.y, strict=True):
        logs = np.log(said.astype(float) + 0.001)
        shares = softmax(start @ logs + offsets)
        its_slope = logs @ shares - logs[:, truth]
        hessian = logs @ (np.diag(shares) - np.outer(shares, shares)) @ logs.T
        counts = entries.worth * np.exp(-(answers != pattern).sum())
        slope += counts * its_slope
        curvature += counts * (hessian + np.outer(its_slope, its_slope)) / 2
    weights = least(
        lambda w: (slope + (w - start) @ curvature / 2) @ (w - start), start, len(start)
    )
    return softmax(weights @ np.log(probabilities + 0.001) + offsets)


@settings(max_examples=25)
@given(histories())
def test_the_local_pool_takes_one_newton_step_on_nearby_log_loss(case):
    history, probabilities = case
    entries, answers = Entries.of(history), probabilities.argmax(axis=-1)
    start, offsets = np.linspace(0, 0.5, len(history.names)), np.linspace(0, 1, history.n_classes)
    pooled, _ = LocalPool.learn(entries, 0.001, start, offsets, RECIPE).blend(
        answers, probabilities
    )
    for i in range(3):
        expected = slow_pool(entries, start, offsets, answers[i], probabilities[i])
        assert pooled[i] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("rows", "mix", "slack"), [(2000, (1, 0.3), 1.03), (3000, (1, 0), 1.02)])
def test_independent_witnesses_are_pooled_and_beat_the_best_of_them(rows, mix, slack):
    """The pool is exactly right for them, so a small table pays for hedging it."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2 * rows)
    weighting, shares, _, new, truth = dw_of(witnesses(y, np.ones((3, 2)), rng), y)
    assert (weighting.pool_share, weighting.correction_share) == mix
    assert log_loss(shares, truth) < slack * log_loss(softmax(np.log(new).sum(1), axis=1), truth)


def test_dw_keeps_up_with_one_good_model_among_poor_copies():
    """One sample's ratio varies by some thousandths, so the bound is on their mean."""
    ratios = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        y = rng.integers(2, size=6000)
        good = witnesses(y, np.ones((1, 2)), rng)
        blur = rng.normal(size=(len(y), 8, 2)) * (np.arange(8) > 0)[:, None]
        _, shares, say, new, truth = dw_of(softmax(np.log(good) + blur, axis=-1), y)
        ratios.append(log_loss(shares, truth) / log_loss(new[:, 0], truth))
        assert say[:, 0].mean() > 0.7
    assert np.mean(ratios) < 1.005
    assert max(ratios) < 1.01


@pytest.mark.parametrize("rows", [400, 6000])
def test_a_specialist_has_the_say_on_its_own_rows(rows):
    """Both models can tell classes 0 and 1 from 2 and 3, but each knows only one pair apart."""
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=rows)
    knows = (y[:, None] // 2 == [0, 1]) & (rng.random((rows, 2)) < 0.95)
    answers = np.where(knows, y[:, None], y[:, None] // 2 * 2 + rng.integers(2, size=(rows, 2)))
    _, shares, say, new, truth = dw_of(0.05 + 0.8 * np.eye(4)[answers], y)
    assert (new.argmax(axis=-1) == truth[:, None]).mean(axis=0).max() < 0.8
    assert (shares.argmax(axis=1) == truth).mean() > 0.94
    assert say[np.arange(len(truth)), truth // 2].mean() > 0.55


@settings(max_examples=25)
@given(histories())
def test_the_correction_is_a_penalised_regression_on_the_roots(case):
    history, probabilities = case
    entries, n_classes = Entries.of(history), history.n_classes
    assume(len(set(entries.y)) == n_classes)

    def scores(fit, said):
        weights = fit.reshape(1 if n_classes == 2 else n_classes, -1)
        free = np.sqrt(said.reshape(len(said), -1)) @ weights[:, 1:].T + weights[:, 0]
        return np.c_[np.zeros(len(said)), free][:, -n_classes:], weights[:, 1:]

    def loss(fit):
        found, slopes = scores(fit, entries.probabilities)
        logs = log_softmax(found, axis=1)[range(len(found)), entries.y]
        return RECIPE.correction_pull * (slopes**2).sum() / 2 - entries.worth * logs.sum()

    size = (1 if n_classes == 2 else n_classes) * (probabilities[0].size + 1)
    expected = softmax(scores(least(loss, np.zeros(size), 0), probabilities)[0], axis=1)
    corrected = Correction.learn(entries, RECIPE).apply(probabilities)
    assert corrected == pytest.approx(expected, abs=5e-3)


def test_a_model_that_always_confuses_two_classes_is_read_rightly():
    y = np.random.default_rng(0).integers(4, size=1600)
    swapped = np.array([0, 1, 3, 2])[y]
    weighting, shares, _, _, truth = dw_of(0.05 + 0.8 * np.eye(4)[swapped][:, None], y)
    assert weighting.correction_share == 0.3
    assert (shares.argmax(axis=1) == truth).all()


@pytest.mark.parametrize(("rows", "share"), [(90, 0), (180, 0.2), (300, 0.3), (2600, 0)])
def test_the_correction_needs_rows_for_each_class_and_a_small_table(rows, share):
    y = np.arange(rows) % 2
    said = witnesses(y, np.full((3, 2), 2.0), np.random.default_rng(0))
    assert Lessons(history_of(said, y)).weighting.correction_share == share


@pytest.mark.parametrize("rows", [400, 4000])
def test_bare_labels_are_read_by_their_confusions_on_a_table_of_any_size(rows):
    """Each vendor has its own slip for each class, and declines now and then."""
    rng = np.random.default_rng(0)
    y, slips = rng.integers(10, size=rows + 4000), [rng.permutation(10) for _ in range(4)]
    answers = np.column_stack([np.where(rng.random(len(y)) < 0.5, y, own[y]) for own in slips])
    answers[rng.random(answers.shape) < 0.2] = DECLINED
    said = np.where(answers[..., None] == DECLINED, 0.1, np.eye(10)[answers])
    history = History(tuple("abcd"), y[:rows], answers[None, :rows], said[None, :rows])

    def right(recipe):
        shares, _ = Lessons(history, recipe).weighting.blend(answers[rows:], said[rows:])
        return (shares.argmax(axis=1) == y[rows:]).mean()

    assert right(RECIPE) > max(0.9, right(replace(RECIPE, bare_label_rows=None)) + 0.05)


def test_no_correction_reverses_models_that_know_nothing():
    y = np.arange(2000) % 2
    backwards = witnesses(1 - y, np.full((3, 2), 0.5), np.random.default_rng(0))
    assert Lessons(history_of(backwards, y)).weighting.correction_share == 0


def test_models_that_lean_to_the_wrong_class_are_ignored_and_not_reversed():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=10_000)
    backwards = witnesses(1 - y, np.full((3, 2), 0.5), rng)
    assert Lessons(history_of(backwards, y)).calibration.apply(backwards) == pytest.approx(
        0.5, abs=0.05
    )
    _, shares, _, _, truth = dw_of(backwards, y)
    assert log_loss(shares, truth) > 0.98 * np.log(2)


def test_calibration_keeps_the_small_chances_of_a_rare_class():
    rng = np.random.default_rng(0)
    chance = np.where(np.arange(30_000) % 10, 0.0005, 0.02)
    said, y = np.c_[1 - chance, chance][:, None], (rng.random(30_000) < chance).astype(int)
    calibrated = Lessons(history_of(said, y)).calibration.apply(said)
    assert calibrated[:2, 0, 1] == pytest.approx([0.02, 0.0005], rel=0.4)


def test_copying_each_row_within_its_group_teaches_dw_nothing_more():
    rng = np.random.default_rng(0)
    y, groups = rng.integers(2, size=60), np.repeat(np.arange(60), 10)
    said = witnesses(y, np.ones((3, 2)), rng)
    copied = replace(history_of(said[groups], y[groups]), stakes=Stakes(groups=groups))
    alone, together = (
        Lessons(history).weighting.blend(said.argmax(axis=-1), said)[0]
        for history in (history_of(said, y), copied)
    )
    assert together == pytest.approx(alone, abs=1e-3)


def test_the_examples_that_the_docs_work_by_hand():
    answers = np.repeat([[1, 1], [0, 0], [1, 0], [1, 0]], [30, 30, 30, 10], axis=0)
    entries = Entries(answers, np.eye(2)[answers], np.repeat([1, 0, 1, 0], [30, 30, 30, 10]), 1.0)
    disputed = answers[-1:]
    shares, say = LocalBlend.learn(entries, entries.probabilities, RECIPE).blend(
        disputed, np.eye(2)[disputed]
    )
    assert say[0] == pytest.approx([0.740, 0.260], abs=5e-4)
    assert shares[0, 1] == pytest.approx(0.745, abs=5e-4)

    pool = LocalPool.learn(
        replace(entries, worth=0.0), 1e-9, np.array([0.6, 0.5]), np.zeros(2), RECIPE
    )
    shares, say = pool.blend(disputed, np.array([[[0.1, 0.9], [0.6, 0.4]]]))
    assert shares[0, 1] == pytest.approx(0.753, abs=5e-4)
    assert say[0] == pytest.approx([0.545, 0.455], abs=5e-4)


@pytest.mark.parametrize(("rows", "first"), [(2_000, 1 / 3), (3_000, 1)])
def test_with_many_rows_the_pool_is_pulled_towards_the_best_model(rows, first):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows)
    said = witnesses(y, [[1, 1], [0.5, 0.5], [0.5, 0.5]], rng)
    prior, _ = _pool_prior(Entries.of(history_of(said, y)), said, RECIPE)
    assert prior == pytest.approx([first, (1 - first) / 2, (1 - first) / 2, 0, 0])


def test_copies_of_the_best_model_have_the_same_say():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6_000)
    _, _, say, _, _ = dw_of(witnesses(y, [[1, 1], [0.5, 0.5]], rng)[:, [0, 1, 0]], y)
    assert say[:, 0] == pytest.approx(say[:, 2], abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "chances"),
    [(1_000, [0.0922, 0.2418, 0.141, 0.1122]), (3_000, [0.7804, 0.2429, 0.2573, 0.0788])],
)
def test_runs_of_format_2_get_the_dw_of_their_release(rows, chances):
    rng = np.random.RandomState(0)
    y = rng.randint(3, size=2 * rows)
    _, shares, *_ = dw_of(
        witnesses(y, [[1, 1, 0.5], [0.5, 1, 1], [0.5, 0.5, 0.5]], rng),
        y,
        partial(released_lessons, 2),
    )
    assert shares[:4, 0] == pytest.approx(chances, abs=1e-3)
