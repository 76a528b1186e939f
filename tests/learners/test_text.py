"""Texts, read by their words and by the real encoder."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from dstui import DstuiError, build_run, open_run
from dstui.cli.main import main
from dstui.experiments.domains import tickets
from dstui.learners import encoder
from dstui.learners.encoder import Encoder
from dstui.settings import DEFAULT_ENCODER
from dstui.tables.formats.opening import read_grid
from dstui.tables.settings import ReadSettings

OLD, NEW = (tickets(300, seed) for seed in (0, 1))
TEXTS = OLD[["text", "label"]]
UNLIKE = pd.DataFrame(
    {"text": ["You took too much money from my card.", "Where is my shipment? It never came."]}
)


def intents(rows, seed):
    """Sixty classes, each with a few words of its own among common ones."""
    rng = np.random.default_rng(seed)
    words = [
        "".join(own) for own in np.random.default_rng(0).choice(list("aeioubdgklmnst"), (900, 6))
    ]
    y = rng.integers(60, size=rows)
    picks = np.c_[
        y[:, None] * 8 + rng.integers(8, size=(rows, 2)), rng.integers(900, size=(rows, 6))
    ]
    texts = [" ".join(words[i] for i in rng.permutation(own)) for own in picks]
    return pd.DataFrame({"text": texts, "label": [f"intent {c}" for c in y]})


@pytest.fixture(scope="module")
def embedded():
    return build_run(TEXTS, embed=True, copies="keep", n_repeats=1)


@pytest.fixture(autouse=True)
def _nothing_remembered():
    encoder._loaded.cache_clear()
    encoder._vector.cache_clear()


def test_many_classes_are_read_as_well_as_by_tf_idf():
    old, new = intents(1_200, 1), intents(1_500, 2)
    peer = make_pipeline(TfidfVectorizer(), LogisticRegression(C=20)).fit(old["text"], old["label"])
    run = build_run(old, n_repeats=1)
    assert len(run.history.names) <= 4  # none that cannot read words
    assert run.classifier.score(new, new["label"]) > peer.score(new["text"], new["label"]) - 0.01


def test_reasons_name_the_words(here, capsys):
    build_run(TEXTS, copies="keep", n_repeats=1).save("r.dstui")
    pd.DataFrame({"text": ["Hello there. The invoice for the tent is odd."]}).to_csv(
        "n.csv", index=False
    )
    line = "predict r.dstui n.csv --top 1 --positive billing --json"
    assert main(line.split()) == 0
    [row] = json.loads(capsys.readouterr().out)["predictions"]
    assert row["reasons"] == ["text"]
    assert row["reasons_text"].startswith("text has 'invoice'")


def test_a_model_of_the_text_is_a_free_first_step():
    run = build_run(OLD[["text", "new", "label"]], costs={"new": 5}, spend="auto", copies="keep")
    answers = run.classifier.route(NEW)
    assert answers["spent"].mean() < 0.5
    assert (answers["prediction"] == NEW["label"]).mean() > 0.97


def test_the_encoder_knows_words_that_the_table_lacks(embedded):
    names = embedded.classifier.learner_names_
    assert {"logistic", "encoder logistic"} <= set(names)
    said = embedded.classifier.poll(UNLIKE)[:, list(names).index("encoder logistic")]
    assert said.tolist() == ["billing", "delivery"]


def test_a_run_and_an_export_record_the_encoder_and_say_how_to_get_it(embedded, here, monkeypatch):
    embedded.save("r.dstui")
    embedded.export("e.dstui")
    for name in "r.dstui", "e.dstui":
        assert (
            open_run(name).classifier.predict_proba(NEW) == embedded.classifier.predict_proba(NEW)
        ).all()
        assert sum(own.file_size for own in zipfile.ZipFile(name).infolist()) < 3e6
    revision = embedded.dataset.training.encoder.revision
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here))
    encoder._loaded.cache_clear()
    for name in "r.dstui", "e.dstui":
        with pytest.raises(DstuiError, match=f"hf download {DEFAULT_ENCODER} .* {revision}"):
            open_run(name).classifier.predict(UNLIKE.assign(text="a text that is new"))


def test_a_folder_works_offline_and_each_text_is_encoded_once(here, monkeypatch):
    found = Encoder.found(True)
    Path("model").mkdir()
    for file in found.file, "tokenizer.json":
        shutil.copy(encoder._path(found, file), "model")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    build_run(TEXTS, embed="model", copies="keep", n_repeats=1)
    assert encoder._vector.cache_info().misses <= TEXTS["text"].nunique() + 1
    encoder._vector.cache_clear()
    build_run(TEXTS, embed="model", copies="keep", n_repeats=2)
    assert encoder._vector.cache_info().misses <= 1


def test_without_the_extra_the_network_or_the_model_the_cure_is_named(here, monkeypatch):
    with pytest.raises(DstuiError, match=r"needs tokenizer\.json"):
        build_run(TEXTS, embed=".", copies="keep")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here))
    with pytest.raises(DstuiError, match="the network, or give --embed a folder"):
        build_run(TEXTS, embed=True, copies="keep")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(DstuiError, match=r"pip install '\.\[text\]'"):
        build_run(TEXTS, embed=True, copies="keep")
    assert build_run(TEXTS, copies="keep", n_repeats=1).history.names


def test_a_long_text_and_another_language_are_named():
    texts = np.array(
        ["Die Rechnung für meinen Wasserkocher zeigt einen falschen Betrag. " * 200], object
    )
    language, length = Encoder.found(True).warnings("text", texts)
    assert "not seem to be in English" in language
    assert "750 words" in length
    assert not Encoder.found(True).warnings("text", TEXTS["text"].to_numpy())


def test_a_file_of_one_column_of_sentences_is_read_as_it_stands(here):
    TEXTS[["text"]].to_csv("t.csv", index=False)
    assert read_grid(ReadSettings("t.csv")).cells["text"].tolist() == TEXTS["text"].tolist()
