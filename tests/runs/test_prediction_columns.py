"""Predictions as tools write them: which columns are one model, and what they hold."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from dstui import DstuiError
from dstui.predictor.intake import Intake
from dstui.runs.dataset import Dataset
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.roles import table_for
from dstui.selection.history import DECLINED
from dstui.selection.imported import ImportedModel, read_imported
from dstui.selection.stated_confidence import ConfidenceScale, StatedConfidence
from dstui.settings import BuildSettings
from dstui.tables.answers import read_classes
from dstui.tables.cells import TEXT
from dstui.tables.new_rows import type_new_rows
from dstui.tables.read import frame_reading

TWO, THREE = ("keep", "scrap"), ("keep", "scrap", "trim")


def graded(labels=THREE, rows=300, seed=0):
    """A table, and the true chances of its classes in the order of `labels`."""
    rng = np.random.default_rng(seed)
    chances = softmax(2 * rng.normal(size=(rows, len(labels))), axis=1).round(4)
    y = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1).clip(0, len(labels) - 1)
    inputs = {"mass": rng.normal(size=rows), "shade": rng.choice(["dark", "pale"], rows)}
    return pd.DataFrame(inputs | {"grade": np.array(labels)[y]}), chances


def dataset(frame, *predictions, target="grade", **options):
    settings = BuildSettings(predictions=predictions, **options)
    return Dataset.of(table_for(*frame_reading(frame, target), settings), settings)


def said(made, j=0):
    return np.array([*made.labels, ""])[made.training.given.answers[:, j]]


def winners(chances, labels):
    return np.array(labels)[chances.argmax(axis=1)]


def advice(error):
    return shlex.split(re.findall(r"--predictions '[^']*'", str(error.value))[-1])[1]


@pytest.mark.parametrize(
    ("labels", "columns", "asked"),
    [
        (THREE, "keep|scrap|trim", "keep,scrap,trim"),
        (THREE, "P (grade=keep)|P (grade=scrap)|P (grade=trim)", "P"),
        (THREE, "confidence(keep)|confidence(scrap)|confidence(trim)", "confidence"),
        (THREE, ".pred_keep|.pred_scrap|.pred_trim", ".pred"),
        (THREE, "grade_keep_PREDICTION|grade_scrap_PREDICTION|grade_trim_PREDICTION", None),
        (THREE, "P_gradekeep|P_gradescrap|P_gradetrim", "P"),
        (THREE, "prob0|prob1|prob2", "prob"),
        (THREE, "u|v|w", "u,v,w"),
        (THREE, "u|v|w", "m: trim=w, keep=u, scrap=v"),
        (("1", "2", "3"), "p0|p1|p2", "p"),
        (("1", "2", "3"), "p1|p2|p3", "p3,p1,p2"),
        (("2", "10", "30"), "proba_0|proba_1|proba_2", "proba"),
        (("1", "2"), "proba_0|proba_1", "proba_1"),
        (("-1", "1"), "p_-1|p_1", "p"),
        (("<=50K", ">50K"), "a=1|b, c", "m: <=50K=a=1, >50K=b, c"),
    ],
)
def test_probabilities_under_any_names_are_one_model(labels, columns, asked):
    frame, chances = graded(labels)
    frame[columns.split("|")] = chances
    made = dataset(
        frame.assign(predict=winners(chances, labels)), asked or columns.replace("|", ",")
    )
    assert len(made.training.imported) == 1
    assert made.training.given.chances[:, 0] == pytest.approx(
        chances[:, np.argsort(labels)], abs=1e-3
    )
    assert made.training.coded.schema.names == ("mass", "shade")


@pytest.mark.parametrize("asked", ["p", "p0,p1,p2", "m: keep=p0, scrap=p1, trim=p2"])
def test_columns_in_another_order_are_refused_with_a_reading_that_works(asked):
    frame, chances = graded()
    frame[["p2", "p0", "p1"]] = chances
    with pytest.raises(DstuiError, match="'p0' is the chance of 'scrap'") as error:
        dataset(frame, asked)
    assert (said(dataset(frame, advice(error))) == winners(chances, THREE)).all()


def test_a_model_that_knows_nothing_is_not_taken_for_one_out_of_order():
    for seed in range(5):
        frame, _ = graded(tuple("abcdef"), 120, seed)
        frame[[f"p{i}" for i in range(6)]] = graded(tuple("abcdef"), 120, seed + 50)[1]
        assert len(dataset(frame, "p").training.imported) == 1


@pytest.mark.parametrize(
    ("labels", "label", "score", "asked"),
    [
        (TWO, "prediction_label", "prediction_score", "prediction_score"),
        (TWO, "prediction_label", "prediction_score", "prediction_label"),
        (TWO, "prediction_label", "prediction_score", "prediction"),
        (TWO, "label", "score", "score"),
        (THREE, "label", "score", "score"),
        (THREE, "llm", "llm_confidence", "llm"),
        (TWO, "predicted_grade", "confidence", "confidence"),
        (TWO, "verdict", "certainty", "verdict"),
        (TWO, "x", "z", "m: label=x, confidence=z"),
    ],
)
def test_the_winners_score_is_a_confidence_and_its_label_is_never_the_class(
    labels, label, score, asked
):
    frame, chances = graded(labels)
    frame[label], frame[score] = winners(chances, labels), chances.max(axis=1)
    made = dataset(frame, asked, target="auto", positive="scrap")
    assert made.target == "grade"
    assert made.training.imported[0].holds == ("label", "confidence")
    assert (said(made) == frame[label]).all()
    assert made.training.coded.schema.names == ("mass", "shade")


def test_a_winners_score_without_its_label_is_refused():
    frame, chances = graded(TWO)
    with pytest.raises(DstuiError, match="never under"):
        dataset(frame.assign(score=chances.max(axis=1)), "score", positive="scrap")


@pytest.mark.parametrize("name", ["y_pred", "predict", "result"])
def test_a_last_column_that_is_the_models_answer_is_not_the_class(name):
    frame, chances = graded(TWO)
    frame["risk"], frame[name] = chances[:, 1], winners(chances, TWO)
    made = dataset(frame, "risk", target="auto", positive="scrap")
    assert (made.target, made.training.coded.schema.names) == ("grade", ("mass", "shade"))


def test_a_true_class_called_label_stays_the_class_beside_a_prediction():
    frame, chances = graded(TWO)
    frame = frame.rename(columns={"grade": "label"})
    frame["prediction"], frame["score"] = winners(chances, TWO), chances.max(axis=1)
    assert dataset(frame, "score", target="auto").target == "label"


def test_an_answer_that_is_spelled_unlike_any_other_column_is_not_the_class_either():
    frame, chances = graded(TWO)
    frame["y_score"], frame["y_pred"] = chances[:, 1], chances.argmax(axis=1)
    with pytest.raises(DstuiError, match="--target"):
        dataset(frame, "y_score", target="auto", positive="1")


def test_inputs_that_a_model_merely_follows_stay_inputs():
    frame, chances = graded(("0", "1"))
    risk = chances[:, 1]
    honest = {"member": (risk > 0.5) * 1, "credit_score": 600 + 100 * risk, "score": frame["mass"]}
    frame = pd.DataFrame(honest).join(frame).assign(risk=risk, logit=np.log(risk / (1 - risk)))
    made = dataset(frame, "risk", positive="1")
    assert made.training.coded.schema.names == (*honest, "mass", "shade")


def test_a_models_own_threshold_stands():
    frame, chances = graded(TWO)
    frame["m"], frame["m_scrap"] = np.where(chances[:, 1] > 0.3, "scrap", "keep"), chances[:, 1]
    made = dataset(frame, "m")
    assert (said(made) == frame["m"]).all()
    assert made.training.given.chances[:, 0, 1] == pytest.approx(chances[:, 1])


@pytest.mark.parametrize("labels", [THREE, (*THREE, "zap")])
def test_a_class_that_the_table_lacks_is_a_wrong_answer(labels):
    frame, chances = graded(labels)
    frame[[f"m_{label}" for label in labels]] = chances
    kept = frame["grade"] != labels[-1]
    made, best = dataset(frame[kept], "m"), winners(chances[kept], labels)
    assert (said(made) == np.where(best == labels[-1], "", best)).all()
    assert f"'m_{labels[-1]}'" in str(made.warnings)


def test_marks_around_a_class_do_not_matter_but_a_classs_own_do():
    cells = [
        '"A"',
        "**A**",
        "A!",
        "**A***",
        "A*",
        "`C#`",
        "## C",
        "“C”.",
        "- C",
        "-1",
        "not A",
        "*",
    ]
    found = read_classes(pd.Series(cells), ["1", "A", "A*", "C", "C#"])
    assert found.tolist() == [1, 1, 1, 2, 2, 4, 3, 3, 3, -1, -1, -1]


@pytest.mark.parametrize(
    ("decline", "gives"),
    [
        ("I cannot tell.", "labels"),
        ("timeout", "probability"),
    ],
)
def test_a_decline_is_counted_aloud_and_is_evidence(decline, gives):
    frame, chances = graded(TWO)
    shy = (frame["grade"] == "scrap") & (frame.index % 4 == 0)
    answers = winners(chances, TWO) if gives == "labels" else chances[:, 1].astype(str)
    made = dataset(frame.assign(m=np.where(shy, decline, answers)), "m", positive="scrap")
    given = made.training.given
    assert ((given.answers[:, 0] == DECLINED) == shy).all()
    assert given.chances[shy, 0, 1].min() > 0.85
    assert f"'m' gave no answer, or one that is no class, in {shy.sum()} of 300" in made.warnings[0]


def test_a_column_of_mostly_no_class_is_refused_unless_it_means_to_decline():
    frame, chances = graded()
    shy = frame.index % 3 > 0
    frame["m"] = np.where(shy, "other", winners(chances, THREE))
    with pytest.raises(DstuiError, match="200 of 300 rows, such as 'other'") as error:
        dataset(frame, "m")
    assert (said(dataset(frame, advice(error))) == "").sum() == 200
    assert (said(dataset(frame.assign(m_confidence=0.9 * ~shy), "m")) == "").sum() == 200


def test_classes_that_are_counted_from_zero_are_not_taken_for_declines():
    frame, chances = graded(("1", "2", "3"))
    with pytest.raises(DstuiError, match="seems to number the classes"):
        dataset(frame.assign(m=chances.argmax(axis=1)), "m")


SCALES = {
    "percent": lambda p: (100 * p).round(),
    "log": np.log,
    "words": lambda p: np.array(["low", "fair", "good", "High"])[np.digitize(p, [0.55, 0.7, 0.88])],
}


@pytest.mark.parametrize("scale", SCALES)
def test_a_confidence_on_any_scale_is_calibrated_and_survives_saving(scale):
    frame, chances = graded(rows=1500)
    sure = chances.max(axis=1)
    frame["m"], frame["m_confidence"] = winners(chances, THREE), SCALES[scale](sure)
    made = dataset(frame[:1000], "m")
    training, own = made.training, chances.argmax(axis=1)
    saved = ImportedModel.from_dict(json.loads(json.dumps(training.imported[0].to_dict())))
    rows = type_new_rows(frame_reading(frame[1000:])[0], training.new_rows_schema)
    new = read_imported([saved], rows.X, made.labels)
    learned = np.r_[training.given.chances, new.chances][np.arange(1500), 0, own]
    assert np.abs(learned - sure).mean() < 0.06
    settings = BuildSettings(predictions=("m",))
    again = Dataset.of(table_for(made.grid(), made.grid_reading("x.dstui"), settings), settings)
    assert again.training.given.chances == pytest.approx(training.given.chances, abs=1e-6)


def test_new_confidences_on_another_scale_are_refused():
    frame, chances = graded()
    frame["m"], frame["m_confidence"] = winners(chances, THREE), chances.max(axis=1)
    cells = pd.DataFrame({"m": ["keep"], "m_confidence": ["85"]}, dtype=TEXT)
    with pytest.raises(DstuiError, match="same scale"):
        read_imported(dataset(frame, "m").training.imported, cells, THREE)


@pytest.mark.parametrize(
    ("options", "changed", "unmoved"),
    [
        ({"group": "who"}, slice(0, 10), slice(0, 10)),
        ({"time": "who"}, slice(290, 300), slice(0, 300)),
    ],
)
def test_no_rows_class_reaches_its_own_chances_or_those_of_its_past(options, changed, unmoved):
    frame, chances = graded()
    frame["m"], frame["m_confidence"] = winners(chances, THREE), chances.max(axis=1)
    frame["who"] = frame.index // 10
    before = dataset(frame, "m", **options).training
    frame.iloc[changed, 2] = "trim"
    after = dataset(frame, "m", **options).training
    assert (before.given.chances[unmoved] == after.given.chances[unmoved]).all()
    assert (before.imported[0].confidence.weights != after.imported[0].confidence.weights).any()


def test_the_confidences_regression_is_at_the_peak_of_its_slow_likelihood():
    frame, chances = graded(rows=150)
    y, stated = pd.Index(THREE).get_indexer(frame["grade"]), chances.max(axis=1)
    answers, stated[::9] = np.where(frame.index % 7, chances.argmax(axis=1), DECLINED), np.nan
    fitted = StatedConfidence.fitted(ConfidenceScale.of(stated), answers, stated, y, 3)
    pulls = np.r_[[0.5] * 3, 0.02, 0.02, [0.5] * 6, [2] * 32, [0.5] * 24]

    def loss(weights):
        shares = StatedConfidence(fitted.scale, weights, 3).chances(answers, stated).astype(float)
        return pulls @ weights**2 / 2 - np.log(shares[np.arange(150), y]).sum()

    steps = 0.1 * np.r_[np.eye(len(pulls)), -np.eye(len(pulls))]
    assert min(loss(fitted.weights + step) for step in steps) > loss(fitted.weights) - 1e-3


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("label=a", "Begin with the model's name"),
        ("m: lable=a", "Did you mean 'label'"),
        ("m: label=aa", "no column 'aa'"),
        ("m: confidence=b", "needs label=COLUMN"),
        ("m: label=a, label=shade", "'label' twice"),
        ("m: keep=a, scrap=b", "'a' should hold probabilities"),
        ("m: keep=b", "cannot speak for 3 classes"),
        ("grade", "'grade' is the class column"),
        ("m.csv", "--id"),
    ],
)
def test_a_bad_spec_gets_its_cause(asked, words):
    frame, chances = graded()
    with pytest.raises(DstuiError, match=words):
        dataset(frame.assign(a=winners(chances, THREE), b=chances[:, 0]), asked)


@pytest.fixture
def filed(tmp_path):
    """A table with IDs, and a way to write a model's answers beside it in another order."""
    frame, chances = graded(TWO)
    frame.insert(0, "ref", [f"{n:04}" for n in frame.index])

    def write(name="new.csv", change=lambda answers: answers, **columns):
        answers = frame[["ref"]].assign(**columns or {"prediction": winners(chances, TWO)})
        change(answers.sample(frac=1, random_state=0)).to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return frame, chances, write


