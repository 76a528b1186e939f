"""The one engine behind the app, the commands and the Python API."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mode

from dstui.arguments import amount
from dstui.compare.nested import nested_trials
from dstui.compare.results import Comparison
from dstui.compare.summary import summarise, with_sizes
from dstui.compare.trials import Trials, quick_trials
from dstui.decide.decider import Decider
from dstui.errors import SettingError
from dstui.insight.insight import Insight
from dstui.insight.local_accuracy import effort_of
from dstui.learners.learner import Learner
from dstui.learners.pools import POOLS, LearnerSpec
from dstui.miss_costs import MissCosts
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.prices import priced
from dstui.progress import Monitor
from dstui.runs.dataset import Dataset, baseline_of, check_by, model_named
from dstui.runs.learner_columns import encoded, make_learners, pool_for
from dstui.runs.models import FittedModels, ModelCache
from dstui.runs.run import Run
from dstui.runs.subset_effect import SubsetEffect
from dstui.runs.unlabelled import weighed
from dstui.selection.build.building import BuildContext, Built, build_history
from dstui.selection.history import SAM, History
from dstui.settings import ROUTE, BuildSettings
from dstui.tables.table import Table

_NAMED_COLUMNS = (
    "The subset was named, not chosen inside the folds. If you picked it by looking at these "
    "rows, its accuracies are optimistic."
)


_CHOSEN_ON_ALL = "The route's subset was chosen with all the rows in view, which may flatter it."


def dataset_of(table: Table, settings: BuildSettings) -> Dataset:
    dataset = Dataset.of(table, settings)
    dataset.class_costs(settings.miss_costs)  # a bad cost is refused before any work
    return dataset


def ranker_of(dataset: Dataset | None, plan: Plan) -> Ranker:
    """Without a table, subsets are ranked from the expert's knowledge alone."""
    return dataset.ranker(plan) if dataset else Ranker(None, None, knowledge=plan.expert)


def rank(dataset: Dataset | None, plan: Plan, monitor: Monitor, *, depth: str = "exact") -> Ranking:
    return ranker_of(dataset, plan).rank(plan.rank, depth=depth, monitor=monitor)


def build(
    dataset: Dataset,
    plan: Plan,
    context: BuildContext,
    *,
    ranking: Ranking | None = None,
    depth: str = "exact",
    members: Sequence[LearnerSpec | Learner] = (),
    on_partial: Callable[[Run], None] | None = None,
) -> Run:
    """Rank the subsets, unless a `ranking` is given, and build the history.

    A shallower `depth` of search is honoured unless learners are to take the ranked subsets.
    `members` replace the plan's learners. `on_partial` gets a run after each repeat.
    """
    members = members or pool_for(dataset, plan)
    dataset = encoded(dataset, plan, context.monitor)
    plan = replace(plan, build=_with_names(dataset, members, plan.build))
    settings = replace(plan.build, repeats=plan.repeats)
    costs = dataset.class_costs(settings.miss_costs)
    is_routed = wants_route(dataset, members, plan)
    depth = "first" if is_routed else depth
    if ranking is None:
        takes_subsets = settings.subset or settings.subset_learners
        ranking = rank(dataset, plan, context.monitor, depth="exact" if takes_subsets else depth)
    ranked, learners = ranking, make_learners(members, dataset, plan, ranking)

    def run_of(history: History) -> Run:
        decider = Decider.of(history, settings.regions).under(costs)
        insight = _insight(dataset, decider, learners, settings)
        return Run(dataset, plan, insight, ranked, sources=files_of(dataset, plan))

    show = (lambda history: on_partial(run_of(history))) if on_partial else None
    built = build_history(dataset.training, learners, settings, replace(context, on_partial=show))
    dataset, built = _weighed(dataset, built)
    models = ModelCache.of(FittedModels(built.learners, built.preparation, built.models))
    lasting = built.warnings + built.dropped
    run = replace(
        run_of(built.history),
        models=models,
        build_warnings=lasting,
        details=built.details,
        reused=built.reused,
    )
    if settings.model not in (None, *run.history.names):
        raise SettingError("{} {} Leave out {--model}.", *built.dropped[:1], *built.details[:1])
    if is_routed:
        chosen = [_CHOSEN_ON_ALL] if settings.subset else []
        return replace(run, build_warnings=lasting + chosen).routed(context.monitor)
    run = run.promised()
    if not (settings.subset and learners):
        return run
    unconfined = replace(plan, build=replace(settings, subset=None))
    whole = make_learners(members, dataset, unconfined, ranking)
    before = run_of(build_history(dataset.training, whole, settings, context).history)
    effect = SubsetEffect.of(learners[0].spec.columns, before.history, run.history)
    named = [_NAMED_COLUMNS] if isinstance(settings.subset, tuple) else []
    return replace(run, subset_effect=effect, build_warnings=lasting + named)


