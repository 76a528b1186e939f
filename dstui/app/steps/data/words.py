"""What the Data step says of a table and of each column. It needs a table, and so pandas."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from dstui.app.costs import rarity
from dstui.app.state.loaded import Loaded
from dstui.app.steps.data.edits import model_of, priced_name
from dstui.app.widgets.bars import POINTER
from dstui.errors import counted, listed
from dstui.examples import EXAMPLES
from dstui.look.looking import GIVE_AWAY
from dstui.miss_costs import is_lopsided
from dstui.names import find_name
from dstui.plan import Plan
from dstui.prices import priced
from dstui.reports.sheet import Column, Sheet, figure, percent
from dstui.reports.table_sheets import Shape, table_sentence
from dstui.runs.roles import ID, TIME
from dstui.safe_text import spoken
from dstui.tables.answers import ANSWERS
from dstui.tables.kinds.columns import DATES, IDENTIFIER, PROSE
from dstui.words import faint, from_parts, joined, strong, styled, tagged, topic_of

_HELD_OUT = "Answers must be held-out ones, from a model that never saw the row."
_USUAL_KEYS = "t makes this the class, n changes its kind, Space drops it; ? has more uses."
_LONGEST_VALUES = 100
# For each job that a column can be given: its kind in the list, and the sentence under it.
_ROLES = {
    TIME: ("time", "Models learn from earlier rows and are scored on later ones. m undoes that."),
    ID: ("ID", "This names each row. It is no input, and a saved run keeps it."),
    ANSWERS: (
        "answers",
        "These answers are audited as a model's, and are no input. a undoes that.",
    ),
}
# For each use that a column could have: its offer in the list, and the sentence under it.
_OFFERS = {
    "answers": (
        "a model's answers?",
        f"a marks this as a model's answers, to audit that model. {_HELD_OUT}",
    ),
    "time": (
        "dates: see m and d",
        "m makes this the time: models then learn from the past and are scored on what follows, "
        "as in real use. d makes it an input instead.",
    ),
    "drop": (
        "gives the class away",
        "This was most likely filled in after the class, so no model learns from it. If it is "
        "known in advance, Space brings it back.",
    ),
    "text": ("free text: see x", "x turns the words of this column into inputs."),
}


def suggested(loaded: Loaded) -> dict[str, str]:
    """The use that each column seems to call for."""
    uses = {
        column.name: use
        for column in (loaded.table.set_aside if loaded.table else ())
        for use, calls in (
            ("text", topic_of(column.reason) == PROSE),
            ("time", column.reason == DATES),
        )
        if calls and column.name != loaded.plan.build.time
    }
    uses |= dict.fromkeys(_give_aways(loaded), "drop")
    return uses | dict.fromkeys(loaded.likely_answers, "answers")


def columns_sheet(loaded: Loaded, costs: Mapping[str, Any]) -> Sheet:
    """The table's own sheet, with each column's use, and keys in place of flags."""
    assert loaded.sheet is not None
    name, kind, *others, values = loaded.sheet.columns
    names = [name.cell(row) for row in range(loaded.sheet.n_rows)]
    group = loaded.plan.build.group
    grouped, uses = group and find_name(group, names), suggested(loaded)
    timed = (time := loaded.plan.build.time) and find_name(time, names)
    roles = {reason: kind for reason, (kind, _) in _ROLES.items()}

    def kind_of(row: int) -> str:
        role = {grouped: "group", timed: "time"}.get(names[row]) or roles.get(values.cell(row))
        if role or kind.cell(row) == "class":
            return from_parts([(role or "class", "accent")])
        return faint("set aside") if kind.cell(row) == "set aside" else kind.cell(row)

    def about(row: int) -> str:
        if names[row] == timed:
            return faint(TIME)
        if use := uses.get(names[row]):
            return from_parts([(_OFFERS[use][0], "accent")])
        return faint(values.cell(row)) if kind.cell(row) == "set aside" else _cut(values.cell(row))

    if prices := {own: item.cost for item in priced(costs) for own in item.columns}:
        paid_for = (find_name(priced_name(loaded, own) or "", list(prices)) for own in names)
        others.append(figure("Price", [own and prices[own] for own in paid_for], "{:,.6g}".format))
    if shapes := loaded.shapes:
        shape = cache(lambda row: shapes.of(names[row]) or Shape("", "", None))
        others = [
            Column("Rows", lambda row: faint(shape(row).rows), optional=1),
            Column(
                f"{shapes.label} rate" if len(shapes.label) < 9 else "Rate",
                lambda row: shape(row).rate,
            ),
            *(replace(other, optional=2) if other.title == "Gaps" else other for other in others),
        ]
    columns = [name, Column(kind.title, kind_of), *others, Column(values.title, about)]
    return replace(loaded.sheet, columns=columns)


def table_words(loaded: Loaded, plan: Plan) -> list[str]:
    """What the table holds, and the two things that most need the user's care."""
    assert loaded.table is not None
    source, warnings = plan.reading.source, loaded.table.warnings
    about = f"{EXAMPLES[source]}: " if source in EXAMPLES else ""
    cares = [*_suggestions(loaded, plan)][:2]
    if warnings:
        cares.append(
            tagged(f"! {counted(len(warnings), 'warning')}: press w to read.", topic=POINTER)
        )
    return [about + table_sentence(loaded.table), *cares]


