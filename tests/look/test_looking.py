"""Each trap is found, and nothing is found where there is none."""

import numpy as np
import pandas as pd
import pytest

from dstui import read_table
from dstui.errors import DstuiError
from dstui.examples import EXAMPLES, UNLABELLED_EXAMPLE
from dstui.look.looking import look
from dstui.plan import Plan
from dstui.settings import BuildSettings
from dstui.tables.coding import code
from dstui.tables.copies import Repeats, copy_groups
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import frame_reading
from dstui.tables.settings import ReadSettings

AT_RANDOM = "Rows are held out at random."


def cases(n=400, seed=0, shares=(0.5, 0.5)):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n, p=shares)
    frame = pd.DataFrame(rng.normal(size=(n, 3)).round(2) + y[:, None] / 2, columns=[*"abc"])
    frame["town"], frame["plan"] = rng.choice([*"pqrs"], n), rng.choice([*"uv"], n)
    return frame.assign(**{"class": np.array([*"ABCD"])[y]})


def looked(frame, target="class", drop=(), **build):
    reading = ReadSettings("t", target, drop)
    table = type_table(frame_reading(frame)[0], reading)
    return look(table, Plan(reading, build=BuildSettings(**build)))


def lost(frame, **build):
    return [column.name for column in looked(frame, **build).set_aside]


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != UNLABELLED_EXAMPLE])
def test_an_example_is_left_as_it_is(name):
    plan = Plan(ReadSettings(name))
    seen = look(read_table(name), plan)
    assert (seen.plan, seen.held_out, seen.question) == (plan, AT_RANDOM, None)


def test_repeats_are_those_that_pandas_finds():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice([0.0, -0.0, 1, 2, np.nan], (300, 4)))
    y = rng.integers(2, size=300)
    firsts = np.flatnonzero(~frame.assign(y=y).duplicated())
    assert Repeats(code(frame), y).firsts.tolist() == firsts.tolist()


def test_copies_count_once_and_their_id_is_no_input():
    frame = cases(shares=(0.9, 0.1)).assign(id=np.arange(400) * 7 % 401)
    oversampled = pd.concat([frame, *[frame[frame["class"] == "B"]] * 8])
    seen = looked(oversampled)
    assert seen.kept.tolist() == list(range(400))
    assert (seen.plan.build.copies, "id" in seen.X) == ("once", False)
    assert "flatters" in looked(oversampled, copies="keep", group=False).held_out


def test_copies_can_share_a_fold_instead():
    frame = pd.concat([cases()] * 2)
    twins = [*range(400)] * 2
    assert looked(frame, copies="together").groups.tolist() == twins
    y = pd.factorize(frame.pop("class"))[0]
    assert copy_groups(code(frame), y).tolist() == twins


def test_rows_that_repeat_by_nature_stay():
    frame = cases(1_000).assign(a=lambda f: f["a"].round()).drop(columns=["b", "c"])
    assert looked(frame).held_out == AT_RANDOM
    assert copy_groups(code(frame.iloc[:, :-1]), pd.factorize(frame["class"])[0]) is None


def test_they_stay_when_their_categories_are_spread_over_columns():
    frame = cases(1_000).assign(kind=lambda f: f["a"].round().astype(str))[["town", "plan", "kind"]]
    spread = pd.get_dummies(frame, dtype=int)
    y = ((frame["town"] > "q") ^ (frame["plan"] == "u")).to_numpy(int)
    assert copy_groups(code(spread), y) is None
    assert copy_groups(code(pd.concat([frame, frame.add_suffix("_name")], axis=1)), y) is None


def test_like_rows_of_other_days_or_of_one_named_group_stay():
    frame = pd.concat([cases().assign(day=day) for day in ("2024-01-01", "2024-01-02")])
    assert len(looked(frame).kept) == 800
    frame = pd.concat([cases().assign(site=np.arange(400) % 9)] * 2)
    assert len(looked(frame, group="site").kept) == 800


def test_a_repeated_message_is_a_copy_but_a_stock_phrase_is_not():
    rng = np.random.default_rng(0)
    words = [f"word{i}" for i in range(50)]
    texts = [" ".join(rng.choice(words, 9)) for _ in range(200)]
    for repeats, rows in (texts[:160], 200), (["call me", "thanks a lot"] * 80, 360):
        frame = pd.DataFrame({"text": texts + repeats, "class": ["A", "B"] * 180})
        reading = ReadSettings("t", text=("text",))
        assert len(look(type_table(frame_reading(frame)[0], reading), Plan(reading)).kept) == rows


def visits(name="ref", moving="a"):
    frame = cases(100).assign(**{name: [f"K{i}" for i in range(100)]}).iloc[[*range(100)] * 4]
    noise = np.random.default_rng(1).normal(size=(400, len(moving)))
    return frame.assign(**{c: noise[:, i].round(3) for i, c in enumerate(moving)})


def test_a_repeated_id_becomes_the_group_even_if_it_is_dropped():
    frame = visits().assign(email=lambda f: f["ref"] + "@example.org")
    seen = looked(frame)
    assert (seen.plan.build.group, "ref" in seen.X) == ("email", False)
    assert seen.groups.tolist() == [*range(100)] * 4
    assert looked(visits(), drop=("ref",)).plan.build.group == "ref"
    assert looked(visits(), group=False, known=("ref",)).groups is None


def test_an_id_by_name_needs_less_agreement():
    frame = visits("patient_id", "abc").drop(columns=["town", "plan"])
    assert looked(frame).plan.build.group == "patient_id"


