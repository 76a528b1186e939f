"""Whether to replace the model in use, in words and as a table."""

from collections.abc import Iterator

from dstui.errors import counted
from dstui.insight.baseline import Challenge, Harm
from dstui.insight.conditions import where_text
from dstui.reports.comparison.sentences import rule_name, rule_title
from dstui.reports.explore.sentences import by_cost
from dstui.reports.sheet import Sheet, figure, percent, points, points_span, tenths, text
from dstui.reports.visual_columns import bars
from dstui.runs.run import Run
from dstui.words import bad, good, joined, strong, styled

KEY = (
    "Gain is in points, on the same rows. Mends counts the rows that it gets right and the model "
    "in use gets wrong; Breaks counts the reverse."
)
_HOPELESS_TIMES = 50


def baseline_name(run: Run) -> str:
    assert run.insight.baseline is not None
    return run.history.names[run.insight.baseline]


def advised_challenge(run: Run) -> Challenge | None:
    """None if the model in use should stay."""
    return next((one for one in run.challenges if one.name == run.advised), None)


def decision(run: Run) -> str:
    in_use = baseline_name(run)
    if winner := advised_challenge(run):
        advice = styled("Ship {}. It {}", strong(_name(winner)), _beats(run, winner))
        if (alone := _single(run)) and alone is not winner:
            words = " To run just one model, ship {} ({})."
            advice += styled(words, strong(alone.name), _gain(run, alone))
        return advice
    nearest = max((c for c in run.challenges if not c.is_rule), key=lambda c: c.difference)
    if nearest.sign < 0:
        others = "" if len(run.history.names) == 2 else ", the best of the others,"
        words = "Keep {}. {}{} is clearly worse ({}): {}."
        return styled(
            words, strong(in_use), nearest.name, others, _gain(run, nearest), _changes(run, nearest)
        )
    more, rows = nearest.more_rows, len(run.history.y)
    settle = "They are too close for more rows to be worth it."
    if more and more <= _HOPELESS_TIMES * rows:
        settle = f"About {int(float(f'{more:.2g}')):,} more rows would settle it."
    words = "Cannot tell whether {} beats {} ({}), so keep {}. {}"
    settle = f"{_stricter(nearest)} {settle}".lstrip()
    return styled(words, nearest.name, in_use, _gain(run, nearest), strong(in_use), settle)


def harms(run: Run) -> list[tuple[Challenge, Harm]]:
    """Of what is advised, and of the one model to ship in its place."""
    advised = dict.fromkeys(filter(None, [advised_challenge(run), _single(run)]))
    return [(challenge, harm) for challenge in advised for harm in challenge.harms]


def harm_sentences(run: Run, of: Challenge | None = None) -> Iterator[str]:
    """Where this one, or what is advised, does worse than the model in use."""
    for challenge, harm in [(of, harm) for harm in of.harms] if of else harms(run):
        yield styled(
            "Where {} ({} of rows), {} is worse than {}: {} right{}, against {}.",
            strong(where_text(harm.where, run.insight.coded.schema)),
            percent(harm.share),
            challenge.name.upper() if challenge.is_rule else challenge.name,
            baseline_name(run),
            bad(percent(harm.accuracy)),
            by_cost(run),
            good(percent(harm.baseline_accuracy)),
        )


def challenge_sentence(run: Run, challenge: Challenge) -> str:
    verdict = ("is clearly worse than", "cannot be told from", "clearly beats")[challenge.sign + 1]
    words = styled("{} {} {}.", strong(_name(challenge)), verdict, baseline_name(run))
    return joined(filter(None, [words, _stricter(challenge), *harm_sentences(run, challenge)]))


def ranked(run: Run) -> list[Challenge]:
    """The one that is advised, then the models from the best down, then the rules."""
    return sorted(run.challenges, key=lambda c: (c.name != run.advised, c.is_rule, -c.difference))


def challenges_sheet(run: Run) -> Sheet:
    shown = ranked(run)
    gains, spans = [c.difference for c in shown], [c.interval for c in shown]
    reach = max(0.01, *(abs(end) for interval in spans[:4] for end in interval))
    columns = [
        text("Instead", [rule_title(c.name) if c.is_rule else c.name for c in shown]),
        figure("Gain", gains, points),
        figure("95% interval", spans, points_span, optional=1),
        bars("", gains, spans, scale=(-reach, reach), reference=0.0, show=points),
        figure("Mends", [c.mends for c in shown]),
        figure("Breaks", [c.breaks for c in shown]),
        figure("Right", [c.accuracy for c in shown], tenths, optional=2),
    ][: None if run.insight.claimed.any() else -1]
    return Sheet(f"Against {baseline_name(run)}{by_cost(run)}", len(shown), columns, frozen=1)


def _stricter(challenge: Challenge) -> str:
    low, high = challenge.interval
    is_close_call = not challenge.sign and not low <= 0 <= high
    return "Shipping has a stricter bar than that 95% interval." * is_close_call


def _single(run: Run) -> Challenge | None:
    return next((c for c in run.challenges if c.name == run.history.names[run.insight.best]), None)


def _name(challenge: Challenge) -> str:
    return rule_name(challenge.name) if challenge.is_rule else challenge.name


def _beats(run: Run, winner: Challenge) -> str:
    words = "is right on {} of rows{}, and clearly beats {} ({}): {}."
    if not run.insight.claimed.any():
        return (
            f"clearly beats {baseline_name(run)} ({_gain(run, winner)}): {_changes(run, winner)}."
        )
    accuracy = winner.accuracy if winner.is_rule else run.insight.headline[0]
    against = baseline_name(run), _gain(run, winner), _changes(run, winner)
    return styled(words, strong(tenths(accuracy)), by_cost(run), *against)


def _gain(run: Run, challenge: Challenge) -> str:
    return f"{points(challenge.difference)} points{by_cost(run)}, {points_span(challenge.interval)}"


def _changes(run: Run, challenge: Challenge) -> str:
    about = "" if run.history.asked_shares.min() > 0.99 else "an estimated "
    return f"it mends {about}{counted(challenge.mends, 'row')} and breaks {challenge.breaks:,}"
