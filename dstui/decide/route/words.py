"""Routes in plain sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from dstui.decide.route.routes import Point, Route, Routes
from dstui.decide.route.steps import ALWAYS, ANSWER, DOUBT, Condition, Move, Moves
from dstui.decide.sources import Held, Source, in_order
from dstui.errors import listed
from dstui.tables.schema import Schema
from dstui.words import tagged, unstyled

TOGETHER = "all sources"
SAVING = "saving"
NOTHING = "nothing"


@dataclass(frozen=True)
class Wording:
    sources: Sequence[Source]
    schema: Schema
    labels: Sequence[str]
    has_costs: bool
    has_free_inputs: bool

    def names(self, held: Iterable[int]) -> str:
        names = [self.sources[i].name for i in in_order(held, self.sources)]
        return unstyled(listed(names, len(names))) or NOTHING

    def start(self, plan: Moves) -> str:
        if not self.has_free_inputs:
            safest = "safest" if self.has_costs else "commonest"
            return f"Buy nothing, and answer with the {safest} class."
        return "Start with what is free." if plan else "Buy nothing, and answer from what is free."

    def move(self, plan: Moves, i: int) -> str:
        move = plan[i]
        bought = in_order(set(move.end) - set(move.start), self.sources)
        verb = "get" if any(self.sources[own].columns for own in bought) else "ask"
        sentence = f"{verb} {self.names(bought)}."
        if clauses := self._clauses(move):
            sentence = f"if {' and '.join(clauses)}, {sentence}"
        # A step is about the rows of the one before it, unless it says otherwise.
        before: Held = plan[i - 1].end if i else ()
        if move.start and (move.start != before or not _is_chain(plan)):
            sentence = f"after {self.names(move.start)}: {sentence}"
        elif move.start and not clauses:
            sentence = f"then {sentence}"
        return sentence[0].upper() + sentence[1:]

    def _clauses(self, move: Move) -> list[str]:
        conditions = list(move.conditions)
        if move.bar != ALWAYS:
            conditions.append(Condition(DOUBT, move.bar, is_nominal=False, holds=False))
        clauses = []
        for column in dict.fromkeys(condition.column for condition in conditions):
            own = [condition for condition in conditions if condition.column == column]
            met, unmet = ([c.value for c in own if c.holds == holds] for holds in (True, False))
            if own[0].is_nominal:
                clauses.append(self._among(column, met, unmet))
            else:
                clauses.append(
                    self._between(column, max(unmet, default=None), min(met, default=None))
                )
        return clauses

    def _among(self, column: int, met: list[float], unmet: list[float]) -> str:
        name = "the answer so far" if column == ANSWER else self.schema.names[column]
        values = self.labels if column == ANSWER else self.schema.categories[column] or ()
        if met:
            return f"{name} is {values[int(met[0])]}"
        return f"{name} is not {' or '.join(values[int(value)] for value in unmet)}"

    def _between(self, column: int, low: float | None, high: float | None) -> str:
        if column == DOUBT and not self.has_costs:
            ends = {"at least": high, "under": low}
            parts = [
                f"{word} {100 * (1 - end):.8g}%" for word, end in ends.items() if end is not None
            ]
            return f"{' but '.join(parts)} sure"
        name, kind = "the answer's expected cost", "numeric"
        if column != DOUBT:
            name, kind = self.schema.names[column], self.schema.kinds[column]
        ends = {"after": low, "up to": high} if kind == "date" else {"over": low, "at most": high}
        parts = [
            f"{word} {date(1970, 1, 1) + timedelta(end) if kind == 'date' else f'{end:.10g}'}"
            for word, end in ends.items()
            if end is not None
        ]
        return f"{'the length of ' * (kind == 'text')}{name} is {' but '.join(parts)}"


def summary(routes: Routes, route: Route) -> tuple[str, ...]:
    """What a route gets for its price, and how that compares with the simpler choices."""
    low, high = (f"{100 * end:.1f}" for end in route.interval)
    weighed = ", weighing each row by the cost of its mistake" * (routes.miss_costs is not None)
    lines = [
        f"This route gets {route.accuracy:.1%} right ({low}-{high}) for {_price(route)}{weighed}."
    ]
    single, together = routes.best_single, routes.alone[-1]
    if not routes.frontier[-1].spend:
        return (*lines, "Nothing that has a price is clearly worth buying.")
    saving = routes.saving(route)
    against = f"The best single source, {single.name}, {_gets(single)}"
    if saving is not None and saving > 0:
        lost = 100 * (single.accuracy - route.accuracy)
        price = f" and gives up {lost:.1f} points" if lost >= 0.5 else ""
        lines.append(f"{against}, so the route saves {_share(saving)}{price}.")
    else:
        lines.append(f"{against}.")
    if others := _other_spends(routes, route):
        lines.append(tagged(others, topic=SAVING))
    if len(routes.sources) > 1:
        beaten = route.spend >= single.spend and route.accuracy <= single.accuracy
        saves = route.spend < together.spend and not (beaten or (saving and saving > 0))
        saved = f", so this one saves {_share(1 - route.spend / together.spend)}" if saves else ""
        lines.append(tagged(f"Buying everything {_gets(together)}{saved}.", topic=saved and SAVING))
    if not routes.beats_fixed:
        fixed = routes.fixed
        lines.append(
            f"No route clearly beats buying the same for every row: {fixed.name}, "
            f"which {_gets(fixed)}."
        )
    return tuple(lines)


def _other_spends(routes: Routes, route: Route) -> str:
    """What can be saved at the best single source's accuracy, and what more can be had."""
    single, best, said = routes.best_single, max(routes.frontier, key=lambda r: r.accuracy), []
    if (match := routes.matching(single)) and match is not route and match.spend < single.spend:
        saved = _share(1 - match.spend / single.spend)
        said.append(f"Its accuracy can be had for {_price(match)}, which saves {saved}.")
    if (more := 100 * (best.accuracy - single.accuracy)) >= 0.1:
        which = "This route" if best is route else f"For {_price(best)}, a route"
        said.append(f"{which} gets {more:.1f} points more than {single.name}.")
    return " ".join(said)


def _is_chain(plan: Moves) -> bool:
    return len({move.start for move in plan}) == len(plan)


def _gets(point: Point) -> str:
    return f"gets {point.accuracy:.1%} for {_price(point)}"


def _price(point: Point | Route) -> str:
    if not point.spend:
        return "nothing"
    return f"{point.spend:,.0f} a row" if point.spend >= 100 else f"{point.spend:.3g} a row"


def _share(saved: float) -> str:
    return "over 99%" if 0.99 < saved < 1 else f"{saved:.0%}"
