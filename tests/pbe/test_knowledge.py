import json

import numpy as np
import pytest

from dstui.errors import DstuiError
from dstui.pbe.knowledge import Knowledge, Statement, read_knowledge
from dstui.pbe.ranker import Ranker, write_knowledge
from dstui.pbe.settings import RankSettings
from dstui.prices import read_prices
from tests.pbe import slow

FILE = """
classes = 2
c = 5
[attributes]
x0 = 4
x3 = 3
[[subsets]]
attributes = ["x0"]
uniformity = 0.82
[[subsets]]
attributes = ["X3"]
uniformity = 0.5
weight = 7
"""
BOTH = '[[subsets]]\nattributes = ["x3", "x0"]\nuniformity = 0.9\n'


@pytest.fixture
def write(tmp_path):
    def written(text):
        (tmp_path / "expert.toml").write_text(text, encoding="utf-8")
        return tmp_path / "expert.toml"

    return written


def test_knowledge_is_read_and_survives_json(write):
    knowledge = read_knowledge(write(FILE))
    assert knowledge.subsets == (Statement(("x0",), 0.82), Statement(("x3",), 0.5, 7))
    assert Knowledge.from_dict(json.loads(json.dumps(knowledge.to_dict()))) == knowledge


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE.replace("0.82", "1.2"), r"Subset 1 \(x0\): A uniformity of 1.2 is impossible"),
        (FILE.replace("0.5", "0.3"), r"Subset 2 \(X3\): .* from 0.5"),
        (FILE.replace("0.82", "nan"), r"Subset 1 \(x0\)"),
        (FILE.replace("0.82", "1") + BOTH, r"Subset 3 \(x3 \+ x0\): x0 determines the class"),
        (FILE + BOTH + BOTH, "Subset 4 .* stated twice"),
        (FILE.replace("weight", "wieght"), "Subset 2 .* Did you mean 'weight'"),
        (FILE.replace("weight = 7", "weight = -7"), "Subset 2 .* weight cannot be -7"),
        (FILE.replace('["x0"]', '["x00"]'), "Did you mean 'x0'"),
        (FILE.replace('["x0"]', '"x0"'), "Give a list"),
        (FILE.replace("classes = 2", ""), "'classes' is missing"),
        (FILE.replace("x0 = 4", "x0 = 0"), "values of 'x0'"),
        ("format = 2" + FILE, "reads format 1"),
        ("colour = 2" + FILE, "no key 'colour'"),
        ("classes =", "not valid TOML"),
    ],
)
def test_a_bad_file_is_explained(write, text, message):
    with pytest.raises(DstuiError, match=f"expert.toml.*{message}"):
        read_knowledge(write(text))


def test_costs(write, tmp_path):
    assert read_prices(write('x0 = 2\n"blood test" = 0.5')) == {"blood test": 0.5, "x0": 2}
    with pytest.raises(DstuiError, match="cost of 'x0'"):
        read_prices(write('x0 = "dear"'))
    with pytest.raises(DstuiError, match="quotes around"):
        read_prices(write("sepal.width = 1"))
    with pytest.raises(DstuiError, match="Check the path"):
        read_prices(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [("é = 1".encode("latin-1"), "not UTF-8"), (b"#" * (4 * 1024**2 + 1), "too large")],
    ids=["encoding", "size"],
)
def test_a_file_of_another_kind_is_refused(tmp_path, content, message):
    (tmp_path / "costs.toml").write_bytes(content)
    with pytest.raises(DstuiError, match=message):
        read_prices(tmp_path / "costs.toml")


def test_knowledge_alone_ranks_by_the_step_curve(write):
    ranker = Ranker(None, None, knowledge=read_knowledge(write(FILE)))
    ranking = ranker.rank(RankSettings())
    best, worst = ranking.subsets
    assert (ranking.c, ranking.settings.curve) == (5, "step")
    assert best.value == pytest.approx(0.5 + 0.99**19 * 0.4)
    assert (best.relevant, worst.relevant, best.replay) == (True, False, None)
    assert ranker.rank(RankSettings(c=1)).subsets[0].needs == 4
    assert ranker.rank(RankSettings(forbid=["x0"])).subsets == (worst,)
    (step,) = ranker.learning_curves(["x0"], RankSettings())
    assert (step.x[1], step.y[-1]) == pytest.approx((20, 0.9))


def test_relevance_is_measured_from_the_stated_class_uniformity(write):
    knowledge = read_knowledge(write(FILE + "[[subsets]]\nattributes = []\nuniformity = 0.82"))
    ranking = Ranker(None, None, knowledge=knowledge).rank(RankSettings())
    assert ranking.subsets[0].role == "none"
    assert not any(subset.relevant for subset in ranking.subsets)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"c": "auto"}, "fitted only to rows"),
        ({"evaluate": [["x0", "x3"]]}, r"No uniformity is stated for x0 \+ x3"),
        ({"require": ["x0", "x3"]}, "No stated subset"),
    ],
)
def test_what_needs_rows_says_so(write, options, message):
    with pytest.raises(DstuiError, match=message):
        Ranker(None, None, knowledge=read_knowledge(write(FILE))).rank(RankSettings(**options))


@pytest.mark.parametrize("curve", ["smooth", "step"])
def test_a_table_blends_with_knowledge_by_weight(curve):
    table, y = slow.graded()
    estimate = slow.uniformity(table.values, y, [3])

    def line(weight):
        knowledge = Knowledge(2, {"x3": 4}, (Statement(("x3",), 1.0, weight),))
        ranking = Ranker(table, y, knowledge=knowledge).rank(RankSettings(curve=curve, top=1))
        return next(subset for subset in ranking.subsets if subset.stated)

    ignored, heard, obeyed = line(0), line(100), line(1e6)
    assert heard.uniformity == pytest.approx((100 * 1 + 400 * estimate) / 500)
    assert ignored.value + 0.1 < heard.value < obeyed.value
    assert (ignored.role, obeyed.role) == ("own", "ranked")
    assert obeyed.replay == ignored.replay < 0.55


def test_knowledge_about_absent_columns(write):
    table, y = slow.graded()
    knowledge = read_knowledge(write(FILE))
    ranking = Ranker(table.columns([0, 1]), y, knowledge=knowledge).rank(RankSettings())
    assert "lacks x3" in ranking.warnings[0]
    with pytest.raises(DstuiError, match="x0 and x3, which the table lacks"):
        Ranker(table.columns([1, 2]), y, knowledge=knowledge)


def test_knowledge_written_from_a_large_table_improves_the_choice_from_a_small_one(tmp_path):
    random = np.random.default_rng(0)
    values = random.integers(3, size=(2400, 8))
    table, y = slow.coded(values), ((values[:, 5] == 0) ^ (random.random(2400) < 0.25)).astype(int)
    teacher, settings = Ranker(table.rows(slice(2000)), y[:2000]), RankSettings()
    write_knowledge(teacher.learned(teacher.rank(settings)), tmp_path / "k.toml")
    knowledge = read_knowledge(tmp_path / "k.toml")
    stated = {statement.attributes: statement for statement in knowledge.subsets}
    assert stated["x5",].uniformity == pytest.approx(0.25**2 + 0.75**2, abs=0.02)
    assert stated["x5",].weight == 2000

    def found(known):
        tables = (slice(start, start + 30) for start in range(2000, 2390, 30))
        rankers = (Ranker(table.rows(rows), y[rows], knowledge=known) for rows in tables)
        return sum(ranker.leaders(settings)[0] == (5,) for ranker in rankers)

    assert found(knowledge) == 13 > found(None)
