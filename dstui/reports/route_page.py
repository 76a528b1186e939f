"""A run's route: in a sentence, as steps, and among the others of its frontier."""

from collections.abc import Iterator
from itertools import islice

from dstui.decide.route.routes import Point, Route, Routing
from dstui.decide.route.words import SAVING, summary
from dstui.errors import listed
from dstui.reports.cards import Finding
from dstui.reports.explore.sentences import RareClass, by_cost
from dstui.reports.html import Block
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.sheet import Document, Sheet, figure, percent, span, tenths, text
from dstui.runs.run import Run
from dstui.settings import ROUTE
from dstui.words import bad, joined, strong, styled, topic_of

STEPS_KEY = (
    "Reach is the share of all rows that take a step, Stop the share that end with it, and Right "
    "is of those. Every figure repeats the choice of route on other rows."
)
_TELLING_SHARE = 0.05
_CHOSEN = "◆"
_MOST_STEPS_SAID = 4


def price(spend: float) -> str:
    return f"{spend:,.0f}" if spend >= 100 else f"{spend:.3g}"


def decision(routing: Routing) -> str:
    """The first steps, then what they get for their price."""
    route = routing.route
    said = [step.sentence for step in route.steps if step.move] or list(route.sentences)
    if len(said) > _MOST_STEPS_SAID:
        first = _MOST_STEPS_SAID - 1
        said[first:] = [f"{len(said) - first} more steps follow."]
    steps = " ".join(said)
    figures = summary(routing.routes, route)
    savings = (line for line in figures[2:] if topic_of(line) == SAVING)
    return joined([strong(steps), *figures[:2], *islice(savings, 1)])


def steps_sheet(routing: Routing) -> Sheet:
    steps = routing.route.steps
    columns = [
        figure("", range(1, len(steps) + 1)),
        text("Step", [step.sentence for step in steps]),
        figure("Reach", [step.share for step in steps], _share),
        figure("Stop", [step.stopping for step in steps], _share),
        figure("Right", [step.right for step in steps], percent),
    ]
    return Sheet(f"The route{_by_cost(routing)}", len(steps), columns, wraps="Step")


def frontier_plot(routing: Routing) -> Plot:
    routes, route = routing.routes, routing.route
    frontier, alone = routes.landmarks(), routes.alone
    if len(alone) == 1 and routes.best_single is not alone[0]:
        alone = (*alone, routes.best_single)
    label = f"{price(route.spend)} a row: {percent(route.accuracy)}"
    series = [
        Series("", [own.spend for own in frontier], [own.accuracy for own in frontier], mark="•"),
        Series("", *_places(alone), joined=False, mark="○", labels=[own.name for own in alone]),
        Series("", [route.spend], [route.accuracy], joined=False, mark=_CHOSEN, labels=[label]),
    ]
    y = Axis(f"right{_by_cost(routing)}", percent=True)
    return Plot("What each spend gets", Axis("mean price of a row"), y, series)


def frontier_sheet(routing: Routing) -> Sheet:
    routes, chosen = routing.routes, routing.route
    frontier = sorted({*routes.landmarks(8), chosen}, key=lambda route: route.spend)
    names = ["this route" if route is chosen else "a route" for route in frontier]
    lines: list[Route | Point] = [*frontier, *routes.alone]
    columns = [
        text("", [*names, *(point.name for point in routes.alone)]),
        figure("Price a row", [line.spend for line in lines], price),
        figure("Right", [line.accuracy for line in lines], tenths),
        figure("Range", [line.interval for line in lines], span),
    ]
    return Sheet(f"Other spends, and no route{_by_cost(routing)}", len(lines), columns)


def route_page(routing: Routing) -> Iterator[Block]:
    yield from (steps_sheet(routing), STEPS_KEY, frontier_sheet(routing))
    yield " ".join(summary(routing.routes, routing.route))


def route_document(run: Run) -> Document:
    def entry(own: Route | Point) -> Document:
        return {"spend": own.spend, "accuracy": own.accuracy, "interval": list(own.interval)}

    if not isinstance(routing := run.decider.given(ROUTE), Routing):
        return {}
    routes, route = routing.routes, routing.route
    return {
        "routes": [entry(own) for own in routes.frontier],
        "chosen": {
            **entry(route),
            "steps": list(route.sentences),
            "reach": [step.share for step in route.steps],
            "stop": [step.stopping for step in route.steps],
            "right": [step.right for step in route.steps],
            "saving": routes.saving(route),
        },
        "alone": [{"name": point.name, **entry(point)} for point in routes.alone],
        "fixed_set": {"name": routes.fixed.name, **entry(routes.fixed)},
        "beats_fixed_set": routes.beats_fixed,
    }


def _places(points: tuple[Point, ...]) -> tuple[list[float], list[float]]:
    return [point.spend for point in points], [point.accuracy for point in points]


def _by_cost(routing: Routing) -> str:
    return "" if routing.routes.miss_costs is None else ", by cost"


def _share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else percent(share)


def route_findings(run: Run, routing: Routing) -> Iterator[Finding]:
    """The route answers, so what its models do alone is no finding."""
    routes, route = routing.routes, routing.route
    yield Finding("Use", decision(routing), "route")
    if not routes.beats_fixed:
        yield Finding("Watch", summary(routes, route)[-1], "route")
    elif hardest := min(
        (s for s in route.steps if s.stopping >= _TELLING_SHARE),
        key=lambda s: s.right or 0,
        default=None,
    ):
        words = "The {} of rows that end with step {} are hard: {} right{}."
        figures = (
            percent(hardest.stopping),
            route.steps.index(hardest) + 1,
            bad(percent(hardest.right or 0)),
        )
        if (hardest.right or 0) < route.accuracy - _TELLING_SHARE:
            yield Finding("Watch", styled(words, *figures, by_cost(run)), "route")
    if RareClass.overlooked(run):
        words = styled(
            "One class is rare, so a route can save money by missing it. To catch more, use "
            "{--miss-cost balanced}."
        )
        yield Finding("Watch", words, "route")
    bought = {i for step in route.steps for i in step.buys}
    if idle := [source.name for i, source in enumerate(routes.sources) if i not in bought]:
        them = "it" if len(idle) == 1 else "them"
        words = f"Drop {listed(idle, 5)}: at this spend no row needs {them}."
        yield Finding("Drop", words, "route")


def routing_of(run: Run) -> Routing | None:
    """The route, if that is what answers."""
    return run.policy if isinstance(run.policy, Routing) else None
