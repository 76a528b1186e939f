"""What a real model does with each number of columns: as a table, in words and as a plot."""

from dstui.errors import counted, listed
from dstui.pbe.results import Measured, MeasuredSet
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.sheet import Sheet, figure, percent, tenths, text
from dstui.reports.visual_columns import bars

SKILL_KEY = (
    "Skill is how much of the error of guessing from the class shares a real model removes (Brier "
    "score): 0% is none and 100% is all. It is for a blend of boosted trees and logistic "
    "regression. Trees and Linear are for each alone, and the advised set (*) must serve them too. "
    "Each figure is of the columns beside it, on held-out rows, less the luck of their being "
    "chosen on all rows. The advised set is picked from these figures."
)
_MODEL = "a blend of trees and regression"
_ERROR = "the error of guessing (its held-out skill)"
_MOST_NAMED = 5
_SLIGHT_LOSS = 0.02  # only a budget leaves the advised set further short of all columns


def measured_sets(measured: Measured) -> list[MeasuredSet]:
    """Each set once, the cheapest or smallest first, and all columns last."""
    sets = {s.attributes: s for s in (*measured.by_cost, *measured.by_size, measured.advised)}
    sets.pop(measured.all_columns.attributes, None)
    sets.pop((), None)
    ordered = sorted(sets.values(), key=lambda s: (s.cost or 0, len(s.attributes)))
    return [*ordered, measured.all_columns]


def measured_sheet(measured: Measured) -> Sheet:
    sets, whole_table = measured_sets(measured), measured.all_columns
    skills, intervals = [s.skill for s in sets], [s.interval for s in sets]
    steps = [*map(_step, [(), *(s.attributes for s in sets)], sets[:-1]), "all columns"]
    advised = [s.attributes == measured.advised.attributes for s in sets]
    low, high = min(low for low, _ in intervals), max(high for _, high in intervals)
    columns = [
        figure(
            "n", [len(s.attributes) for s in sets], flag=lambda row: "*" if advised[row] else ""
        ),
        text("Columns", steps),
        figure("Skill", skills, tenths),
    ]
    if whole_table.cost is not None:
        columns.append(figure("Cost", [s.cost for s in sets], "{:,.6g}".format, optional=1))
    columns += [
        figure("Range", intervals, skill_span, optional=2),
        figure("Trees", [s.trees_skill for s in sets], tenths, optional=1),
        figure("Linear", [s.linear_skill for s in sets], tenths, optional=1),
        bars(
            "Beside all",
            skills,
            intervals,
            reference=whole_table.skill,
            scale=(low, high),
            optional=1,
        ),
    ]
    title = f"A blend of trees and regression, after {counted(measured.examples, 'example')}"
    return Sheet(title, len(sets), columns, wraps="Columns")


def brief_sheet(measured: Measured) -> Sheet:
    """Only the advised columns, and their skill beside that of all."""
    advised, everything = measured.advised, measured.all_columns
    if not measured.has_skill:
        return Sheet("", 1, [text("Keep", ["No set clearly helps."])], wraps="Keep")
    lines = [(_advised_names(measured), advised.skill)]
    if advised.attributes == everything.attributes:
        lines = []
    names, skills = zip(*lines, ("all columns", everything.skill), strict=True)
    return Sheet("", len(names), [text("Keep", names), figure("Skill", skills, percent)], "Keep")


def _advised_names(measured: Measured, most: int = _MOST_NAMED) -> str:
    """Where not all can be named, those of the smallest sets are, since they matter most."""
    names = measured.advised.attributes
    if len(names) > most:
        entered = [name for chosen in measured.by_size for name in chosen.attributes]
        names = tuple(sorted(names, key=[*entered, *names].index))
    return listed(names, most)


def skill_span(interval: tuple[float, float]) -> str:
    low, high = (round(100 * end) for end in interval)
    return f"{low} to {high}%"


