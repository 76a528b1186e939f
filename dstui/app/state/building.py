"""Building a run, which grows on screen until it is whole."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dstui.app.messages import Built, Changed, Complain, Go, Message, Rank, SetCosts
from dstui.app.state.jobs import BUILD, COSTS, RANK, READ
from dstui.app.state.loaded import Loaded, load_table, with_columns
from dstui.app.state.service import ResultsService, results_of
from dstui.app.state.session import Results
from dstui.errors import DstuiError
from dstui.learners.pools import check_size
from dstui.progress import Monitor

if TYPE_CHECKING:
    from dstui.pbe.results import Ranking
    from dstui.runs.run import Run


class Builder(ResultsService):
    def problem(self) -> str | None:
        """Why the session's plan cannot be built."""
        plan = self.session.plan
        try:
            if plan.learners or not plan.build.predictions:
                check_size(plan.learners)
            self.session.check_trust(plan)
        except DstuiError as error:
            return str(error)
        return None if plan.reading.source else "There is no table yet. Press 1 and choose one."

    def build(self, ranking: Ranking | None = None, then: Message | None = None) -> None:
        session, jobs = self.session, self.jobs
        self.cancel()
        jobs.cancel_all(lambda job: job.long or job is COSTS)
        plan, view, loaded = session.plan.routed(), session.view, session.loaded
        session.change(costs=plan.costs, rank=plan.rank)
        session.finished, session.labelling = session.results, False

        def take_up(source: Loaded) -> None:
            if session.plan.routed() == plan:
                session.take_columns(source.plan)

        def work(monitor: Monitor) -> Results:
            from dstui import engine

            source = loaded if loaded and loaded.can_build(plan) else load_table(plan)
            if source.table is None:
                raise DstuiError(source.problem)
            settled = with_columns(plan, source.plan)
            if source.has_prices and settled.build.spend is None:
                settled = settled.given(spend="auto")
            if source is not loaded:
                settled = source.plan
                jobs.meanwhile(monitor, lambda: take_up(source))

            def partial(run: Run) -> None:
                results = results_of(run, source, view)
                jobs.meanwhile(monitor, lambda: self._arrived(results))

            dataset = engine.dataset_of(source.table, settled.build)
            context = jobs.context(monitor)
            # The subsets' replay and exact search can wait until the run is on screen.
            run = engine.build(
                dataset,
                settled,
                context,
                ranking=ranking,
                depth="first",
                on_partial=partial,
            )
            return replace(results_of(run.compared(monitor), source, view), unsaved=True)

        def done(results: Results) -> None:
            self._arrived(results)
            session.finished, session.build_outcome = None, ""
            if RANK not in jobs.running:
                self.send(Rank(results.plan, at_once=False))
            if session.same_classes and session.plan.build.miss_costs != plan.build.miss_costs:
                self.send(SetCosts(session.plan.build.miss_costs))
            if then:
                self.send(then)

        def failed(message: str) -> None:
            self._stopped("! " + message)
            self.send(Complain(message))

        jobs.start(BUILD, work, done, failed)
        self.send(Go("build"))

    def cancel(self) -> bool:
        if not self.jobs.cancel(BUILD):
            return False
        self._stopped("Cancelled. Finished fits are kept, so building again resumes.")
        return True

    def _arrived(self, results: Results) -> None:
        session, earlier = self.session, self.session.results
        if earlier and session.growing:  # the user may have ranked again meanwhile
            results.take(earlier.plan, earlier.ranking)
            results.asked = earlier.asked
            session.results = results
        else:
            self.replace_results(results)
        if results.source and results.source.serves(session.plan):
            self.jobs.cancel(READ)
            session.loaded = results.source
        self.send(Built())

    def _stopped(self, outcome: str) -> None:
        session = self.session
        if session.growing:
            self.replace_results(session.finished)
        session.finished, session.build_outcome = None, outcome
        self.send(Changed())
