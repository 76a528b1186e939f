"""Changing how a table is read and what its columns are for, and the dialogs that ask."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

from dstui.app.dialogs.form import Field, Form, field_number
from dstui.app.state.loaded import Loaded
from dstui.errors import DstuiError
from dstui.names import find_name, resolve_names, split_names
from dstui.plan import Plan
from dstui.prices import checked_prices, priced
from dstui.settings import COPIES, FILE_ORDER
from dstui.tables.settings import KINDS

if TYPE_CHECKING:
    from dstui.runs.predictions.specs import Wanted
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
    model = model_of(table, column)
    cleared = _without(_without_model(plan, table, model) if table and model else plan, column)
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


def with_answers_file(plan: Plan, loaded: Loaded, path: str, id: str) -> Plan:
    plan = loaded.unsettled(plan)
    return _build(plan, predictions=tuple(dict.fromkeys([*plan.build.predictions, path])), id=id)


def with_price(plan: Plan, name: str, price: float | None, others: Sequence[str] = ()) -> Plan:
    """`others` come with it for that price. The prices are then no longer those of a file."""
    columns, costs = list(dict.fromkeys([name, *others])), dict[str, Any]()
    for item in priced(plan.rank.costs):
        kept = [own for own in item.columns if not find_name(own, columns)]
        if kept and not (price is not None and find_name(name, item.columns)):
            costs[item.name] = {"columns": kept, "cost": item.cost}
    costs |= {} if price is None else {"+".join(columns): {"columns": columns, "cost": price}}
    if (costs := checked_prices(costs)) == plan.rank.costs:
        return plan
    rank = replace(plan.rank, costs=costs, budget=plan.rank.budget if costs else None)
    return replace(plan, rank=rank, costs=None)


def priced_name(loaded: Loaded, column: str) -> str | None:
    """What a price for this column would be for: its model, or itself if it is an input."""
    table, build = loaded.table, loaded.plan.build
    is_input = table and column in table.X and column not in (build.group, build.time, build.id)
    return model_of(table, column) or (column if is_input else None)


def within(plan: Plan, names: Collection[str]) -> Plan:
    """The plan with its columns spelled as the table has them, and without those that it lacks."""
    known, reading, build = list(names), plan.reading, plan.build

    def found(name: Any) -> Any:
        return find_name(name, known) if name else name

    lists = {
        option: tuple(filter(None, map(found, split_names(getattr(reading, option), known))))
        for option in _LISTS
    }
    models = _by_model(build.predictions, known)
    return _build(
        _reading(plan, target=found(reading.target) or "auto", **lists),
        group=found(build.group),
        time=FILE_ORDER if build.time == FILE_ORDER else found(build.time),
        id=found(build.id),
        known=tuple(
            found(name) or name for name in build.known if _may_be_known(name, known, models)
        ),
        predictions=tuple(word for m, words in models if _is_there(m, known) for word in words),
    )


def _may_be_known(name: str, columns: list[str], models: list[tuple[Wanted, list[str]]]) -> bool:
    return bool(find_name(name, [*columns, *(model.name for model, _ in models)]))


def _waits_to_be_known(table: Table, column: str) -> bool:
    from dstui.look.looking import UNLESS_KNOWN  # loaded along with the table

    return any(c.name == column and c.reason in UNLESS_KNOWN for c in table.set_aside)


def model_of(table: Table | None, column: str) -> str | None:
    """The name of the user's model whose answers are in this column."""
    from dstui.runs.predictions.located import Located
    from dstui.runs.predictions.naming import suffixes

    if not (table and isinstance(located := table.own_models, Located)):
        return None
    reading = (model.name for model in located.models if column in model.columns)
    beside = (model.name for model in located.models if suffixes(model.name, [column]))
    return next(chain(reading, beside), None) if column in located.columns else None