def measured_advice(measured: Measured) -> str:
    advised, everything = measured.advised, measured.all_columns
    after = f"After {counted(measured.examples, 'example')}"
    if not measured.has_skill:
        return f"{after}, no set of columns clearly helps a real model on held-out rows."
    size, total = len(advised.attributes), len(everything.attributes)
    if size == total:
        kept = f"Keep all {total:,} columns" if total > 1 else f"Use {advised.attributes[0]}"
        return f"{kept}. {after}, {_MODEL} removes {percent(advised.skill)} of {_ERROR}."
    cost = "" if advised.cost is None else f", at a cost of {advised.cost:,.6g}"
    verb = "is" if size == 1 else "are"
    enough = "enough" if advised.gives_up <= _SLIGHT_LOSS else "the best within your limits"
    return (
        f"{size:,} of the {total:,} columns {verb} {enough}{cost}: "
        f"{_advised_names(measured)}. {after}, {_MODEL} removes "
        f"{tenths(advised.skill)} of {_ERROR}, against {tenths(everything.skill)} with all."
    )


def measured_drop(measured: Measured) -> str:
    """`measured_advice` without its figures of skill."""
    advised, everything = measured.advised, measured.all_columns
    size, total = len(advised.attributes), len(everything.attributes)
    if not measured.has_skill:
        return "No set of columns clearly helps on held-out rows."
    if size == total:
        why = f"no smaller set does as well as all {total:,}" if total > 1 else "there is only one"
        return f"Drop no column: {why}."
    others = listed((own for own in everything.attributes if own not in advised.attributes), 6)
    kept = advised.attributes[0] if size == 1 else f"The other {size:,}"
    if advised.gives_up > _SLIGHT_LOSS:
        return f"Drop {others}: the best within your limits, though worse than all."
    saving = ""
    if advised.cost != everything.cost:
        saving = f", and the cost falls from {everything.cost:,.6g} to {advised.cost:,.6g}"
    return f"Drop {others}. {kept} {'does' if size == 1 else 'do'} about as well as all{saving}."


def set_sentence(measured: Measured, chosen: MeasuredSet) -> str:
    skill = (
        f"skill {percent(chosen.skill)} ({skill_span(chosen.interval)}); trees alone "
        f"{percent(chosen.trees_skill)}, regression alone {percent(chosen.linear_skill)}"
    )
    if chosen.attributes == measured.all_columns.attributes:
        return f"All columns are the line to reach: {skill}. 0% is guessing, and 100% perfect."
    low, high = (100 * end for end in chosen.gives_up_interval)
    if chosen.gives_up >= 0:
        change = f"gives up {100 * chosen.gives_up:.1f} points ({low:.1f} to {high:.1f})"
    else:
        change = f"gains {-100 * chosen.gives_up:.1f} points ({-high:.1f} to {-low:.1f})"
    return f"{listed(chosen.attributes, 8)}: {skill}. Beside all columns, it {change}."


def skill_plot(measured: Measured) -> Plot:
    everything, by_cost = measured.all_columns, measured.all_columns.cost is not None
    sets = measured_sets(measured)[:-1] or [everything]

    def place(chosen: MeasuredSet) -> float:
        return (chosen.cost or 0) if by_cost else len(chosen.attributes)

    places = list(map(place, sets))
    ends, level = [min(places), max(places)], f"all columns, {tenths(everything.skill)}"
    series = [
        Series("", ends, [everything.skill] * 2, mark="·", labels=[level, ""]),
        Series("best set", places, [s.skill for s in sets], joined=not by_cost),
    ]
    if (advised := measured.advised) in sets:
        label = f"advised: {counted(len(advised.attributes), 'column')}, {tenths(advised.skill)}"
        series.append(Series("", [place(advised)], [advised.skill], False, labels=[label]))
    x = Axis("cost" if by_cost else "columns")
    return Plot(f"Skill against {x.label}", x, Axis("skill", percent=True), series)


def _step(before: tuple[str, ...], chosen: MeasuredSet) -> str:
    """A set that only adds to the line above is named by what it adds."""
    if before and set(before) < set(chosen.attributes):
        return "+ " + listed([name for name in chosen.attributes if name not in before], 4)
    return listed(chosen.attributes, 8)
