"""Changing the costs of mistakes. The models stay; all that is read from them follows."""

from __future__ import annotations

from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING

from dstui.app.messages import Changed, Rank
from dstui.app.state import loading
from dstui.app.state.jobs import BUILD, COSTS, RANK
from dstui.app.state.service import ResultsService
from dstui.app.state.session import Results
from dstui.miss_costs import MissCosts
from dstui.progress import Monitor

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
                return loading.results_of(engine.with_costs(run, miss_costs, monitor), None, view)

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
