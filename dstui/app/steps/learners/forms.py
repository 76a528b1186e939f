"""The forms that edit a learner, and the settings of a build."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dstui.app.dialogs.form import Field, Form
from dstui.app.state.session import Session
from dstui.learners.parameters import Parameter, spelled
from dstui.learners.pools import MAX_ROWS, LearnerSpec
from dstui.names import split_names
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


def _fields(parameters: dict[str, Parameter], now: dict[str, Any]) -> list[Field]:
    return [
        Field(name, spelled(now[name]), f"{p.meaning}: {p.allowed}.", [*map(spelled, p.choices)])
        for name, p in parameters.items()
    ]


def _checked(parameters: dict[str, Parameter], values: list[str]) -> dict[str, Any]:
    pairs = zip(parameters.items(), values, strict=True)
    return {name: parameter.checked(name, value) for (name, parameter), value in pairs}
