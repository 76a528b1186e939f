"""The one engine behind the app, the commands and the Python API."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from copy import copy
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from dstui.arrays import Integers
from dstui.compare.nested import compare_rules
from dstui.compare.results import Comparison
from dstui.errors import unknown
from dstui.learners.learner import Learner, pool_members
from dstui.learners.pools import LearnerSpec
from dstui.pbe.knowledge import Knowledge, read_knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import Ranking
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.runs.learner_columns import make_learners, subset_effect
from dstui.runs.models import ModelCache
from dstui.runs.run import Run
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.history import History
from dstui.settings import BuildSettings
from dstui.tables.read import read_table
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.workers.checkpoints import Checkpoints
from dstui.workers.choice import start_workers

_NAMED_COLUMNS = (
    "The subset was named, not chosen inside the folds. If you picked it by looking at these "
    "rows, its accuracies are optimistic."
)


def ranker_for(dataset: Dataset | None, knowledge: Knowledge | None) -> Ranker:
    if dataset is None:
        return Ranker(None, None, knowledge=knowledge)
    training = dataset.training
    return Ranker(training.coded, training.y, knowledge=knowledge, groups=training.groups)


def build(
    dataset: Dataset,
    plan: Plan,
    ranking: Ranking,
    context: BuildContext,
    *,
    knowledge: Knowledge | None = None,
    members: Sequence[LearnerSpec | Learner] = (),
    on_partial: Callable[[Run], None] | None = None,
) -> Run:
    """`members` replace the plan's learners. `on_partial` gets a run after each repeat."""

    def show(history: History) -> None:
        if on_partial:
            on_partial(Run(dataset, plan, history, ranking, knowledge=knowledge))

    members, settings = members or plan.learners, replace(plan.build, repeats=plan.repeats)
    learners = make_learners(members, dataset, plan, ranking)
    watched = replace(context, on_partial=show if on_partial else None)
    built = build_history(dataset.training, learners, settings, watched)
    specs = tuple(learner.spec for learner in built.learners)
    models = ModelCache(specs, (built.learners, built.models), trust=True)
    run = Run(dataset, plan, built.history, ranking, models, knowledge)
    run.build_warnings, run.reused = built.warnings, built.reused
    if settings.subset:
        unconfined = replace(plan, build=replace(settings, subset=None))
        whole = make_learners(members, dataset, unconfined, ranking)
        before = build_history(dataset.training, whole, settings, context).history
        run.subset_effect = subset_effect(learners[0].spec.columns, before, built.history)
        run.build_warnings += [_NAMED_COLUMNS] * isinstance(settings.subset, tuple)
    return run


def compare(
    dataset: Dataset, plan: Plan, context: BuildContext, *, by_size: bool = False
) -> Comparison:
    learners = make_learners(plan.learners, dataset, plan, ranking=None)
    settings = replace(plan.build, repeats=plan.repeats)
    return compare_rules(dataset.training, learners, settings, context, by_size=by_size)


def predict(run: Run, rows: Table, rule: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The explained answers, and the warnings that go with them."""
    with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
        answers = copy(run.classifier).set_params(rule=rule or run.plan.build.rule).explain(rows.X)
    return answers, rows.warnings + run.dataset.overlap_warnings(rows) + run.finished().notes


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The training rows behind one prediction."""
    return run.rules.supporting_rows(run.classifier._poll(rows.X.iloc[[row]]), rule)


def build_run(
    table: Table | str | Path,
    *,
    learners: Any = "default",
    rule: str = "dw",
    regions: str = "patterns",
    n_folds: int = 3,
    n_repeats: int | str = "auto",
    group: str | None = None,
    sam_member: bool = False,
    subset: int | str | Sequence[str] | None = None,
    subset_learners: int = 0,
    knowledge: str | Path | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    random_state: int | None = 0,
    **ranking_options: Any,
) -> Run:
    """Build the history of a table and rank its subsets, as `dstui build` does.

    `table` comes from `read_table`, or is a path or an example's name. The options are those of
    DynamicSelectionClassifier and BiasSelector, and those of the command under the same names.
    """
    known = [item.name for item in fields(RankSettings) if item.name != "seed"]
    for name in ranking_options.keys() - known:
        raise unknown("option", name, [*(build_run.__kwdefaults__ or ()), *known])
    members, pool_repeats = pool_members(learners)
    specs = tuple(member.spec if isinstance(member, Learner) else member for member in members)
    repeats: Any = pool_repeats if n_repeats == "auto" else n_repeats
    if isinstance(subset, Sequence):
        subset = (subset,) if isinstance(subset, str) else tuple(subset)
    seed = random_state or 0
    plan = Plan(
        ReadSettings(table.name if isinstance(table, Table) else str(table)),
        str(learners) if isinstance(learners, str | Path) else "",
        specs,
        BuildSettings(
            n_folds, repeats, group, regions, rule, bool(sam_member), subset, subset_learners, seed
        ),
        RankSettings(seed=seed, **ranking_options),
        None if knowledge is None else str(knowledge),
    )
    stated = None if knowledge is None else read_knowledge(knowledge)
    dataset = Dataset.of(table if isinstance(table, Table) else read_table(table), group)
    with closing(start_workers(n_jobs, scheduler)) as workers:
        ranking = ranker_for(dataset, stated).rank(plan.rank)
        # An estimator object has no name that could tell its fits from another's.
        context = BuildContext(workers, checkpoints=Checkpoints() if plan.pool else None)
        return build(dataset, plan, ranking, context, knowledge=stated, members=members)
