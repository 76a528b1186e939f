"""The life of a run in the app: which service takes which message, and the two that change a
finished run: its costs of mistakes, and its ranking.
"""

from __future__ import annotations

from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING

from dstui.app.messages import (
    Build,
    Changed,
    Complain,
    Go,
    Measure,
    Message,
    Open,
    Rank,
    Send,
    SetCosts,
    ShowTour,
    StartTour,
)
from dstui.app.state.building import Builder
from dstui.app.state.jobs import BUILD, COSTS, MEASURE, RANK, Jobs
from dstui.app.state.loaded import is_table
from dstui.app.state.run_files import RunFiles
from dstui.app.state.service import ResultsService, results_of
from dstui.app.state.session import Results, Session
from dstui.examples import EXAMPLE_POOL
from dstui.learners.pools import find_pool
from dstui.miss_costs import MissCosts
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.runs.run import Run

_one_at_a_time = Lock()


class CostChanger(ResultsService):
    def change(self, miss_costs: MissCosts) -> None:
        session = self.session
        if session.same_classes or not session.shows_run:
            session.change_build(miss_costs=miss_costs)
        # A build that is running catches up when it ends.
        run = None if BUILD in self.jobs.running else session.finished_run
        if run and (session.same_classes or session.shows_run):
            self._apply(run, miss_costs)
        self.send(Changed())

    def _apply(self, run: Run, miss_costs: MissCosts) -> None:
        session, view = self.session, self.session.view

        def work(monitor: Monitor) -> Results:
            from dstui import engine

            with _one_at_a_time:  # so that costs which are overtaken meanwhile are skipped
                monitor.check()
                return results_of(engine.with_costs(run, miss_costs, monitor), None, view)

        def done(results: Results) -> None:
            before = session.results
            assert before is not None  # replacing the results cancels this job
            asked = before.asked if before.asked and RANK in self.jobs.running else before.plan
            results.source, results.saved_as, results.unsaved = before.source, before.saved_as, True
            results.saved_stamp = before.saved_stamp
            if before.run and results.run:
                results.of = results.run.asking(*before.run.asked).grouped_by(*before.run.by)
            results.take(before.plan, before.ranking)
            self.replace_results(results)
            self.send(Rank(replace(asked, build=results.plan.build)))

        self.jobs.start(COSTS, work, done)


if TYPE_CHECKING:
    from dstui.pbe.results import Ranking


class Reranker(ResultsService):
    def rank(self, wanted: Rank) -> None:
        session, plan = self.session, wanted.plan
        if session.results is None:
            return
        session.results.asked, dataset = plan, session.results.dataset
        lacks_replay = not session.results.ranking.is_replayed

        def work(monitor: Monitor) -> Ranking:
            from dstui import engine

            def show(ranking: Ranking) -> None:
                self.jobs.meanwhile(monitor, lambda: ranked(ranking))

            ranker = engine.ranker_of(dataset, plan)
            # The values come first, then their replay, and last the slow, exact search.
            if wanted.at_once or lacks_replay:
                depth = "known" if wanted.at_once and ranker.knows_subsets else "beam"
                early = show if wanted.at_once else None
                show(ranker.rank(plan.rank, depth=depth, monitor=monitor, before_replay=early))
            return ranker.rank(plan.rank, monitor=monitor)

        def done(ranking: Ranking) -> None:
            ranked(ranking)
            if session.finished_run and ranking.is_replayed:
                self.measure()

        def ranked(ranking: Ranking) -> None:
            if results := session.results:  # it may have grown from partial to whole meanwhile
                results.take(plan, ranking)
                if results.run and not session.on_another_table:
                    session.change(
                        rank=plan.rank,
                        expert=plan.expert,
                        knowledge=plan.knowledge,
                        costs=plan.costs,
                    )
            self.send(Changed())

        self.jobs.cancel(MEASURE)
        self.jobs.start(RANK, work, done)
        self.send(Changed())

    def measure(self) -> None:
        """A real model tries the columns, behind the ranking that is on screen."""
        if (results := self.session.results) is None:
            return
        dataset, plan, ranking = results.dataset, results.plan, results.ranking

        def work(monitor: Monitor) -> Ranking:
            from dstui import engine

            return engine.ranker_of(dataset, plan).measure(ranking, monitor)

        def done(measured: Ranking) -> None:
            if results.ranking is ranking:
                results.take(plan, measured)
            self.send(Changed())

        self.jobs.start(MEASURE, work, done)
        self.send(Changed())


class Runs:
    def __init__(self, session: Session, jobs: Jobs, send: Send) -> None:
        self._session, self._send = session, send
        self.builder, self.files = Builder(session, jobs, send), RunFiles(session, jobs, send)
        self._reranker = Reranker(session, jobs, send)
        self._costs = CostChanger(session, jobs, send)

    def serve(self, message: Message) -> bool:
        """Whether the message was one about runs."""
        match message:
            case Build():
                self._build(message)
            case Measure():
                self._reranker.measure()
            case Rank():
                self._reranker.rank(message)
            case Open(reading) if not is_table(reading.source):
                self.files.open(reading.source, RankSettings())
            case SetCosts(miss_costs):
                self._costs.change(miss_costs)
            case StartTour():
                self.files.unless_unsaved("Take the tour", self._start_tour)
            case _:
                return False
        return True

    def _build(self, wanted: Build) -> None:
        if problem := self.builder.problem():
            self._send(Complain(problem))
        elif self._session.on_another_table:
            self.files.unless_unsaved(
                "Build on another table", lambda: self.builder.build(wanted.ranking)
            )
        else:
            self.builder.build(wanted.ranking)

    def _start_tour(self) -> None:
        reading = ReadSettings("figure1")
        self._send(Open(reading))
        self._session.plan = Plan(reading, EXAMPLE_POOL, find_pool(EXAMPLE_POOL).learners)
        self._session.view = "held-out"
        self.builder.build(then=Go("explore", ShowTour()))
