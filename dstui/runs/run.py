"""The record of one build."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Integers
from dstui.classifier.pool import FittedPool
from dstui.compare.results import Comparison
from dstui.compare.summary import against_baseline, summarise, with_answers
from dstui.compare.trials import quick_trials
from dstui.decide.crossfit import TooFewRows, held_out_answers, history_poll
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers, Cutoff, Policy, Rule
from dstui.decide.promise import Promise
from dstui.decide.route.routes import Routing
from dstui.errors import DstuiError
from dstui.files import made_from
from dstui.insight.baseline import Challenge
from dstui.insight.by_group import GroupFigures, figures_on, values_of
from dstui.insight.insight import Insight
from dstui.insight.segments import Segment
from dstui.names import resolve_names
from dstui.pbe.results import Ranking, ranked_columns
from dstui.plan import Plan
from dstui.predictor.predictor import Predictor
from dstui.progress import Monitor
from dstui.runs.dataset import Dataset, check_by, check_condition, coded_column, model_named
from dstui.runs.export import Export, bare, check_exportable, read_export, write_export
from dstui.runs.long_form import LongForm
from dstui.runs.models import ModelCache
from dstui.runs.promising import cheapest_spend, tested_promise
from dstui.runs.saving import Stored, read_run, write_run
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.history import History
from dstui.selection.regions import Regions
from dstui.settings import ROUTE, RULES
from dstui.store.archive import EXPORT, opening
from dstui.words import unstyled

if TYPE_CHECKING:
    from dstui.classifier.estimator import DynamicSelectionClassifier


@dataclass(frozen=True, eq=False)
class Run:
    """A build's table, settings and results, as `build_run` and `open_run` return them.

    Attributes
    ----------
    classifier : DynamicSelectionClassifier
        The fitted classifier. A reopened run loads or refits its models on first use.
    warnings : list of str
        All that went wrong or needs care, from reading the table on.
    """

    dataset: Dataset
    plan: Plan
    insight: Insight
    ranking: Ranking
    models: ModelCache | None = None
    """None while the build goes on and the history is partial."""
    comparison: Comparison | None = None
    threshold: float | None = None
    """The confidence under which a row goes to a person."""
    cutoff: Cutoff | None = None
    asked: tuple[str, ...] = ()
    """Conditions that the user has asked about."""
    challenges: tuple[Challenge, ...] = ()
    """Against the baseline. They come with the comparison."""
    subset_effect: SubsetEffect | None = None
    build_warnings: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    """Warnings that may hold a row or a path, and so go into no file."""
    reused: int = 0
    sources: tuple[str, ...] = ()
    """The files that it was read from."""
    promise: Promise | None = None

    def __repr__(self) -> str:
        rows, models = len(self.dataset.lines), len(self.history.names)
        return f"<Run of {self.dataset.name}: {rows:,} rows, {models} models>"

    @property
    def history(self) -> History:
        return self.insight.history

    @property
    def decider(self) -> Decider:
        return self.insight.decider

    @property
    def warnings(self) -> list[str]:
        return list(map(unstyled, self.notes))

    @property
    def notes(self) -> list[str]:
        """The warnings, with the settings that they name as data."""
        return [*self.lasting_warnings, *self.details, *(self.models.notes if self.models else [])]

    @property
    def lasting_warnings(self) -> list[str]:
        return [
            *self.dataset.training.gaps,
            *self.dataset.warnings,
            *self.build_warnings,
            *self.ranking.warnings,
        ]

    @cached_property
    def asked_segments(self) -> list[Segment]:
        return [self.ask(condition) for condition in self.asked]

    @cached_property
    def pool(self) -> FittedPool:
        fitted = self.finished().load(self.dataset, self.plan)
        return FittedPool(
            self.insight, fitted.preparation, fitted.models, self.dataset.prices(self.plan)
        )

    def predictor(self, rule: str | None = None) -> Predictor:
        """By this rule or model, or by the run's own."""
        predictor = self.pool.predictor(rule or self.rule)
        threshold, cutoff = self.thresholds_for(predictor.rule)
        promise = self.promise if predictor.rule == self.rule else None
        return replace(predictor, threshold=threshold, cutoff=cutoff, promise=promise)

    def promised(self) -> Run:
        """With the plan's promise, if it has one, tested for whatever answers now."""
        if self.plan.build.max_errors is None:
            return self
        return replace(
            self, promise=tested_promise(self.pool.predictor(self.rule), self.dataset, self.plan)
        )

    def thresholds_for(self, rule: str) -> tuple[float | None, Cutoff | None]:
        """They were chosen on the curves of one policy, and hold for no other."""
        is_theirs = rule == (self.comparison.rule if self.comparison else self.rule)
        return (self.threshold, self.cutoff) if is_theirs else (None, None)

    @cached_property
    def classifier(self) -> DynamicSelectionClassifier:
        from dstui.classifier.estimator import wrapped  # scikit-learn is slow to import

        build = self.plan.build
        return wrapped(
            self.predictor(),
            self.pool,
            learners=self.finished().load(self.dataset, self.plan).learners,
            regions=build.regions,
            n_folds=build.folds,
            n_repeats=self.history.n_repeats,
            sam_member=build.sam_member,
            miss_costs=build.miss_costs,
            random_state=build.seed,
        )

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        return self.insight.regions(view, granularity)

    def ask(self, condition: str) -> Segment:
        """The segment of a typed condition."""
        return self.insight.segment_where(check_condition(self.dataset, condition))

    def asking(self, *conditions: str) -> Run:
        """With these conditions before those that were asked earlier."""
        texts = [self.insight.text_of(self.ask(condition)) for condition in conditions]
        return replace(self, asked=tuple(dict.fromkeys([*texts, *self.asked])))

    def reranked(self, plan: Plan, ranking: Ranking) -> Run:
        """With a newer ranking of the same table, and the settings that it came from."""
        ranked = replace(
            self.plan,
            rank=plan.rank,
            expert=plan.expert,
            knowledge=plan.knowledge,
            costs=plan.costs,
        )
        return replace(self, ranking=ranking, plan=ranked)

    def compared(self, monitor: Monitor | None = None) -> Run:
        """With a comparison, by default the quick one, and the challenges to any baseline."""
        build, comparison = self.plan.build, self.comparison
        if comparison and (self.challenges or self.insight.baseline is None):
            return self
        trials = comparison.trials if comparison and comparison.quick else None
        with suppress(TooFewRows):
            trials = trials or quick_trials(self.decider, self.dataset.training, build.seed)
            costs = self.history.stakes.costs
            comparison = comparison or summarise(trials, costs, build.model or build.rule, monitor)
        challenged = replace(self, challenges=against_baseline(self.insight, trials))
        return replace(challenged, comparison=self._completed(comparison))

    @property
    def rule(self) -> str:
        """Who answers new rows, unless another is named."""
        build = self.plan.build
        return build.model or (ROUTE if self.decider.given(ROUTE) else build.rule)

    @property
    def policy(self) -> Policy:
        return self.decider.policy(self.rule)

    def answering_by(self, name: str, monitor: Monitor | None = None) -> Run:
        """This rule or model answers from now on. The same share of the rows goes to a person."""
        name = name if name in RULES else model_named(name, self.history.names)
        build, trials = self.plan.build, self.comparison and self.comparison.trials
        build = (
            replace(build, rule=name, model=None) if name in RULES else replace(build, model=name)
        )
        again = summarise(trials, self.history.stakes.costs, name, monitor) if trials else None
        run = replace(self, plan=replace(self.plan, build=build), comparison=again, cutoff=None)
        return run.with_comparison(run.compared(monitor).comparison, self.kept).promised()

    def routed(self, monitor: Monitor | None = None) -> Run:
        """With a route for the plan's prices and spend."""
        build, specs = self.plan.build, self.finished().specs
        spend, subset = None if build.spend == "auto" else build.spend, build.subset or ()
        if isinstance(subset, int):
            subset = specs[0].columns if specs else ranked_columns(self.ranking, subset)
        columns = resolve_names(subset, self.dataset.training.coded.schema.names)
        routing = self.pool.learn_routing(spend, columns, monitor)
        if build.max_errors is not None and spend is None:
            routing = replace(routing, spend=cheapest_spend(routing, self.dataset, self.plan))
        return self._following(routing, spend)

    def spending(self, spend: float | None) -> Run:
        """With another route of the same frontier, or by default the advised one."""
        if not isinstance(routing := self.decider.given(ROUTE), Routing):
            raise DstuiError(
                "This run has no route, so there is no spend to choose. Make one with dstui route."
            )
        routing.routes.chosen(spend)  # too low a spend is refused here
        run = replace(self, plan=self.plan.given(model=None))
        return run._following(replace(routing, spend=spend), spend)

    def _following(self, routing: Routing, asked: float | None) -> Run:
        plan = self.plan.given(spend="auto" if asked is None else asked)
        run = replace(self, insight=self.insight.with_policy(ROUTE, routing), plan=plan)
        return (
            run.with_comparison(self.comparison, self.kept) if routing.held_out() else run
        ).promised()

    def held_out(self, rule: str, monitor: Monitor) -> tuple[Integers, Answers]:
        """Rows of the table, each answered by models and a policy that did not learn from it."""
        policy, comparison = self.decider.policy(rule), self.comparison
        if not isinstance(policy, Rule):
            # A route that was saved without them gives the same ones when it is learned again.
            return policy.held_out() or self.routed(monitor).held_out(rule, monitor)
        trials = comparison.trials if comparison and comparison.quick else None
        trials = trials or quick_trials(self.decider, self.dataset.training, self.plan.build.seed)
        return held_out_answers(trials.splits, rule, self.history.stakes.costs, monitor)

    def past_answers(self, rule: str, most: int) -> tuple[Integers, Answers]:
        """Some rows of the history, with the answers that they got while held out."""
        rng, policy = np.random.default_rng(0), self.decider.policy(rule)
        if isinstance(policy, Rule):
            rows = np.sort(rng.permutation(len(self.history.y))[:most])
            return rows, policy.decide(history_poll(self.decider, rows))
        held, answers = self.held_out(rule, Monitor())
        some = np.sort(rng.permutation(len(held))[:most])
        return np.searchsorted(self.history.table_rows, held[some]), answers.rows(some)

    @property
    def advised(self) -> str:
        """Whatever weighs prices, or a rule if combining clearly pays, or else one model."""
        if self.policy.sources:
            return self.rule
        rule = self.comparison.clear_leader if self.comparison else None
        doubted = any(one.name == rule and one.sign <= 0 for one in self.challenges)
        return rule if rule and not doubted else self.history.names[self.insight.best]

    @property
    def by_choices(self) -> list[str]:
        """The columns that figures can be given by."""
        dataset = self.dataset
        kept = [*dataset.training.coded.schema.names, *dataset.by_cells, *dataset.identifiers]
        return list(dict.fromkeys(kept))

    def grouped_by(self, *columns: str) -> Run:
        """With figures by these columns too."""
        named = [check_by(self.dataset, self.by_choices, column) for column in columns]
        by = tuple(dict.fromkeys([*self.by, *named]))
        return replace(self, plan=replace(self.plan, build=replace(self.plan.build, by=by)))

    @property
    def by(self) -> list[str]:
        return [check_by(self.dataset, self.by_choices, column) for column in self.plan.build.by]

    def figures_by(self, column: str) -> list[GroupFigures]:
        table, position = coded_column(self.dataset, column)
        values = values_of(table.rows(self.history.table_rows), position)
        return [figures_on(self.history, *value, self.insight.baseline) for value in values]

    def with_comparison(self, comparison: Comparison | None, kept: float) -> Run:
        """The threshold for referral follows, so that about this share of the rows is `kept`."""
        comparison = self._completed(comparison)
        referral = comparison and comparison.referral_keeping(kept)
        threshold = comparison.threshold_of(referral) if comparison and referral else None
        return replace(self, comparison=comparison, threshold=threshold)

    def _completed(self, comparison: Comparison | None) -> Comparison | None:
        if comparison and (own := self.policy.held_out()):
            rows = np.searchsorted(self.history.table_rows, own[0])
            comparison = with_answers(comparison, self.rule, self.decider, rows, own[1])
        return comparison and replace(comparison, one_model=self.history.names[self.insight.best])

    @property
    def kept(self) -> float:
        """The share of the rows that go to no person."""
        return self.comparison.referral_at(self.threshold).kept if self.comparison else 1.0

    def finished(self) -> ModelCache:
        if self.models is None:
            raise DstuiError("The history is not finished. Wait for the build to end.")
        return self.models

    def save(self, path: str | Path) -> None:
        """Write the run as one file.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.dstui``. If writing fails, an earlier file is left as it was.
        """
        self.finished()
        whole = self.compared()
        with made_from(*self.sources):
            write_run(Stored(*(getattr(whole, name) for name in Stored._fields)), path)

    def export(self, path: str | Path) -> None:
        """Write a small file that only predicts, and holds no row. `open_run` opens it.

        Parameters
        ----------
        path : str or Path
            By custom it ends in ``.dstui``.

        Raises
        ------
        DstuiError
            If what answers needs a model that is itself the rows, such as k-NN.
        """
        predictor, specs = self.predictor(), self.finished().specs
        check_exportable(predictor, specs, self.insight, self.compared().comparison)
        with made_from(*self.sources):
            write_export(Export(bare(predictor), self.row_id, self.long), path)

    @property
    def row_id(self) -> str | None:
        return self.plan.build.id

    @property
    def long(self) -> LongForm | None:
        return LongForm.of(self.plan.build)