def _by_model(predictions: Sequence[str], names: Sequence[str]) -> list[tuple[Wanted, list[str]]]:
    """Each model, with the words that ask for it."""
    from dstui.runs.predictions.specs import parse, whole_parts

    parts = whole_parts(predictions, names)
    owners = [len(parse(parts[: i + 1], names)) - 1 for i in range(len(parts))]
    return [
        (model, [part for part, owner in zip(parts, owners, strict=True) if owner == j])
        for j, model in enumerate(parse(parts, names))
    ]


def _is_there(model: Wanted, names: Sequence[str]) -> bool:
    from dstui.runs.predictions.naming import suffixes

    columns = [column for _, column in model.pairs(names)] or [model.name]
    return bool(model.file) or all(find_name(c, names) or suffixes(c, names) for c in columns)


def _without_model(plan: Plan, table: Table, name: str) -> Plan:
    asked = _by_model(plan.build.predictions, list(table.cells.columns))
    # Several columns may have been named for one model, which then has a name of its own.
    kept = tuple(
        word
        for model, words in asked
        if name not in (model.name, model_of(table, model.name))
        for word in words
    )
    return _build(plan, predictions=kept, positive=plan.build.positive if kept else None)


def _with_model(plan: Plan, table: Table | None, column: str) -> Plan:
    from dstui.runs.roles import model_in

    if table is None:
        raise DstuiError("Answers need a class. Choose it first, with t.")
    model, _ = model_in(table, column)
    for name in model.columns:
        plan = _without(plan, name)
    positive = plan.build.positive or model.positive
    return _build(plan, predictions=(*plan.build.predictions, model.name), positive=positive)


def _without(plan: Plan, column: str) -> Plan:
    lists = {
        option: tuple(name for name in getattr(plan.reading, option) if name != column)
        for option in _LISTS
    }
    return _build(
        _reading(plan, **lists),
        time=None if plan.build.time == column else plan.build.time,
        known=tuple(name for name in plan.build.known if name != column),
        id=None if plan.build.id == column else plan.build.id,
    )


def _listed(plan: Plan, option: str, column: str) -> Plan:
    return _reading(plan, **{option: (*getattr(plan.reading, option), column)})


def _reading(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, reading=replace(plan.reading, **changes))


def _build(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, build=replace(plan.build, **changes))


def answers_form(
    columns: Sequence[str], likely_id: str, accept: Callable[[str, str], object]
) -> Form:
    fields = [
        Field(
            "File",
            help="A model's held-out labels or probabilities, with a column that names each row.",
            path=True,
        ),
        Field("ID column", likely_id, "It names each row, in the table and in the file.", columns),
    ]

    def typed(values: list[str]) -> Callable[[], object]:
        path = os.path.expanduser(values[0].strip().strip("'\""))
        if not os.path.isfile(path):
            raise DstuiError(f"There is no file '{path}'. Check the path; Tab completes it.")
        if not values[1].strip():
            raise DstuiError("Rows are matched by a column that names them. Give it as ID column.")
        [column] = resolve_names(values[1].strip(), columns)
        return lambda: accept(os.path.abspath(path), column)

    return Form("Add a model's answers", fields, typed)


def price_form(plan: Plan, name: str, names: list[str], accept: Callable[[Plan], object]) -> Form:
    """`names` are all that can have a price."""
    now = next((own for own in priced(plan.rank.costs) if find_name(name, own.columns)), None)
    fields = [
        Field(
            "Price",
            f"{now.cost:.15g}" if now else "",
            "What it costs to get this for one row, in any unit. Empty for free.",
        ),
        Field(
            "Comes with",
            ", ".join(own for own in (now.columns if now else ()) if not find_name(own, [name])),
            "Other columns that the same price buys, with commas between.",
            names,
        ),
    ]

    def typed(values: list[str]) -> Callable[[], object]:
        others = resolve_names(split_names([values[1]], names), names) if values[1].strip() else ()
        return partial(accept, with_price(plan, name, field_number("The price", values[0]), others))

    return Form(f"The price of {name}", fields, typed)
