"""Ranking the subsets again, while the rest of the results stay."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dstui.app.messages import Changed, Rank
from dstui.app.state.jobs import MEASURE, RANK
from dstui.app.state.service import ResultsService
from dstui.progress import Monitor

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
