"""What drives the class, and what acting on the top rows gains."""

import math

import numpy as np

from dstui.arrays import Floats
from dstui.insight.by_group import MISSING, OTHERS
from dstui.insight.drivers import Driver, caught_by_one_column
from dstui.reports.cards import Finding
from dstui.reports.explore.sentences import rows_of_class
from dstui.reports.sheet import Document, Sheet, percent, text
from dstui.reports.visual_columns import bars, sparkline
from dstui.runs.run import Run
from dstui.words import joined, strong, styled

KEY = (
    "Under Why, a bar is how much a column tells beside the others. The rates are those of all the "
    "table's rows. A column may go with the class without causing it; if one surprises you, check "
    "that it was not filled in afterwards."
)
_WORDS_FOR = {MISSING: "a gap", OTHERS: "rare values"}
_NAMED = 3


def drivers_of(run: Run) -> list[Driver]:
    """A choice among models, or among things to buy, is about those."""
    return [] if run.challenges or run.policy.sources else run.insight.drivers


def direction(driver: Driver) -> str | None:
    """Whether the rate rises or falls from end to end, where that is most of what it does."""
    rates = _without_gaps(driver)
    if (
        not driver.is_ordered
        or len(rates) < 2
        or abs(rates[-1] - rates[0]) < np.ptp(driver.rates) / 2
    ):
        return None
    return "rises" if rates[-1] > rates[0] else "falls"


def how(run: Run, driver: Driver) -> str:
    rates, values = driver.rates, [_WORDS_FOR.get(value, value) for value in driver.values]
    known = _without_gaps(driver)
    if (way := direction(driver)) and len(known) > 2:
        words = f"{way} from {percent(known[0])} to {percent(known[-1])}"
    elif MISSING in driver.values and np.ptp(known) < np.ptp(rates) / 2:
        words = f"{percent(rates[-1])} at a gap, else {percent(known.mean())}"
    else:
        ends = (f"{percent(rates[i])} at {values[i]}" for i in (rates.argmax(), rates.argmin()))
        words = ", ".join(ends)
    label = f"{run.dataset.labels[driver.sought]}: " * (len(run.dataset.labels) > 2)
    return label + words + ", other things equal" * driver.adjusted


def why_sheet(run: Run) -> Sheet:
    drivers = drivers_of(run)
    strengths = np.sqrt([own.strength for own in drivers])
    shapes = [sparkline(own.rates / own.rates.max()) * own.is_ordered for own in drivers]
    columns = [
        text("", [own.column for own in drivers]),
        bars("", strengths, scale=(0, strengths.max()), show=lambda _: ""),
        text("  ", shapes, optional=1),
        text(" ", [how(run, own) for own in drivers]),
    ]
    return Sheet(f"Why: {_subject(run)} goes with", len(drivers), columns)


def why_finding(run: Run) -> list[Finding]:
    if not (drivers := drivers_of(run)):
        return []
    named = (styled("{} ({})", strong(own.column), how(run, own)) for own in drivers[:_NAMED])
    return [Finding("Why", styled("{} goes with {}.", _subject(run), joined(named, "; ")), "why")]


def why_document(run: Run) -> list[Document]:
    return [
        {
            "column": own.column,
            "class": run.dataset.labels[own.sought],
            "strength": own.strength,
            "direction": direction(own),
            "rates": dict(zip(own.values, own.rates.tolist(), strict=True)),
            "adjusted": own.adjusted,
        }
        for own in drivers_of(run)
    ]


def gain_finding(run: Run) -> list[Finding]:
    """For a list about as long as the class is large, where the rows count alike."""
    comparison, history = run.comparison, run.history
    if not (drivers_of(run) and comparison and comparison.curve and comparison.has_skill):
        return []
    if (sought := comparison.positive) is None or history.stakes.sizes is not None:
        return []
    if not run.insight.claimed.all():  # the log lacks the answers that would rank some rows
        return []
    total, n = int((history.y == sought).sum()), len(history.y)
    unit = 10 ** int(math.log10(max(1, total)))
    top = min(math.ceil(total / unit) * unit, n // 2)
    cuts = np.array(sorted([(0, 0), *((c.flagged, c.caught) for c in comparison.curve), (1, 1)]))
    caught = round(total * np.interp(top / n, cuts[:, 0], cuts[:, 1]))
    words = styled(
        "The {} likeliest of {} rows hold {} of the {} {}. {}",
        f"{top:,}",
        f"{n:,}",
        strong(f"{caught:,}"),
        f"{total:,}",
        rows_of_class(run, sought).removeprefix("rows "),
        one_column_sentence(run, sought, top),
    )
    return [Finding("Gain", words, "threshold")]


def one_column_sentence(run: Run, sought: int, top: int) -> str:
    name, caught = caught_by_one_column(run.insight.coded, (run.history.y == sought) * 1.0, top)
    return name and f"Sorting by {name}, the best one column in hindsight, finds {caught:,.0f}."


def _without_gaps(driver: Driver) -> Floats:
    return driver.rates[[value != MISSING for value in driver.values]]


def _subject(run: Run) -> str:
    target, labels = run.dataset.target, run.dataset.labels
    return target if len(labels) > 2 else f"{target} = {labels[drivers_of(run)[0].sought]}"
