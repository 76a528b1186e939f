"""Every command that the app shows gives its plan again, through the real parser."""

import shlex
from dataclasses import fields, replace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dstui.cli.parser import command_parser, plan_from
from dstui.examples import EXAMPLE_KNOWLEDGE
from dstui.learners.pools import POOLS
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.settings import CURVES, RankSettings, gamma_for
from dstui.plan import Plan
from dstui.safe_text import printable
from dstui.settings import COPIES, GRANULARITIES, RULES, BuildSettings
from dstui.tables.settings import ReadSettings

PLAIN = ["age", "-x", "it's", "a b", "$HOME", "a=b", "é"]
COLUMNS = [*PLAIN, "sales, net"]
column, label = st.sampled_from(COLUMNS), st.sampled_from(["yes", "-1", "<=50K", "a, b", "1.0"])
columns = st.lists(column, min_size=1, max_size=3, unique=True).map(tuple)
READING = {
    **dict.fromkeys(["drop", "nominal", "numeric", "date", "text"], columns),
    "target": column,
    "header": st.booleans(),
    "encoding": st.just("latin-1"),
    "sheet": st.just("Sheet 2"),
    "separator": st.sampled_from([";", "|", " ", "tab", "-"]),
    "skip": st.just("1-3,124"),
    "missing": st.just(("-999", "n/a", "a,b")),
    "date_format": st.just("%d/%m/%y %H:%M"),
    "decimal": st.just(","),
}
ROWS = {
    **dict.fromkeys(["group", "time"], column | st.just(False)),
    "id": column,
    "known": columns,
    "copies": st.sampled_from(COPIES),
    "predictions": columns,
    "positive": label,
    "miss_costs": st.just("balanced")
    | st.dictionaries(label, st.integers(2, 100) | st.floats(0.01, 1e6), min_size=1),
    "seed": st.integers(0, 99),
    "long": column,
    "labels": st.just("my labels.csv"),
}
BUILD = {
    **dict.fromkeys(["folds", "repeats", "subset_learners"], st.integers(2, 20)),
    "regions": st.sampled_from(GRANULARITIES),
    "rule": st.sampled_from(RULES),
    "sam_member": st.booleans(),
    "baseline": st.just("my model"),
    "model": st.just("my model"),
    "by": columns,
    "embed": st.sampled_from([True, "someone/encoder"]),
    "max_errors": st.floats(0.001, 0.5) | st.dictionaries(label, st.floats(0.01, 0.5), min_size=1),
    "subset": st.integers(1, 9) | columns,
}
RANK = {
    "curve": st.sampled_from(CURVES),
    "c": st.just("auto") | st.floats(0.1, 9),
    "top": st.integers(1, 20),
    "require": st.just(("age", "sales, net")),
    "forbid": st.just(("-x",)),
    "evaluate": st.just((("age", "a b"), ("sales, net",))),
    "budget": st.floats(1, 9),
}
TIME = {
    "gamma": st.floats(0.5, 1) | st.integers(2, 10**6).map(gamma_for),
    "horizon": st.integers(1, 99),
    "predict_at": st.integers(1, 99),
}


@st.composite
def plans(draw):
    def some(options):
        return draw(st.fixed_dictionaries({}, optional=options))

    build = BuildSettings(**some(ROWS), **some(BUILD))
    time = draw(st.sampled_from(list(TIME)))
    rank = RankSettings(seed=build.seed, costs={"age": 2}, **some(RANK), **{time: draw(TIME[time])})
    pool = draw(st.sampled_from(["default", "quick", ""] if build.predictions else list(POOLS)))
    knowledge = draw(st.sampled_from([None, EXAMPLE_KNOWLEDGE]))
    return Plan(
        ReadSettings("/my files/t.csv", **some(READING)),
        pool,
        POOLS[pool].learners if pool else (),
        build,
        rank,
        knowledge,
        "costs.toml",
        knowledge and read_knowledge(knowledge),
    )


def parsed(shown, command):
    _, name, *words = shlex.split(printable(shown.command_line(command)))
    args = command_parser(name).parse_intermixed_args(words)
    return plan_from(args, COLUMNS)


@settings(max_examples=60, derandomize=True, suppress_health_check=list(HealthCheck))
@given(plans())
def test_a_shown_command_gives_the_same_plan(here, shown):
    (here / "costs.toml").write_text("age = 2")
    assert parsed(shown, "build") == shown
    rows = BuildSettings(**{name: getattr(shown.build, name) for name in ROWS})
    pool, learners = ("", ()) if rows.predictions else ("default", POOLS["default"].learners)
    assert parsed(shown, "rank") == replace(shown, pool=pool, learners=learners, build=rows)


def test_every_setting_is_tried():
    def names(kind):
        return {field.name for field in fields(kind)}

    assert names(ReadSettings) == {"source", *READING}
    assert names(BuildSettings) == {*ROWS, *BUILD, "spend"}
    assert names(RankSettings) == {"seed", "costs", *RANK, *TIME}


def test_a_horizon_overrules_gamma_and_a_tab_is_spelled():
    shown = Plan(ReadSettings("t.csv", separator="\t"), rank=RankSettings(gamma=0.9, horizon=5))
    again = parsed(shown, "build")
    assert (again.reading.separator, again.rank.horizon) == ("tab", 5)
