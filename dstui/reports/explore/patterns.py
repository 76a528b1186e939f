"""The exact patterns of answers, which are the paper's regions: as tables and in words."""

from collections import Counter

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.errors import counted, listed
from dstui.reports.explore.heat_maps import goodness
from dstui.reports.explore.sentences import by_cost, nicknames
from dstui.reports.sheet import Column, Sheet, figure, percent, span, text
from dstui.reports.visual_columns import bars, heat, numbered
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.selection.patterns import named
from dstui.selection.regions import FEW_ROWS, Regions
from dstui.words import good, joined, strong, styled

NO_ANSWER = "no answer"
_FEW_DISSENTS = 3
_ANSWERS = "The models say"


def patterns_sheet(run: Run, regions: Regions, shown: Integers | None = None) -> Sheet:
    """`shown` picks some of the regions, by number."""
    numbers = np.arange(len(regions)) if shown is None else shown
    labels, names = run.dataset.labels, run.history.names
    short, sizes, shares = nicknames(names), regions.sizes[numbers], regions.accuracy[numbers]
    low, high = (end[numbers] for end in regions.interval)
    thin, overruled = regions.units[numbers] < FEW_ROWS, regions.overruled[numbers]

    def rising(values: np.ndarray) -> Integers:
        return np.argsort(values, kind="stable")

    columns = [
        numbered(numbers, order=rising(numbers)),
        Column(
            _ANSWERS,
            lambda i: _said(regions, numbers[i], [*labels, NO_ANSWER], list(names)),
            brief=lambda i: _said(regions, numbers[i], [*labels, NO_ANSWER], short),
            order=rising(regions.dissent[numbers]),
        ),
        figure("Rows", sizes, order=rising(sizes), flag=lambda i: "?" if thin[i] else ""),
        Column(
            "Answer" if regions.view == "held-out" else "DS says",
            lambda i: labels[regions.choice[numbers[i]]],
            order=rising(regions.choice[numbers]),
            flag=lambda i: "*" if overruled[i] else "",
        ),
        heat("Right", shares, goodness(shares), show=percent, order=rising(shares)),
        Column("Range", lambda i: (low[i], high[i]), span, True, optional=1, order=rising(low)),
    ]
    title = "Exact patterns" if regions.view == "held-out" else "The paper's view: optimistic"
    return Sheet(title, len(numbers), columns, wraps=_ANSWERS)


def matching_patterns(run: Run, regions: Regions, wanted: str) -> Mask:
    """The regions that are "disputed" or "overruled", or whose answer is a class."""
    kinds = {"disputed": regions.dissent > 0, "overruled": regions.overruled}
    labels = run.dataset.labels
    first, _, rest = wanted.partition(" ")
    if first.casefold() in kinds and wanted not in labels:
        return kinds[first.casefold()] & (matching_patterns(run, regions, rest) if rest else True)
    if wanted in labels:
        return np.asarray(regions.choice == labels.index(wanted))
    return np.array([wanted.casefold() in label.casefold() for label in labels])[regions.choice]


def patterns_export(run: Run, regions: Regions, shown: Integers) -> Sheet:
    """Every model's answer and local accuracy in full."""
    labels, (low, high) = run.dataset.training.classes, regions.interval
    columns = [
        figure("region", shown),
        figure("rows", regions.sizes[shown]),
        text("majority", labels[regions.majority[shown]]),
        text("choice", labels[regions.choice[shown]]),
        figure("accuracy", regions.accuracy[shown]),
        Column("interval", lambda i: (low[shown[i]], high[shown[i]]), span),
    ]
    for j, name in enumerate(run.history.names):
        columns.append(text(f"{name} says", named(labels, regions.patterns[shown, j])))
        columns.append(figure(f"{name} local accuracy", regions.local_accuracy[shown, j]))
    return Sheet("Regions", len(shown), columns)


def pattern_models_sheet(run: Run, regions: Regions, region: int) -> Sheet:
    order, labels = _by_trust(run, regions, region), run.dataset.labels
    ends = list(zip(*(end[order] for end in regions.model_intervals(region)), strict=True))
    here, overall = regions.local_accuracy[region, order], run.history.weighted_accuracy[order]
    columns = [
        text("Model", [run.history.names[j] for j in order]),
        text("Says", named(labels, regions.patterns[region, order], NO_ANSWER)),
        figure("Right", here, percent),
        figure("Range", ends, span, optional=1),
        bars("", here, ends, reference=overall),
        figure("Overall", overall, percent, optional=2),
    ]
    rows = counted(int(regions.sizes[region]), "row")
    return Sheet(f"On the {rows} of pattern {region}{by_cost(run)}", len(order), columns)


def pattern_sentence(run: Run, regions: Regions, region: int) -> str:
    labels, names = [spoken(label) for label in run.dataset.labels], run.history.names
    trusted = [j for j in regions.models_by_trust(region) if regions.chosen[region, j]]
    who, choice = listed((names[j] for j in trusted), 3), strong(labels[regions.choice[region]])
    low, high = (end[region] for end in regions.interval)
    right = styled(
        "{} ({}{})", good(percent(regions.accuracy[region])), span((low, high)), by_cost(run)
    )
    words: list[str]
    if regions.view == "paper":
        words = [
            styled("DS follows {}, saying {}: right {} here, which flatters.", who, choice, right)
        ]
    else:
        if len(trusted) == len(names):
            source = "every model says"
        elif regions.overruled[region]:
            source = (
                f"only {who} {'says' if len(trusted) == 1 else 'say'}" if trusted else "none says"
            )
        else:
            source = "most models say"
        words = [styled("The likeliest class is {}, which {}: {}.", choice, source, right)]
    others = regions.patterns[region] != regions.choice[region]
    if regions.units[region] < FEW_ROWS:
        words.append(
            f"Too few {'rows' if run.history.stakes.groups is None else 'groups'} to tell."
        )
    elif (regions.model_intervals(region)[1][others] >= low).any():
        words.append("Another answer may be as good.")
    specs = run.models.specs if run.models else ()
    cheap = [specs[j].columns for j in trusted if j < len(specs) and specs[j].subset]
    if cheap and not run.plan.build.subset:
        words.append(f"Enough here: {' + '.join(min(cheap, key=len))}.")
    return joined(words)


def _by_trust(run: Run, regions: Regions, region: int) -> Integers:
    """The one model to use leads those that give the same answer as the most trusted."""
    order, best = np.asarray(regions.models_by_trust(region)), run.insight.best
    if regions.view == "paper" or len(set(regions.patterns[region, [best, order[0]]])) > 1:
        return order
    return np.asarray(np.r_[best, order[order != best]])


def _said(regions: Regions, region: int, labels: list[str], names: list[str]) -> str:
    """Such as "No, but tree: Yes", or "8 No, 4 Yes (tree, k-NN, SVM, LDA)".

    Every model that dissents is named, so no two patterns read alike.
    """
    answers, most = regions.patterns[region].tolist(), int(regions.majority[region])
    counts = Counter(answers)
    who = {
        c: ", ".join(name for name, said in zip(names, answers, strict=True) if said == c)
        for c, _ in counts.most_common()
        if c != most
    }
    if not who:
        return f"all {labels[most]}"
    if len(answers) - counts[most] <= _FEW_DISSENTS:
        return f"{labels[most]}, but {'; '.join(f'{own}: {labels[c]}' for c, own in who.items())}"
    dissents = (f"{counts[c]} {labels[c]} ({own})" for c, own in who.items())
    return ", ".join([f"{counts[most]} {labels[most]}", *dissents])