@pytest.mark.parametrize(
    "columns",
    [
        lambda p, f: {"prediction": winners(p, TWO)},
        lambda p, f: {"label": winners(p, TWO), "score": p.max(axis=1), "ms": f["mass"]},
        lambda p, f: {"keep": p[:, 0], "scrap": p[:, 1]},
        lambda p, f: {"predict": winners(p, TWO), "p0": p[:, 0], "p1": p[:, 1]},
        lambda p, f: {"y_true": f["grade"], "prob_scrap": p[:, 1]},
        lambda p, f: {**f.drop(columns="ref"), "new": winners(p, TWO)},
    ],
)
def test_a_models_file_is_matched_by_id_for_old_rows_and_new(filed, tmp_path, columns):
    frame, chances, write = filed
    path = write(change=lambda a: a.astype({"ref": int}), **columns(chances, frame))
    made = dataset(frame, path, id="ref")
    training = made.training
    assert [model.name for model in training.imported] == ["new"]
    assert (said(made) == winners(chances, TWO)).all()
    assert training.coded.schema.names == ("mass", "shade")
    answers = NewAnswers(intake(training), [path], "ref")
    for block in frame[:100], frame[100:]:
        rows = type_new_rows(answers.joined(frame_reading(block)[0]), training.new_rows_schema)
        given = read_imported(training.imported, rows.X, made.labels)
        assert (given.answers == training.given.answers[block.index]).all()
    assert answers.warnings() == []
    with pytest.raises(DstuiError, match=r"no answers of 'new'.*file with --predictions"):
        NewAnswers(intake(training), [], "ref").joined(frame_reading(frame)[0])
    (tmp_path / "new.csv").unlink()
    settings = BuildSettings(predictions=(path,), id="ref")
    again = Dataset.of(table_for(made.grid(), made.grid_reading("x.dstui"), settings), settings)
    assert again.training.imported == training.imported


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda a: a[a["ref"] != "0007"], "no answer for 1 row of .*'0007'"),
        (lambda a: pd.concat([a, a[a["ref"] == "0007"]]), "repeats 1 ID.*'0007'"),
        (lambda a: a.rename(columns={"ref": "key"}), "no column 'ref'.*'key'"),
        (lambda a: a.assign(other=a["prediction"].iloc[::-1].values, guess="keep"), "Say which"),
    ],
)
def test_a_file_that_does_not_match_is_refused_with_examples(filed, change, words):
    frame, _, write = filed
    with pytest.raises(DstuiError, match=words):
        dataset(frame, write(change=change), id="ref")


