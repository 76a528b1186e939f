"""The forms that edit the settings of a ranking."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dstui.app.dialogs.form import Field, Form, field_number
from dstui.errors import DstuiError
from dstui.pbe.settings import RankSettings, examples_for, gamma_for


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
        new = replace(settings, c=c if c == "auto" else field_number("c", c))
        given = [i for i in range(4) if values[i].strip() not in ("", fields[i].value)]
        if len(given) > 1:
            raise DstuiError("These are different ways to say one thing. Change only one.")
        for i in given:
            number: Any = field_number(fields[i].label.removeprefix("or "), values[i])
            name = ("gamma", "gamma", "horizon", "predict_at")[i]
            preference: dict[str, Any] = {"horizon": None, "predict_at": None}
            preference[name] = gamma_for(number) if i == 0 else number
            new = replace(new, **preference)
        accept(new)

    return Form("How many examples will you see?", fields, typed)
