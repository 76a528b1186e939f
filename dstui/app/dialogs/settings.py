"""The forms that edit a learner, a build's settings and a ranking's."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dstui.app.dialogs.form import Field, Form
from dstui.app.session import Session
from dstui.errors import DstuiError
from dstui.learners.parameters import Parameter, spelled
from dstui.learners.pools import MAX_ROWS, LearnerSpec
from dstui.names import position_of, split_names
from dstui.pbe.knowledge import Knowledge, read_costs, read_knowledge
from dstui.pbe.settings import RankSettings, examples_for, gamma_for
from dstui.settings import GRANULARITIES, MAX_SEED, RULES, rank_or_names

_BUILD = {
    "folds": Parameter(3, "Parts that the rows are dealt into", low=2, high=100),
    "repeats": Parameter(None, "Times each row is held out; none follows the table", high=100),
    "seed": Parameter(0, "The same seed gives the same numbers", low=0, high=MAX_SEED),
    "rule": Parameter("dw", "How predictions combine the models", choices=RULES),
    "regions": Parameter("", "How DS and the paper view match rows", choices=GRANULARITIES),
    "sam_member": Parameter(False, "Add the majority vote to the pool", choices=(True, False)),
    "subset_learners": Parameter(0, "Trees to add, one on each top subset", low=0, high=20),
}


def parameters_form(spec: LearnerSpec, n_rows: int, accept: Callable[[LearnerSpec], None]) -> Form:
    sized = spec.sized(n_rows)
    parameters = {**(spec.entry.parameters if spec.entry else {}), "max_rows": MAX_ROWS}
    now = {**sized.params, "max_rows": sized.max_rows}

    def edited(values: list[str]) -> None:
        typed = _checked(parameters, values[1:])
        # What the user left alone goes on following the table's size.
        changed = {name: value for name, value in typed.items() if value != now[name]}
        max_rows = changed.pop("max_rows", spec.max_rows)
        name = values[0].strip() or spec.name
        accept(replace(spec, name=name, params={**spec.params, **changed}, max_rows=max_rows))

    about = spec.entry.description if spec.entry else "Its parameters are in the pool file"
    fields = [Field("name", spec.name, f"{about}."), *_fields(parameters, now)]
    return Form(f"Parameters of {spec.name}", fields, edited)


def build_settings_form(session: Session, changed: Callable[[], None]) -> Form:
    build = session.plan.build

    def accept(values: list[str]) -> None:
        typed = _checked(_BUILD, values[:-1])
        session.change_build(**typed, subset=rank_or_names(split_names(values[-1:])))
        session.change(rank=replace(session.plan.rank, seed=typed["seed"]))
        changed()

    subset = ", ".join(build.subset) if isinstance(build.subset, tuple) else str(build.subset or "")
    confine = (
        "Confine every learner to the subset of this rank, or to these columns. Empty for all."
    )
    fields = [*_fields(_BUILD, vars(build)), Field("subset", subset, confine)]
    return Form("Settings", fields, accept)


def time_form(settings: RankSettings, accept: Callable[[RankSettings], None]) -> Form:
    discounted = not (settings.horizon or settings.predict_at)
    examples = examples_for(settings.gamma)
    fields = [
        Field(
            "about N examples",
            f"{examples:.0f}" if discounted and settings.gamma < 1 else "",
            "How many examples you expect to learn from. It sets γ = 1 - 1/N.",
        ),
        Field(
            "or γ",
            f"{settings.gamma:.10g}" if discounted else "",
            "The paper's discount: each example counts γ times the one before. Up to 1.",
        ),
        Field("or horizon", str(settings.horizon or ""), "The first N examples count alike."),
        Field("or predict at", str(settings.predict_at or ""), "One prediction, after N examples."),
        Field("c", str(settings.c or ""), "Step curve: examples for each cell; a number, or auto."),
    ]

    def typed(values: list[str]) -> None:
        c = values[4].strip().lower()
        new = replace(settings, c=c if c == "auto" else _number("c", c))
        given = [i for i in range(4) if values[i].strip() not in ("", fields[i].value)]
        if len(given) > 1:
            raise DstuiError("These are different ways to say one thing. Change only one.")
        for i in given:
            number: Any = _number(fields[i].label.removeprefix("or "), values[i])
            name = ("gamma", "gamma", "horizon", "predict_at")[i]
            preference: dict[str, Any] = {"horizon": None, "predict_at": None}
            preference[name] = gamma_for(number) if i == 0 else number
            new = replace(new, **preference)
        accept(new)

    return Form("How many examples will you see?", fields, typed)


def constraints_form(
    session: Session,
    settings: RankSettings,
    columns: Sequence[str],
    accept: Callable[[RankSettings, Knowledge | None], None],
) -> Form:
    plan, own = session.plan, "; ".join(", ".join(subset) for subset in settings.evaluate)
    fields = [
        Field("require", ", ".join(settings.require), "Columns in every subset.", columns),
        Field("forbid", ", ".join(settings.forbid), "Columns in no subset.", columns),
        Field("value my own", own, "Columns with commas between; ; starts another.", columns),
        Field("costs file", plan.costs or "", "A TOML file of column = cost.", path=True),
        Field("budget", f"{settings.budget:g}" if settings.budget else "", "The most to spend."),
        Field("knowledge file", plan.knowledge or "", "An expert's uniformities.", path=True),
    ]

    def names(text: str) -> tuple[str, ...]:
        return tuple(columns[position_of(name, columns)] for name in split_names([text], columns))

    def typed(values: list[str]) -> None:
        require, forbid, subsets, costs, budget, stated = (value.strip() for value in values)
        knowledge = session.results.knowledge if session.results else None
        if stated != fields[5].value:
            knowledge = read_knowledge(stated) if stated else None
        new = replace(
            settings,
            require=names(require),
            forbid=names(forbid),
            evaluate=tuple(filter(None, map(names, subsets.split(";")))),
            costs=settings.costs
            if costs == fields[3].value
            else read_costs(costs)
            if costs
            else {},
            budget=_number("budget", budget),
        )
        accept(new, knowledge)
        session.change(costs=costs or None, knowledge=stated or None)

    return Form("Which subsets to consider", fields, typed)


def _fields(parameters: dict[str, Parameter], now: dict[str, Any]) -> list[Field]:
    return [
        Field(name, spelled(now[name]), f"{p.meaning}: {p.allowed}.", [*map(spelled, p.choices)])
        for name, p in parameters.items()
    ]


def _checked(parameters: dict[str, Parameter], values: list[str]) -> dict[str, Any]:
    pairs = zip(parameters.items(), values, strict=True)
    return {name: parameter.checked(name, value) for (name, parameter), value in pairs}


def _number(what: str, text: str) -> float | None:
    if not text.strip():
        return None
    # 5,000 is a count with a separator; 0,99 is not taken for 99.
    digits = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text) if text.strip()[0] != "0" else text
    try:
        number = float(digits)
    except ValueError:
        raise DstuiError(f"{what} cannot be '{text}'. Give a number, such as 50 or 0.99.") from None
    return int(number) if number.is_integer() else number
