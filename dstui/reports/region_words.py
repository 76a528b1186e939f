"""A region in plain words, and drawn among the other rows."""

from itertools import groupby

import numpy as np

from dstui.arrays import Mask
from dstui.errors import counted, listed
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.region_sheets import class_letters
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import percent, span
from dstui.runs.run import Run
from dstui.selection.describe import Condition, Description
from dstui.selection.regions import FEW_ROWS, Regions
from dstui.tables.coding import Schema

_MOST_POINTS = 2_000


def trust_sentence(run: Run, regions: Regions, region: int) -> str:
    """Whom to trust in a region, and how surely."""
    labels, names = [spoken(label) for label in run.dataset.labels], run.history.names
    order, says = regions.models_by_trust(region), regions.patterns[region]
    trusted = [j for j in order if regions.chosen[region, j]]
    who, choice = listed((names[j] for j in trusted), 3), labels[regions.choice[region]]
    most = f"most models say {labels[regions.majority[region]]}, but " * int(
        regions.overruled[region]
    )
    low, high = (end[region] for end in regions.interval)
    size, right = int(regions.sizes[region]), percent(regions.accuracy[region])
    if regions.view == "paper":
        lead = f"{most}DS follows {who}: {choice}"
        surely = f"Right {right} of the time here ({span((low, high))}), which is optimistic"
    else:
        lead = f"{most}trust {who}, saying {choice}"
        if not trusted:
            lead = f"trust no model: these rows tend to be {choice}, which none says"
        elif len(trusted) == len(names):
            lead = f"every model says {choice}"
        surely = f"Expect that to be right {right} of the time ({span((low, high))})"
    rivals = [j for j in order if says[j] != regions.choice[region]]
    if size < FEW_ROWS:
        surely += "; too few rows to tell"
    elif rivals and regions.model_intervals(region)[1][rivals[0]] >= regions.accuracy[region]:
        surely += f"; {names[rivals[0]]} may be as good"
    sentence = f"Region {region + 1}, {counted(size, 'row')}: {lead}. {surely}."
    specs = run.models.specs if run.models else ()
    cheap = [specs[j].columns for j in trusted if j < len(specs) and specs[j].subset]
    if cheap and not run.plan.build.subset:
        sentence += f" Enough here: {' + '.join(min(cheap, key=len))}."
    return sentence


def rule_sentence(description: Description | None, schema: Schema) -> str:
    """None stands for a region that is too small to describe."""
    if description is None:
        return "Too few rows to describe by a rule."
    if not description.fits:
        return "No short rule on the columns fits these rows."
    by_column = groupby(sorted(description.conditions), lambda condition: condition.column)
    rule = " and ".join(_conditions(list(conditions), schema) for _, conditions in by_column)
    return (
        f"Roughly: {rule}. That covers {description.coverage:.0%} of these rows, and "
        f"{description.precision:.0%} of the rows that fit it are here."
    )


def telling_columns(run: Run, description: Description | None) -> tuple[int, int]:
    """The two columns that best show a region: its rule's, then those of the best subsets."""
    schema = run.dataset.training.coded.schema
    ruled = [c.column for c in description.conditions] if description else []
    ranked = [schema.position(name) for s in run.ranking.leaders for name in s.attributes]
    columns = list(dict.fromkeys([*ruled, *ranked, *range(len(schema.names))]))
    # A nominal column piles rows on a few spots.
    columns.sort(key=lambda column: schema.categories[column] is not None)
    return columns[0], columns[1 % len(columns)]


def scatter(run: Run, members: Mask, title: str, across: int, up: int) -> Plot:
    """As in Merz's Figure 1: the region's rows by their class, the others as dots."""
    training, labels = run.dataset.training, run.dataset.labels
    rng, letters = np.random.default_rng(0), class_letters(labels)
    axes, places = [], []
    for column in across, up:
        values = training.coded.schema.categories[column] or ()
        axes.append(Axis(training.coded.schema.names[column], names=values))
        jitter = rng.uniform(-0.3, 0.3, len(members)) if values else 0
        places.append(training.coded.values[:, column] + jitter)
    known = ~np.isnan(places).any(axis=0)

    def dots(name: str, rows: Mask, mark: str) -> Series:
        kept = rng.permutation(np.flatnonzero(rows & known))[:_MOST_POINTS]
        return Series(name, places[0][kept].tolist(), places[1][kept].tolist(), False, mark)

    counts = np.bincount(training.y[members])
    series = [dots("other rows", ~members, "·")]
    for c in np.argsort(-counts, kind="stable")[: min(6, np.count_nonzero(counts))]:
        name = f"{spoken(labels[c])} ({counts[c]:,} here)"
        series.append(dots(name, members & (training.y == c), letters[c][-1]))
    return Plot(title, axes[0], axes[1], series)


def _conditions(conditions: list[Condition], schema: Schema) -> str:
    """Those on one column. Two bounds read as a range."""
    name, values = schema.names[conditions[0].column], schema.categories[conditions[0].column]
    shown = [values[int(c.value)] if values else f"{c.value:.15g}" for c in conditions]
    if [condition.test for condition in conditions] == [">", "≤"]:
        return f"{shown[0]} < {name} ≤ {shown[1]}"
    return " and ".join(f"{name} {c.test} {v}" for c, v in zip(conditions, shown, strict=True))
