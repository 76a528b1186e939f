"""The forms that edit the settings of a ranking."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dstui.app.dialogs.form import Field, Form, typed_number
from dstui.errors import DstuiError
from dstui.names import position_of, split_names
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.settings import RankSettings, examples_for, gamma_for
from dstui.plan import Plan
from dstui.prices import read_prices


def time_form(settings: RankSettings, accept: Callable[[RankSettings], None]) -> Form:
    discounted = not (settings.horizon or settings.predict_at)
    examples = examples_for(settings.discount)
    fields = [
        Field(
            "about N examples",
            f"{examples:.0f}" if discounted and settings.discount < 1 else "",
            "How many examples you expect to learn from. It sets γ = 1 - 1/N.",
        ),
        Field(
            "or γ",
            f"{settings.discount:.10g}" if discounted else "",
            "The paper's discount: each example counts γ times the one before. Up to 1.",
        ),
        Field("or horizon", str(settings.horizon or ""), "The first N examples count alike."),
        Field("or predict at", str(settings.predict_at or ""), "One prediction, after N examples."),
        Field("c", str(settings.c or ""), "Step curve: examples for each cell; a number, or auto."),
    ]

    def typed(values: list[str]) -> None:
        c = values[4].strip().lower()
        new = replace(settings, c=c if c == "auto" else typed_number("c", c))
        given = [i for i in range(4) if values[i].strip() not in ("", fields[i].value)]
        if len(given) > 1:
            raise DstuiError("These are different ways to say one thing. Change only one.")
        for i in given:
            number: Any = typed_number(fields[i].label.removeprefix("or "), values[i])
            name = ("gamma", "gamma", "horizon", "predict_at")[i]
            preference: dict[str, Any] = {"horizon": None, "predict_at": None}
            preference[name] = gamma_for(number) if i == 0 else number
            new = replace(new, **preference)
        accept(new)

    return Form("How many examples will you see?", fields, typed)


def constraints_form(plan: Plan, columns: Sequence[str], accept: Callable[[Plan], None]) -> Form:
    settings = plan.rank
    own = "; ".join(", ".join(subset) for subset in settings.evaluate)
    fields = [
        Field("require", ", ".join(settings.require), "Columns in every subset.", columns),
        Field("forbid", ", ".join(settings.forbid), "Columns in no subset.", columns),
        Field("value my own", own, "Columns with commas between; ; starts another.", columns),
        Field("costs file", plan.costs or "", "A TOML file of name = price.", path=True),
        Field("budget", f"{settings.budget:g}" if settings.budget else "", "The most to spend."),
        Field("knowledge file", plan.knowledge or "", "An expert's uniformities.", path=True),
    ]

    def names(text: str) -> tuple[str, ...]:
        return tuple(columns[position_of(name, columns)] for name in split_names([text], columns))

    def typed(values: list[str]) -> None:
        require, forbid, subsets, costs, budget, stated = (value.strip() for value in values)
        knowledge = plan.expert
        if stated != fields[5].value:
            knowledge = read_knowledge(stated) if stated else None
        new = replace(
            settings,
            require=names(require),
            forbid=names(forbid),
            evaluate=tuple(filter(None, map(names, subsets.split(";")))),
            costs=settings.costs
            if costs == fields[3].value
            else read_prices(costs)
            if costs
            else {},
            budget=typed_number("budget", budget),
        )
        accept(
            replace(plan, rank=new, expert=knowledge, costs=costs or None, knowledge=stated or None)
        )

    return Form("Which subsets to consider", fields, typed)
