"""The form that edits a learner."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dstui.app.dialogs.form import Field, Form
from dstui.learners.parameters import Parameter, spelled
from dstui.learners.pools import MAX_ROWS, LearnerSpec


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


def _fields(parameters: dict[str, Parameter], now: dict[str, Any]) -> list[Field]:
    return [
        Field(name, spelled(now[name]), f"{p.meaning}: {p.allowed}.", [*map(spelled, p.choices)])
        for name, p in parameters.items()
    ]


def _checked(parameters: dict[str, Parameter], values: list[str]) -> dict[str, Any]:
    pairs = zip(parameters.items(), values, strict=True)
    return {name: parameter.checked(name, value) for (name, parameter), value in pairs}