def column_words(loaded: Loaded, column: str | None) -> str:
    if column and column == loaded.plan.build.time:
        return _ROLES[TIME][1]
    if column and column == loaded.plan.build.group:
        return "Rows that share this are held out together, and count as one. u undoes that."
    for aside in loaded.table.set_aside if loaded.table else ():
        if aside.name == column and aside.reason in _ROLES:
            return _ROLES[aside.reason][1]
    use = suggested(loaded).get(column or "")
    if use:
        return _OFFERS[use][1]
    shape = loaded.shapes.of(column or "") if loaded.shapes else None
    if not (loaded.shapes and shape and shape.rates):
        return _USUAL_KEYS
    low, high = map(percent, shape.rates)
    return f"From {low} to {high} are {spoken(loaded.shapes.label)} across it. {_USUAL_KEYS}"


def likely_id(loaded: Loaded) -> str:
    aside = loaded.table.set_aside if loaded.table else ()
    naming = (c.name for c in aside if topic_of(c.reason) == IDENTIFIER)
    return loaded.plan.build.id or next(naming, "")


def _give_aways(loaded: Loaded) -> list[str]:
    return [c.name for c in loaded.table.set_aside if c.reason == GIVE_AWAY] if loaded.table else []


def _cut(words: str) -> str:
    return words if len(words) <= _LONGEST_VALUES else words[:_LONGEST_VALUES] + "…"


def _suggestions(loaded: Loaded, plan: Plan) -> list[str]:
    said: list[str] = []
    build = plan.build
    if loaded.question:
        said.append(styled("{} {} asks.", loaded.question.title, strong("Enter")))
    if names := _give_aways(loaded):
        said.append(f"Set aside for giving the class away: {listed(names, 2)}.")
    if loaded.table:
        keys = [("u", build.group), ("m", build.time is not None), ("c", build.copies != "auto")]
        if changing := [strong(key) for key, is_set in keys if is_set]:
            how = loaded.table.held_out
            said.append(styled("{} {} changes that.", how, joined(changing, " or ")))
    if loaded.likely_answers:
        template = "A model's answers may be in {}: {} marks them."
        said.append(styled(template, listed(loaded.likely_answers, 2), strong("a")))
    elif build.predictions and not plan.learners:
        cells = loaded.table.cells if loaded.table else ()
        models = dict.fromkeys(filter(None, (model_of(loaded.table, name) for name in cells)))
        said.append(f"Nothing will be fitted: {listed(models, 3)} will be audited.")
    if loaded.prose:
        said.append(styled("{} learns from the words of {} too.", strong("x"), loaded.prose[0]))
    if is_lopsided(loaded.classes.values()) and not build.miss_costs:
        template = "{} {} balances the costs of mistakes; {} sets your own."
        said.append(styled(template, rarity(loaded.classes), strong("B"), strong("$")))
    dates = [name for name, use in suggested(loaded).items() if use == "time"]
    if dates and build.time is None:
        template = "{} makes {} the time, to test on later rows."
        said.append(styled(template, strong("m"), dates[0] if len(dates) == 1 else "a date"))
    return said