def _weighed(dataset: Dataset, built: Built) -> tuple[Dataset, Built]:
    training, history = weighed(dataset, built), built.history
    if training is dataset.training:
        return dataset, built
    stakes = replace(training.stakes, times=None).rows(history.table_rows)
    return dataset.with_training(training), replace(built, history=replace(history, stakes=stakes))


def wants_route(dataset: Dataset, members: Sequence[LearnerSpec | Learner], plan: Plan) -> bool:
    """A spend asks for one, and so does a model's price, which has no other use."""
    training, spend = dataset.training, plan.build.spend
    models = [model.name for model in (*members, *training.imported)]
    items = priced(dataset.prices(plan), training.coded.schema.names, models)
    if spend not in (None, "auto"):
        amount("spend", spend)
    if plan.build.max_errors is not None:
        return bool(items)
    if spend is not None and not items:
        raise SettingError(
            "A route needs prices. Give {--costs} a file with lines of name = price, or give each "
            "model a column NAME_cost."
        )
    return spend is not None or plan.prices_any([*members, *training.imported])


def _with_names(
    dataset: Dataset, members: Sequence[LearnerSpec | Learner], settings: BuildSettings
) -> BuildSettings:
    """The names in the settings are checked before the work, not after it."""
    training = dataset.training
    names = [model.name for model in (*members, *training.imported)] + [SAM] * settings.sam_member
    baseline_of(names, training, settings.baseline)
    for column in settings.by:
        check_by(dataset, [*training.coded.schema.names, *dataset.by_cells], column)
    return replace(settings, model=settings.model and model_named(settings.model, names))


def files_of(dataset: Dataset, plan: Plan) -> tuple[str, ...]:
    """The user's files that a run is made from."""
    pool = None if plan.pool in POOLS else plan.pool
    named = (
        dataset.path,
        pool,
        plan.knowledge,
        plan.costs,
        plan.build.labels,
        *plan.build.predictions,
    )
    paths = (os.path.abspath(os.path.expanduser(name)) for name in named if name)
    return tuple(filter(os.path.exists, paths))


def with_costs(run: Run, miss_costs: MissCosts, monitor: Monitor | None = None) -> Run:
    """The same models under other costs of mistakes. Nothing is fitted; `rank` follows them too.

    The comparison is scored again, and the same share of the rows goes to a person. All else that
    was measured or chosen under the old costs is left behind.
    """
    costs, rule = run.dataset.class_costs(miss_costs), run.plan.build.model or run.plan.build.rule
    trials = run.comparison and run.comparison.trials
    costed = replace(
        run,
        plan=replace(run.plan, build=replace(run.plan.build, miss_costs=miss_costs)),
        insight=run.insight.under(costs),
        comparison=summarise(trials, costs, rule, monitor) if trials else None,
        cutoff=None,
        challenges=(),
        subset_effect=None,
    ).compared(monitor)
    costed = costed.routed(monitor) if run.decider.given(ROUTE) else costed.promised()
    return costed.with_comparison(costed.comparison, run.kept)


def compare(
    dataset: Dataset,
    plan: Plan,
    context: BuildContext,
    *,
    quick: bool = False,
    by_size: bool = False,
) -> Comparison:
    """The thorough comparison builds a history for each split, and the `quick` one only one."""
    learners = make_learners(pool_for(dataset, plan), dataset, plan, ranking=None)
    dataset = encoded(dataset, plan, context.monitor)
    settings = replace(_with_names(dataset, learners, plan.build), repeats=plan.repeats)
    dataset = dataset.with_training(replace(dataset.training, reserved=None))
    training, costs = dataset.training, dataset.class_costs(settings.miss_costs)
    trials: Trials
    smaller: dict[int, Trials] = {}
    if quick or len(dataset.unlabelled.cells):
        dataset, built = _weighed(dataset, build_history(training, learners, settings, context))
        training = dataset.training
    if quick:
        deciders = [Decider.of(built.history, settings.regions)]
        trials = quick_trials(deciders[0], training, settings.seed)
        trials.warnings += built.dropped
    else:
        trials, smaller = nested_trials(training, learners, settings, context, by_size=by_size)
        deciders = [split.decider for split in trials.splits]
    chosen = (_insight(dataset, d.under(costs), learners, settings) for d in deciders)
    one_model = mode(insight.history.names[insight.best] for insight in chosen)
    comparison = summarise(trials, costs, settings.model or settings.rule, context.monitor)
    return with_sizes(replace(comparison, one_model=one_model), smaller)


def _insight(
    dataset: Dataset, decider: Decider, learners: Sequence[Learner], settings: BuildSettings
) -> Insight:
    names, training = decider.history.names, dataset.training
    effort = effort_of(names, [learner.spec for learner in learners])
    baseline = baseline_of(names, training, settings.baseline)
    return Insight(training, decider, settings.seed, effort, baseline)
