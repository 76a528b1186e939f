"""Where labelling stands, in words."""

from collections.abc import Mapping

from dstui.errors import counted, listed
from dstui.labelling.loop import Labelling
from dstui.labelling.rows import Rows, Standing
from dstui.reports.bars import Bar
from dstui.words import good, strong, styled


def question_of(rows: Rows) -> str:
    if (limits := rows.plan.build.max_errors) is None:
        first, second, *others = rows.models
        return "Which model is best?" if others else f"Is {second} better than {first}?"
    if isinstance(limits, Mapping):
        return "Label every row, and miss at most " + listed(
            f"{100 * s:g}% of {c}" for c, s in limits.items()
        )
    return f"Label every row, with at most {100 * limits:g}% wrong"


def standing_sentence(labelling: Labelling, standing: Standing) -> str:
    labels, duel = counted(labelling.count, "label"), standing.duel
    if not standing.settled and not standing.wanted:
        return "Too many rows were passed over to keep to the limit. Label some of those."
    if not standing.settled:
        more = f": about {int(float(f'{standing.more:.1g}')):,} more" if standing.more else ""
        return f"Not settled, after {labels}{more}."
    if duel is None:
        rest = len(labelling.rows) - labelling.count_with_own
        words = "Finished, with {}. dstui answers the other {}, within the limit at 95%."
        return styled(words, strong(labels), counted(rest, "row"))
    if standing.winner:
        words = (
            "Settled, with {}: {} is clearly best. Where it differs from {}, it was right on {} "
            "and the other on {}."
        )
        ours = duel.names.index(standing.winner) if standing.winner in duel.names else 0
        return styled(
            words,
            labels,
            good(standing.winner),
            duel.names[1 - ours],
            duel.wins[ours],
            duel.wins[1 - ours],
        )
    return f"Settled, with {labels}: the table cannot part {duel.names[0]} from {duel.names[1]}."


def standing_lines(labelling: Labelling, standing: Standing, width: int) -> list[str]:
    """The same as a picture."""
    total, duel = len(labelling.rows), standing.duel
    if duel is None:
        done = labelling.count_with_own
        asked = done + (standing.more or 0)
        shares = {"you have labelled": done}
        shares |= {"still to ask, roughly": asked - done} if standing.more else {}
        shares |= {"dstui answers": total - asked} if standing.more or standing.settled else {}
        return [
            styled("{} {} {}", f"{words:22}", f"{n:>7,}", Bar(n / total).drawn(width - 36))
            for words, n in shares.items()
        ]
    (first, second), (low, high) = (name[:16] for name in duel.names), duel.interval
    reach = max(duel.disputed / total, 1e-9)
    gap = Bar((duel.gap / reach + 1) / 2, ((low / reach + 1) / 2, (high / reach + 1) / 2), 0.5)
    room = max(9, width - len(first) - len(second) - 28) // 2 * 2 + 1
    most = max(10, *duel.wins)
    return [
        f"They differ on {duel.disputed:,} of {total:,} rows; you labelled {duel.labelled}.",
        *(
            styled(
                "{} {} {}",
                f"{name} was right".ljust(max(len(first), len(second)) + 10),
                f"{n:3}",
                Bar(n / most).drawn(30),
            )
            for name, n in zip((first, second), duel.wins, strict=True)
        ),
        styled("{} is better {} {} is better", second, gap.drawn(room), first),
    ]