def test_the_tables_own_repeats_are_refused_and_a_files_extra_ids_are_named(filed):
    frame, _, write = filed
    with pytest.raises(DstuiError, match=r"repeats 1 ID.*'0003'"):
        dataset(pd.concat([frame, frame[3:4]]), write(), id="ref")
    assert "1 ID with no row" in dataset(frame[1:], write(), id="ref").warnings[0]


def test_a_file_that_a_spreadsheet_saved_matches_all_the_same(filed):
    frame, chances, write = filed

    def resaved(answers):
        answers = answers.assign(ref=answers["ref"].map(lambda ref: f"{int('1' + ref):,}"))
        return answers.reindex([*answers.index, -1, -2])

    made = dataset(frame.assign(ref="1" + frame["ref"]), write(change=resaved), id="ref")
    assert (said(made) == winners(chances, TWO)).all()


def test_a_spec_may_say_what_a_file_holds(filed):
    frame, chances, write = filed
    path = write(a=chances[:, 1], b=frame["mass"] + 1)
    made = dataset(frame, f"{path}: scrap=a", id="ref")
    assert made.training.given.chances[:, 0, 1] == pytest.approx(chances[:, 1])


def intake(training, *priced):
    schema = training.coded.schema
    return Intake(
        schema, tuple(range(len(schema.names))), training.imported, training.labels, priced
    )


def test_a_route_may_leave_rows_and_models_unasked(filed):
    frame, _, write = filed
    training = dataset(frame, write("a.csv"), write("b.csv"), id="ref").training
    some = write("march.csv", lambda answers: answers[answers["ref"] < "0002"])
    grid = frame_reading(frame[:3])[0]
    with pytest.raises(DstuiError, match="named after none"):
        NewAnswers(intake(training), [some], "ref")
    answers = NewAnswers(intake(training, "b_prediction"), [f"b={some}"], "ref")
    rows = type_new_rows(answers.joined(grid), training.new_rows_schema)
    empty = [[True, False], [True, False], [True, True]]
    given = read_imported(training.imported, rows.X, TWO)
    assert (~given.asked).tolist() == (given.answers == DECLINED).tolist() == empty
    assert answers.warnings() == []
