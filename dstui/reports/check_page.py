"""A check of new rows, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from dstui.check.checking import Check
from dstui.check.forecast import Shares
from dstui.check.outcome import Outcome
from dstui.check.shifts import PatternShift
from dstui.errors import counted, listed
from dstui.reports.comparison.sentences import short_name
from dstui.reports.html import Block
from dstui.reports.route_page import price
from dstui.reports.sheet import Document, Sheet, figure, percent, points, span, tenths, text
from dstui.settings import POLICY_NAMES
from dstui.tables.wording import quoted
from dstui.words import Styled, bad, good, joined, strong

_FEW_ROWS = 50


def check_page(check: Check) -> Iterator[Block]:
    if check.columns:
        yield columns_sheet(check)
    if check.harmless:
        yield harmless_sentence(check)
    if check.patterns:
        yield regions_sheet(check.patterns)
        yield patterns_sentence(check.patterns)
    if check.outcome and check.outcome.models:
        yield scores_sheet(check.outcome, with_costs=check.has_costs)
        if check.outcome.segments:
            yield segments_sheet(check.outcome)
    yield ""
    yield verdict(check)


def check_document(check: Check) -> Document:
    forecast, outcome, patterns = check.forecast, check.outcome, check.patterns
    shares = zip(patterns.names, patterns.before, patterns.now, strict=True) if patterns else ()
    return {
        "ok": check.ok,
        "verdict": verdict(check),
        "rows": check.rows,
        "rule": check.rule,
        "columns": [{"name": column.name, "reason": column.reason} for column in check.columns],
        "expected_accuracy": forecast and forecast.accuracy,
        "interval": forecast and forecast.interval,
        "expected_cost": forecast and forecast.cost,
        "class_shares": forecast and _class_shares(forecast.shares),
        "shares_moved": forecast and forecast.shares.moved,
        "broad_regions": [
            {"description": name, "before": before, "share": now} for name, before, now in shares
        ],
        "new_patterns": patterns and {"before": patterns.usual_new, "share": patterns.new},
        "spend": check.spend and asdict(check.spend),
        "promise": check.promise and asdict(check.promise),
        "accuracy": outcome and outcome.own.accuracy,
        "cost": outcome and outcome.own.cost,
        **{
            part: [asdict(item) for item in getattr(outcome, part, ())]
            for part in ("rules", "models", "segments")
        },
    }


def _class_shares(shares: Shares) -> list[Document]:
    each = zip(shares.labels, shares.before, shares.now, strict=True)
    return [{"class": label, "before": before, "share": now} for label, before, now in each]


def verdict(check: Check) -> Styled:
    if check.ok:
        first = good("OK.") + f" Nothing that matters has changed in {counted(check.rows, 'row')}"
        first += ", though so few show only gross changes." if check.rows < _FEW_ROWS else "."
        first = joined(filter(None, [first, _moved_shares(check)]))
    else:
        first = bad("Not OK.") + " " + trouble(check)
    return joined(
        filter(None, [first, _promise(check), _accuracy(check), _spend(check), _advice(check)])
    )


def trouble(check: Check, *, brief: bool = False) -> str:
    """Why a check is not OK. Other shares of the classes move columns too, so they come first."""
    if moved := _moved_shares(check):
        names = listed((quoted(column.name) for column in check.columns), 4)
        return f"{moved} Also changed: {names}." if names and not brief else moved
    if check.columns:
        worst, *others = check.columns
        names = listed((quoted(column.name) for column in check.columns), 3)
        if brief:
            return f"{names} changed by enough to matter."
        words = strong(quoted(worst.name)) + f" {worst.reason.removesuffix('.')}."
        if others:
            words += f" Also changed: {listed((quoted(column.name) for column in others), 4)}."
        return words
    if check.outcome and check.outcome.falls_short:
        return "The columns look as before, but the answers are wrong too often."
    if check.promise and not check.promise.holds and check.promise.interval:
        return "Too many rows end wrong."
    if check.spend and check.spend.too_high:
        return "These rows need dear sources more often than the route planned."
    assert check.patterns is not None
    if check.patterns.too_many_new:
        return f"No one column stands out, but {_new_patterns(check.patterns)}."
    moved = percent(check.patterns.moved)
    return f"No one column stands out, but {moved} of the rows have moved to other regions."


def _moved_shares(check: Check) -> str:
    if not (check.forecast and (shares := check.forecast.shares).moved):
        return ""
    most = int((shares.now - shares.before).argmax())
    if len(shares.labels) == 2:
        most = int(shares.before.argmin())
    return (
        f"The classes' shares have moved: {quoted(shares.labels[most])} seems to be "
        f"{percent(shares.now[most])} of the rows now, and was {percent(shares.before[most])}."
    )


def _accuracy(check: Check) -> str:
    forecast, outcome = check.forecast, check.outcome
    if outcome:
        own = outcome.own
        who = short_name(own.name).replace("the ", "The ", own.name in POLICY_NAMES)
        words = f"{who} is right on {percent(own.accuracy)} ({span(own.interval)})"
        if outcome.rows < check.rows:
            words += f" of the {outcome.rows:,} with a label"
        if check.has_costs:
            words += f", at a cost of {own.cost:.3g} a row"
        if forecast is None:
            return f"{words}."
        cost = "" if forecast.cost is None else f" and {forecast.cost:.3g}"
        return f"{words}; expected: {percent(forecast.accuracy)}{cost}."
    if forecast is None:
        return "No accuracy can be forecast for such rows."
    cost = "" if forecast.cost is None else f", at a cost of {forecast.cost:.3g} a row"
    return f"Expect {percent(forecast.accuracy)} accuracy ({span(forecast.interval)}){cost}."


def _promise(check: Check) -> str:
    if (kept := check.promise) is None:
        return ""
    name, person = f"The promise of {100 * kept.max_errors:g}%", percent(1 - kept.automated)
    if kept.interval is None:
        return (
            f"{name} should hold; {person} go to a person."
            if kept.holds
            else f"{name} is void on such rows."
        )
    errors = f"{tenths(kept.errors)} end wrong ({span(kept.interval)})"
    return (
        f"{name} {'holds' if kept.holds else 'is broken'}: {errors}, and {person} go to a person."
    )


def _spend(check: Check) -> str:
    if (spend := check.spend) is None:
        return ""
    least = "at least " if spend.waiting else ""
    words = f"A row costs {least}{price(spend.now)}, against {price(spend.planned)} planned"
    return words + (f"; {spend.waiting:,} still wait for a source." if spend.waiting else ".")


def _advice(check: Check) -> str:
    if check.ok:
        return ""
    if check.columns and not _moved_shares(check):
        return "Correct the table or, if the change is real, build again on recent rows."
    return "Build again on recent rows."


def harmless_sentence(check: Check) -> str:
    return f"Changed too little to matter to the models: {listed(map(quoted, check.harmless))}."


def patterns_sentence(patterns: PatternShift) -> str:
    return f"{_new_patterns(patterns)}."


def _new_patterns(patterns: PatternShift) -> str:
    return (
        f"{percent(patterns.new)} of the rows get a pattern of answers that is new "
        f"({percent(patterns.usual_new)} is usual)"
    )


def columns_sheet(check: Check) -> Sheet:
    columns = [
        text("Column", [column.name for column in check.columns]),
        text("Change", [column.reason for column in check.columns]),
    ]
    return Sheet("Changes that matter", len(check.columns), columns, wraps="Change")


def regions_sheet(patterns: PatternShift) -> Sheet:
    columns = [
        text("When the models…", patterns.names),
        figure("Before", patterns.before, percent),
        figure("Now", patterns.now, percent),
        figure("Change", patterns.now - patterns.before, points),
    ]
    return Sheet("Rows in each region", len(patterns.names), columns)


def scores_sheet(outcome: Outcome, *, with_costs: bool) -> Sheet:
    scores = outcome.rules + outcome.models
    names = [score.name.upper() for score in outcome.rules] + [s.name for s in outcome.models]
    columns = [
        text("Rule or model", names),
        figure("Before", [score.before for score in scores], tenths),
        figure("Now", [score.accuracy for score in scores], tenths),
        figure("Range", [score.interval for score in scores], span),
    ]
    if with_costs:
        columns.append(figure("Cost a row", [score.cost for score in scores], "{:.3f}".format))
    return Sheet(f"Accuracy on {counted(outcome.rows, 'row')}", len(scores), columns)


def segments_sheet(outcome: Outcome) -> Sheet:
    segments = outcome.segments
    columns = [
        text("Where", [segment.where for segment in segments]),
        text("Kind", [segment.kind.replace("_", " ") for segment in segments]),
        text("Model", [segment.model for segment in segments]),
        figure("Rows", [segment.rows for segment in segments], optional=1),
        figure("Before", [segment.before for segment in segments], percent),
        figure("Now", [segment.accuracy for segment in segments], percent),
        text("Holds", [segment.holds for segment in segments]),
    ]
    return Sheet("Segments on these rows", len(segments), columns, wraps="Where")