@pytest.mark.parametrize("name", ["country", "shop_id"])
def test_a_category_of_many_values_is_no_id(name):
    frame, rng = cases(2_000), np.random.default_rng(1)
    codes = rng.integers(20, size=2_000) + 20 * ((frame["class"] == "A") ^ (frame.index % 4 == 0))
    seen = looked(frame.assign(**{name: [f"V{i}" for i in codes], "zone": codes // 8}))
    assert (seen.held_out, seen.plan.reading.drop) == (AT_RANDOM, ())


def test_a_serial_number_is_no_input_but_a_sorted_measurement_is():
    rng = np.random.default_rng(0)
    frame = cases().assign(ticket=np.cumsum(rng.integers(2, 30, 400)))
    assert "ticket" not in looked(frame).X
    incomes = np.sort(rng.choice(np.unique(rng.lognormal(11, 0.5, 500).round()), 400, False))
    assert lost(cases().assign(income=incomes)) == []


NOISE = np.random.default_rng(2).random(1_000)


@pytest.mark.parametrize(
    ("shares", "leak"),
    [
        ((0.5, 0.5), lambda y: y.map({"A": "open", "B": "shut"})),
        ((0.5, 0.5), lambda y: (y == "B") + NOISE / 2),
        ((0.95, 0.05), lambda y: pd.Series(NOISE).where(y == "B")),
        ((0.5, 0.45, 0.05), lambda y: NOISE * (y == "C")),
        ((0.3, 0.3, 0.2, 0.2), lambda y: y.isin(["A", "C"])),
    ],
    ids=["a status", "a number", "gaps", "one rare class", "merged classes"],
)
def test_a_give_away_waits_until_it_is_known(shares, leak):
    frame = cases(1_000, shares=shares).assign(extra=lambda f: leak(f["class"]))
    seen = looked(frame)
    assert ("extra" in seen.X, seen.plan.reading.drop) == (False, ("extra",))
    assert [warning for warning in seen.warnings if "away" in warning] == seen.warnings[-1:]
    assert "--known extra" in seen.warnings[-1]
    assert lost(frame, known=("extra",)) == []


def test_a_good_column_is_no_give_away():
    frame = cases(1_000)
    assert lost(frame.assign(odour=(frame["class"] == "A") ^ (NOISE < 0.015))) == []
    assert lost(frame.assign(model=frame["class"]), predictions=("model",)) == []
    frame = cases(1_000, shares=(0.34, 0.33, 0.33))  # one value rules a large class out
    health = np.where(frame["class"] == "A", "poor", frame["plan"])
    assert lost(frame.assign(health=health)) == []


def test_a_lone_give_away_stops_with_its_cure():
    with pytest.raises(DstuiError, match=r"--known extra.*--target"):
        looked(cases().assign(extra=lambda f: f["class"])[["extra", "class"]])


def dated(turn, seed=0, n=1_500):
    frame, age = cases(n, seed), np.arange(n) / n
    signal = np.cos(turn * age) * frame["a"] + np.sin(turn * age) * frame["b"]
    frame["class"] = np.where(3 * signal + np.random.default_rng(9).logistic(size=n) > 1, "A", "B")
    return frame.assign(day=(np.datetime64("2022-01-01") + (age * 700).astype(int)).astype(str))


def test_a_date_becomes_the_time_only_if_later_rows_do_worse():
    assert looked(dated(2)).plan.build.time == "day"
    assert looked(dated(2), time=False).moments is None
    assert looked(dated(2).rename(columns={"day": "birth_date"})).moments is None
    assert [looked(dated(0, seed)).plan.build.time for seed in range(5)] == [False] * 5


def test_spells_that_a_column_lets_models_memorise_are_a_drift():
    rng, spell = np.random.default_rng(0), np.arange(1_500) // 50
    frame = dated(0).assign(weather=rng.normal(size=30)[spell].round(2))
    frame["class"] = np.where(rng.normal(size=30)[spell] + frame["a"] > 0, "A", "B")
    assert looked(frame).plan.build.time == "day"


def test_of_several_dates_the_user_chooses():
    frame = dated(2).assign(joined=lambda f: f["day"].sample(frac=1, random_state=0).to_numpy())
    with pytest.raises(DstuiError, match=r"--time day to .* or --no-time"):
        looked(frame).settled()


def test_a_drift_is_not_passed_over_for_a_gap_in_its_dates():
    frame = dated(2)
    frame.loc[7, "day"] = ""
    with pytest.raises(DstuiError, match=r"line 8.*--no-time"):
        looked(frame)


@pytest.mark.parametrize(
    ("before", "after", "answers"),
    [
        ("is_canceled", "channel", ["is_canceled", "channel"]),
        ("grade", "prediction_label", ["grade", "prediction_label"]),
        ("has_garden", "grade", []),
        ("default", "churned", []),
    ],
)
def test_the_class_is_asked_for_only_if_another_is_likelier(before, after, answers):
    frame = cases().rename(columns={"class": before})
    frame[after] = frame[before].where(frame.index % 3 > 0, "A")
    question = looked(frame, "auto").question
    assert ([answer.value for answer in question.answers] if question else []) == answers
    assert looked(frame, after).question is None


def test_a_last_column_that_is_passed_over_raises_the_question_unless_it_has_a_job():
    frame = cases().rename(columns={"class": "grade"}).assign(price=NOISE[:400])
    with pytest.raises(DstuiError, match=r"--target grade to .* or --target plan"):
        looked(frame, "auto").settled()
    assert looked(frame, "auto", drop=("price",)).question is None
