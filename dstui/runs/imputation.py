"""Filling in what a log never asked for, where it has the evidence to. See docs/methods/logs.md.

An answer is drawn by regression imputation, given the true class and the other models' answers.
Its confidence and its cost come from a like row, by predictive mean matching.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.route.judge import ColumnTerms, ModelTerms, RouteInputs, RowTerms
from dstui.decide.route.ordered import like_rows
from dstui.selection.history import DECLINED, UNKNOWN_SHARE, Given
from dstui.selection.imported import ImportedModel
from dstui.selection.strata import Feature, Strata, answer_features
from dstui.tables.coding import Coded
from dstui.tables.wording import quoted
from dstui.workers.threads import one_thread

_FEWEST_ASKED = 10
_TELLING_Z = 3.5
_PARTS = 3
_MOST_COLUMNS = 30


def imputed(
    models: Sequence[ImportedModel],
    given: Given,
    inputs: Coded,
    y: Integers,
    labels: Sequence[str],
    seed: int,
) -> tuple[Given, list[str]]:
    """With a sentence for each model that cannot be judged on all rows."""
    filled, gaps, rng = given.rows(np.arange(len(y))), [], np.random.default_rng(seed)
    filled.known[:] = given.asked
    for j in np.argsort(-given.asked.sum(axis=0), kind="stable").tolist():
        if (asked := given.asked[:, j]).all():
            continue
        strata = asking_strata(models, given, j, inputs, labels)
        counts, name = strata.totals(asked), quoted(models[j].name)
        thin = counts < np.minimum(_FEWEST_ASKED, strata.totals() / 2)
        unknown, where = thin[strata.of_row] & ~asked, strata.where(thin) if len(thin) > 1 else ""
        others = np.delete(np.arange(len(models)), j)
        if (~asked).mean() > UNKNOWN_SHARE and _may_shirk(given, others, asked, strata, y):
            unknown, where = ~asked, "which may be the hard ones" if len(others) else ""
        if (wanted := ~asked & ~unknown).any():
            with one_thread():
                _draw(filled, j, models[j], wanted, inputs, y, strata, rng)
        if unknown.mean() > UNKNOWN_SHARE:
            right = np.mean(given.answers[asked, j] == y[asked])
            gaps.append(
                f"{name} was not asked about {unknown.mean():.0%} of the rows"
                f"{where and ', '}{where}. It is right on {right:.0%} of the others, which says "
                "nothing of those. To judge it, ask it about a random hundred of them."
            )
    _repeat_the_best(filled, y)
    return filled, gaps


def asking_strata(
    models: Sequence[ImportedModel], given: Given, j: int, inputs: Coded, labels: Sequence[str]
) -> Strata:
    """The kinds of row that model `j` was put more or less often."""
    others = [k for k in range(len(models)) if k != j]
    answers = np.where(given.asked, given.answers, DECLINED)[:, others]
    sure = [confidences_of(models[k], given, k) for k in others]
    features = (
        answer_features([models[k].name for k in others], labels, answers, sure) if others else []
    )
    for name, values, column in zip(
        inputs.schema.names, inputs.schema.categories, inputs.values.T, strict=True
    ):
        if values is None:
            features.append(Feature.amount(name, column))
        for place, value in enumerate(values or () if len(values or ()) <= _MOST_COLUMNS else ()):
            features.append(
                Feature.either(column == place, f"{name} is {value}", f"{name} is not {value}")
            )
    return Strata.of(features[: 10 * _MOST_COLUMNS], given.asked[:, j])


def confidences_of(model: ImportedModel, given: Given, j: int) -> Floats | None:
    """As the model gave them, since what is learned of them differs from one fold to the next."""
    if model.stated is not None or not model.by_class:
        return model.stated
    is_given = given.asked[:, j] & (given.answers[:, j] != DECLINED)
    return np.where(is_given, given.chances[:, j].max(axis=1), np.nan)


def _may_shirk(given: Given, others: Integers, asked: Mask, strata: Strata, y: Integers) -> bool:
    """Whether the others err more where it is silent than its strata explain, or cannot show it."""
    heard = given.asked[:, others]
    rows = heard.any(axis=1)
    if (rows & asked).sum() < _FEWEST_ASKED:
        return True
    wrong = ((given.answers[:, others] != y[:, None]) & heard).sum(axis=1) / heard.sum(axis=1).clip(
        1
    )
    sizes = strata.totals(rows).clip(1)
    hard, silent = (
        (own - (strata.totals(own * rows) / sizes)[strata.of_row]) * rows for own in (wrong, ~asked)
    )
    return bool(hard @ silent > _TELLING_Z * np.sqrt(hard**2 @ silent**2) + 1e-9)


def _draw(
    given: Given,
    j: int,
    model: ImportedModel,
    wanted: Mask,
    inputs: Coded,
    y: Integers,
    strata: Strata,
    rng: np.random.Generator,
) -> None:
    """Fills in model `j` on the `wanted` rows."""
    n_classes, asked = given.chances.shape[2], given.asked[:, j]
    said = given.answers[:, j] % (n_classes + 1)  # declining is one more class
    chances, everyone = _expected_answers(given, j, said, inputs, y, rng), np.arange(len(y))
    right = chances[everyone, y]
    # As in augmented inverse weighting, a stratum's held-out residuals mend the regression's bias.
    residuals = strata.totals(((said == y) - right) * asked)
    room = right * (1 - right)
    right = right + room * (residuals / (strata.totals(room * asked) + 1))[strata.of_row]
    rows = rng.permutation(np.flatnonzero(wanted))
    rows = rows[np.argsort(right[rows].round(1), kind="stable")]
    # Systematic sampling gives the expected number of right answers, and adds no luck of its own.
    is_right = np.diff(np.floor(np.r_[0, right[rows].clip(0, 1).cumsum()] + rng.random())) > 0
    odds = np.log(chances[rows] + 1e-9) + rng.gumbel(size=(len(rows), n_classes + 1))
    odds[np.arange(len(rows)), y[rows]] = -np.inf
    odds[:, -1] -= 0 if (said[asked] == n_classes).any() else np.inf
    said[rows] = np.where(is_right, y[rows], odds.argmax(axis=1))
    likeness = 2 * (said == y) + 4 * (said == n_classes) + chances[everyone, said]
    donors = like_rows(likeness, np.flatnonzero(asked), rows, rng)
    answers = np.where(said[rows] == n_classes, DECLINED, said[rows])
    shares = given.chances[donors, j]
    if model.confidence and model.stated is not None:
        shares = model.confidence.chances(answers, model.stated[donors])
    else:
        at, ours, theirs = np.arange(len(rows)), answers, given.answers[donors, j]
        shares[at, ours], shares[at, theirs] = shares[at, theirs], shares[at, ours]
    given.answers[rows, j], given.chances[rows, j] = answers, shares
    given.known[rows, j], given.paid[rows, j] = True, given.paid[donors, j]


def _expected_answers(
    given: Given, j: int, said: Integers, inputs: Coded, y: Integers, rng: np.random.Generator
) -> Floats:
    """Rows × answers, by regressions that saw neither the row nor any that was not asked.

    The truth enters as one more model, whose confidence is how easy the others found the row.
    """
    n, _, n_classes = given.chances.shape
    others = np.delete(np.arange(given.answers.shape[1]), j)
    ease = given.chances[np.arange(n), :, y][:, others].sum(axis=1) / max(1, len(others))
    truth = np.eye(n_classes, dtype=np.float32)[y] * (1 + ease[:, None]) / 2
    chances = np.concatenate([given.chances[:, others], truth[:, None]], axis=1)
    known = RouteInputs(
        inputs.values[:, :_MOST_COLUMNS],
        np.c_[given.answers[:, others], y],
        np.pad(chances, [(0, 0), (0, 0), (0, 1)]),
    )
    nominal, terms = inputs.schema.nominal, RowTerms(known)
    columns = [ColumnTerms.of(i, cells, nominal[i]) for i, cells in enumerate(known.values.T)]
    models = [ModelTerms.of(k, known) for k in range(len(others) + 1)]
    found, parts = np.empty((n, n_classes + 1)), rng.permutation(n) % _PARTS
    for part in range(_PARTS):
        taught = np.flatnonzero(given.asked[:, j] & (parts != part))
        rows = np.flatnonzero(parts == part)
        taught = taught if len(taught) else np.flatnonzero(given.asked[:, j])
        weights = terms.design(columns, models, taught, n_classes + 1).fitted(
            said[taught], steps=50
        )
        found[rows] = softmax(
            terms.design(columns, models, rows, n_classes + 1).scores(weights), axis=1
        )
    return found


def _repeat_the_best(given: Given, y: Integers) -> None:
    """Where nothing is known, a model repeats the best that answered. So it adds nothing there."""
    right = (given.answers == y[:, None]) & given.known
    ranks = 1 + right.sum(axis=0) / given.known.sum(axis=0)
    rows, models = (~given.known & given.known.any(axis=1, keepdims=True)).nonzero()
    best = (given.known[rows] * ranks).argmax(axis=1)
    given.answers[rows, models] = given.answers[rows, best]
    given.chances[rows, models] = given.chances[rows, best]
