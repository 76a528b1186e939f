"""A ranking of subsets as a table, in words and as plots."""

import math
from collections.abc import Iterable, Sequence

from dstui.errors import counted, listed
from dstui.pbe.results import Crossover, Curve, Ranking, Subset, subset_name
from dstui.pbe.settings import RankSettings
from dstui.reports.measured import measured_advice
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.sheet import Sheet, figure, percent, span, tenths, text, whole

REFERENCES = ("none", "all")


def name_of(subset: Subset) -> str:
    if subset.role == "all" and len(subset.attributes) > 1:
        return "all columns"
    return subset_name(subset.attributes)


def time_preference(settings: RankSettings, *, brief: bool = False) -> str:
    if settings.predict_at:
        return f"one prediction after {counted(settings.predict_at, 'example')}"
    if settings.horizon:
        return f"a horizon of {counted(settings.horizon, 'example')}"
    count = "all" if settings.discount == 1 else whole(settings.examples)
    return f"{count} examples" if brief else f"{count} examples (γ {settings.discount:.7g})"


def pane_title(settings: RankSettings) -> str:
    """Short enough for a narrow pane."""
    if settings.predict_at:
        return f"Subsets at {whole(settings.predict_at)}"
    examples = settings.examples
    return f"Subsets: {whole(examples) if examples < math.inf else 'all'} rows"


def search_words(ranking: Ranking, brief: bool = False) -> str:
    if ranking.exact:
        return "exact"
    if ranking.exact_up_to:
        size = ranking.exact_up_to
        return f"exact up to {size if brief else counted(size, 'column')}"
    return "best found"


def subsets_sheet(ranking: Ranking, subsets: Sequence[Subset]) -> Sheet:
    def each(field: str) -> list[object]:
        return [getattr(subset, field) for subset in subsets]

    ranks = {subset.attributes: rank for rank, subset in enumerate(ranking.leaders, 1)}
    replayed = any(subset.replay is not None for subset in subsets)
    columns = [
        figure("#", [ranks.get(subset.attributes) for subset in subsets]),
        text("Columns", [name_of(subset) for subset in subsets]),
        figure("Value", each("value"), tenths),
    ]
    if replayed:
        columns.append(figure("Replay", each("replay"), percent, optional=1))
        columns.append(figure("Range", each("replay_interval"), span, optional=2))
    if any(subset.cost is not None for subset in subsets):
        columns.append(figure("Cost", each("cost"), "{:,.6g}".format, optional=1))
    otherwise = "no" if ranking.rows is None else "unclear"
    relevance = ["yes" if s.relevant else otherwise if s.attributes else "" for s in subsets]
    columns += [
        figure("Uniformity", each("uniformity"), "{:.2f}".format, optional=1),
        figure("Learned", each("expected_accuracy"), percent, optional=1),
        figure("Needs", each("needs"), optional=2 if replayed else 1),
        text("Relevant", relevance, optional=2 if replayed else 1),
    ]
    title = f"Subsets for {time_preference(ranking.settings)}, {search_words(ranking)}"
    if ranking.by_miss_costs:
        title += ", weighted by cost"
    return Sheet(title, len(subsets), columns, wraps="Columns")


def advice(ranking: Ranking) -> str:
    """Which columns are worth having: a real model's answer if there is one, else the ranking's."""
    if ranking.measured:
        return measured_advice(ranking.measured)
    if not ranking.subsets or not (ranking.rows or ranking.is_replayed):
        return ranking_verdict(ranking)
    return f"{ranking_verdict(ranking)} A real model may do better with more columns."


def beside_measured(ranking: Ranking, *, brief: bool = False) -> str:
    """How the ranking relates to the measured advice, if there is any."""
    if not (ranking.measured and ranking.leaders):
        return ""
    kept, first = ranking.measured.advised.attributes, ranking.leaders[0].attributes
    if not ranking.measured.has_skill:
        real = "gains nothing"
    elif kept == first:
        real = "agrees"
    elif len(kept) == len(first):
        real = "keeps others"
    else:
        real = f"keeps {len(kept):,}" if brief else f"keeps {counted(len(kept), 'column')}"
    if brief:
        return f"For a simple learner. A real model {real}."
    return (
        "This order is for a simple learner, which must meet each combination of values. "
        f"A real model {real}, and is the one to follow."
    )