def open_run(path: str | Path, *, trust: bool = False) -> Run | Export:
    """Open a saved run, or an export.

    Parameters
    ----------
    path : str or Path
        A file that ``Run.save``, ``dstui build -o`` or the app wrote, with any release of dstui.
    trust : bool, default=False
        Whether the run may import learners from outside the catalogue. Without it, nothing that
        the file names is imported or run.

    Returns
    -------
    Run
        It has ``classifier``, ``warnings``, ``save(path)`` and ``export(path)``. An export has only
        the first two.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from dstui import build_run, open_run
    >>> path = pathlib.Path(tempfile.mkdtemp(), "iris.dstui")
    >>> build_run("iris", learners="quick", n_repeats=1).save(path)
    >>> open_run(path)
    <Run of iris: 150 rows, 4 models>
    """
    with opening(path) as archive:
        if archive.document["format"] == EXPORT:
            return read_export(archive)
        parts = read_run(archive, trust)
    return Run(**parts._asdict(), sources=(os.path.abspath(Path(path).expanduser()),))


def open_whole(path: str | Path, trust: bool, job: str) -> Run:
    """For a `job` that takes more than an export has."""
    if isinstance(run := open_run(path, trust=trust), Export):
        raise DstuiError(
            f"{Path(path).name} is an export, which only predicts: it has no rows to {job}. Give "
            "the run that it was exported from."
        )
    return run
