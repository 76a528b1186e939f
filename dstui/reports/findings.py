"""The few things worth knowing about a run, each with where its evidence is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dstui.errors import counted
from dstui.pbe.results import Ranking, subset_name
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import percent, points, points_span, tenths
from dstui.reports.subsets import advice, time_preference
from dstui.runs.run import Run
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.regions import FEW_ROWS

_NEARLY_ALWAYS = 0.97
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Finding:
    """`evidence` is "regions", "models", "subsets" or "wrong rows"; `region` is where to look."""

    text: str
    evidence: str
    region: int = 0


def findings(run: Run) -> list[Finding]:
    found = [
        _agreement(run),
        *_wrong_majority(run),
        *_idle_model(run),
        columns_finding(run.ranking),
    ]
    if wrong := len(run.history.always_wrong):
        words = f"Every model gets {counted(wrong, 'row')} wrong. Such rows are often mislabelled."
        found.append(Finding(words, "wrong rows"))
    if run.subset_effect:
        found.insert(0, Finding(effect_sentence(run.subset_effect), "regions"))
    return found


def columns_finding(ranking: Ranking) -> Finding:
    return Finding(
        f"Columns, for {time_preference(ranking.settings)}. {advice(ranking)}", "subsets"
    )


def effect_sentence(effect: SubsetEffect) -> str:
    low, high = effect.interval
    outcome = "costs accuracy" if high < 0 else "gains accuracy" if low > 0 else "changes little"
    return (
        f"Using only {subset_name(effect.columns)} {outcome}: the held-out vote goes from "
        f"{tenths(effect.before)} to {tenths(effect.after)} "
        f"({points(effect.after - effect.before)} points, {points_span(effect.interval)})."
    )


def _agreement(run: Run) -> Finding:
    regions, y = run.regions("held-out"), run.history.y
    agreed = (regions.dissent == 0)[regions.of_row]
    right = regions.majority[regions.of_row] == y
    words = f"The rows fall into {counted(len(regions), 'region')}. "
    if agreed.any():
        words += (
            f"All models agree on {agreed.mean():.0%} of the rows, and are right on "
            f"{percent(right[agreed].mean())} of those"
        )
    else:
        words += "The models never all agree"
    if not agreed.all():
        words += f"; elsewhere their vote is right on {percent(right[~agreed].mean())}"
    if agreed.mean() > _NEARLY_ALWAYS:
        words += ". A more varied pool may show more"
    return Finding(words + ".", "regions")


def _wrong_majority(run: Run) -> Iterator[Finding]:
    regions = run.regions("held-out")
    right = np.bincount(regions.of_row, regions.majority[regions.of_row] == run.history.y)
    mostly_wrong = np.flatnonzero((2 * right < regions.sizes) & (regions.sizes > 1))
    if len(mostly_wrong):
        region = int(mostly_wrong[0])
        size, said = int(regions.sizes[region]), run.dataset.labels[regions.majority[region]]
        yield Finding(
            f"The largest region where the majority is wrong is number {region + 1}: "
            f"{spoken(said)} is right on {right[region]:.0f} of its {size:,} rows"
            + (", too few to tell." if size < FEW_ROWS else "."),
            "regions",
            region,
        )


def _idle_model(run: Run) -> Iterator[Finding]:
    history = run.history
    if len(history.names) < 3:
        return
    weights = run.rules.mean_weights
    idle = int(weights.argmin())
    if weights[idle] < min(_NEGLIGIBLE, 0.25 / len(weights)):
        rows = int(history.alone_right[idle])
        alone = f"the only model right on {counted(rows, 'row')}" if rows else "never right alone"
        yield Finding(
            f"{history.names[idle]} adds next to nothing: it gets {tenths(weights[idle])} of "
            f"the blend's weight, and is {alone}.",
            "models",
        )