def ranking_verdict(ranking: Ranking) -> str:
    """What the ranking alone shows. It speaks of a simple learner, and gives no orders."""
    within = f"For {time_preference(ranking.settings, brief=True)}"
    if not ranking.subsets:
        return "The table has no input columns."
    if ranking.no_gain:
        return f"No subset helps a simple learner on held-out rows, {within.lower()}."
    if not ranking.leaders:
        return "No subset meets the requirements."
    best = ranking.pick
    none = next((subset for subset in ranking.subsets if not subset.attributes), None)
    if none and none.value > ranking.leaders[0].value:
        return (
            f"So few examples teach little: no columns ranks above {name_of(ranking.leaders[0])}."
        )
    sentence = f"{within}, a simple learner does best with {subset_name(best.attributes)}"
    if ranking.smaller:
        sentence = sentence.replace("does best with", "needs no more than", 1)
    if none and none.replay is not None and best.replay is not None:
        sentence += (
            f": {percent(best.replay)} {_right(ranking)} on held-out rows, against "
            f"{percent(none.replay)} with no columns"
        )
    if ranking.rows and not ranking.is_replayed:
        sentence += ", but no held-out rows have checked that"
    if ranking.too_close and not ranking.smaller:
        sentence += ". The runner-up is too close to call"
    return f"{sentence}."


def subset_sentence(ranking: Ranking, subset: Subset) -> str:
    uniform = f"The highlighted subset has uniformity {subset.uniformity:.2f}"
    if subset.replay is None or subset.replay_interval is None:
        sentences = [
            f"{uniform}, so about {percent(subset.expected_accuracy)} right once learned, after "
            f"{whole(subset.needs)} examples."
        ]
    else:
        sentences = [
            f"{uniform}. Its Value flatters; held out, the simple learner is "
            f"{percent(subset.replay)} {_right(ranking)} ({span(subset.replay_interval)})."
        ]
    if subset.cost:
        sentences.append(f"It costs {subset.cost:,.6g}.")
    if subset.attributes and subset.stated and subset.replay is None and not subset.relevant:
        sentences.append("Not relevant by Equation 3.")
    return " ".join(sentences)


def _right(ranking: Ranking) -> str:
    return "right by cost" if ranking.by_miss_costs else "right"


def crossover_sentence(crossovers: Sequence[Crossover]) -> str:
    if not crossovers:
        return "The same subset leads however many examples you will see."
    first = crossovers[0].before
    words = subset_name(first) + " alone" * (len(first) == 1)
    for crossover in crossovers:
        added = [name for name in crossover.after if name not in crossover.before]
        grows = crossover.before and set(crossover.before) < set(crossover.after)
        then = f"add {listed(added)}" if grows else subset_name(crossover.after)
        words += f" until about {whole(float(f'{crossover.examples:.2g}'))} examples, then {then}"
    return f"Learned fastest: {words}."


def value_plot(curves: Iterable[Curve]) -> Plot:
    """desJardins' Figure 3."""
    x = Axis("examples you will see", log=True)
    return Plot("Value against patience", x, Axis("value", percent=True), series_of(curves))


def learning_plot(name: str, curves: Sequence[Curve]) -> Plot:
    measured = len(curves) > 1
    series = [
        Series(c.name if "measured" in c.name else f"{c.name} (predicted)", c.x, c.y)
        for c in curves
    ]
    x, y = Axis("examples seen", log=measured), Axis("accuracy", percent=True)
    return Plot(f"Learning curve of {name}", x, y, series)


def series_of(curves: Iterable[Curve]) -> list[Series]:
    return [Series(curve.name, curve.x, curve.y) for curve in curves]
