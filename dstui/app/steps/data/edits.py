"""What each column key does to the plan. A column has one use, so a new one ends the old."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from dstui.app.state.loaded import Loaded
from dstui.errors import DstuiError
from dstui.names import find_name, split_names
from dstui.plan import Plan
from dstui.settings import COPIES
from dstui.tables.settings import KINDS

if TYPE_CHECKING:
    from dstui.tables.table import Table

Use = Literal["class", "kind", "drop", "date", "text", "group", "time", "answers"]
_LISTS = ("drop", *KINDS)


def edited(plan: Plan, loaded: Loaded, column: str, use: Use) -> Plan:
    """Asking for the use that a column has already takes it away."""
    assert loaded.grid is not None
    names, table = list(loaded.grid.cells.columns), loaded.table
    shown, plan = within(plan, names), within(loaded.unsettled(plan), names)
    if table and table.y is not None:  # or else another column might be guessed
        plan = _reading(plan, target=str(table.y.name))
    if column == plan.reading.target and use not in ("class", "kind"):
        raise DstuiError(f"{column} is the class. Make another column the class first, with t.")
    if use == "group":
        return _build(plan, group=False if shown.build.group == column else column)
    model = _model_of(plan, table, column)
    cleared = _without(plan, column, model)
    match use:
        case "class":
            group = None if plan.build.group == column else plan.build.group
            return _build(_reading(cleared, target=column), group=group)
        case "kind":
            is_words = table and column in table.X and table.X[column].dtype != float
            cleared = _build(cleared, known=plan.build.known)
            return _listed(cleared, "numeric" if is_words else "nominal", column)
        case "time":
            return _build(cleared, time=False if shown.build.time == column else column)
        case "drop" if table and _waits_to_be_known(table, column):
            return _build(plan, known=(*plan.build.known, column))
        case "answers":
            return cleared if model else _with_model(cleared, table, column)
        case _:
            return (
                cleared if column in getattr(plan.reading, use) else _listed(cleared, use, column)
            )


def with_next_copies(plan: Plan, loaded: Loaded) -> Plan:
    ways = COPIES[1:]
    following = ways[COPIES.index(plan.build.copies) % len(ways)]
    return _build(loaded.unsettled(plan), copies=following)


def within(plan: Plan, names: Collection[str]) -> Plan:
    """The plan with its columns spelled as the table has them, and without those that it lacks."""
    known, reading, build = list(names), plan.reading, plan.build

    def found(name: Any) -> Any:
        return find_name(name, known) if name else name

    lists = {
        option: tuple(filter(None, map(found, split_names(getattr(reading, option), known))))
        for option in _LISTS
    }
    models = split_names(build.predictions, known)
    return _build(
        _reading(plan, target=found(reading.target) or "auto", **lists),
        group=found(build.group),
        time=found(build.time),
        id=found(build.id),
        known=tuple(filter(None, map(found, build.known))),
        predictions=tuple(m for m in models if any(_belongs(name, m) for name in known)),
    )


def _waits_to_be_known(table: Table, column: str) -> bool:
    from dstui.look.looking import UNLESS_KNOWN  # loaded along with the table

    return any(c.name == column and c.reason in UNLESS_KNOWN for c in table.set_aside)


def _model_of(plan: Plan, table: Table | None, column: str) -> str | None:
    """A column may begin with a model's name, and yet be an input."""
    models = plan.build.predictions
    if exact := find_name(column, models):
        return exact
    if table and column in table.X:
        return None
    return max((model for model in models if _belongs(column, model)), key=len, default=None)


def _belongs(column: str, model: str) -> bool:
    from dstui.runs.roles import suffixes  # loaded along with the table

    return bool(find_name(model, [column]) or suffixes(model, [column]))


def _with_model(plan: Plan, table: Table | None, column: str) -> Plan:
    from dstui.runs.roles import model_in

    if table is None:
        raise DstuiError("Answers need a class. Choose it first, with t.")
    model, _ = model_in(table, column)
    for name in model.columns:
        plan = _without(plan, name)
    positive = plan.build.positive or model.positive
    return _build(plan, predictions=(*plan.build.predictions, model.name), positive=positive)


def _without(plan: Plan, column: str, model: str | None = None) -> Plan:
    lists = {
        option: tuple(name for name in getattr(plan.reading, option) if name != column)
        for option in _LISTS
    }
    models = tuple(other for other in plan.build.predictions if other != model)
    return _build(
        _reading(plan, **lists),
        time=None if plan.build.time == column else plan.build.time,
        known=tuple(name for name in plan.build.known if name != column),
        predictions=models,
        positive=plan.build.positive if models else None,
    )


def _listed(plan: Plan, option: str, column: str) -> Plan:
    return _reading(plan, **{option: (*getattr(plan.reading, option), column)})


def _reading(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, reading=replace(plan.reading, **changes))


def _build(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, build=replace(plan.build, **changes))
