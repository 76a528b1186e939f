"""Ranking the subsets again, while the rest of the results stay."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dstui.app.messages import Changed, Rank
from dstui.app.state.jobs import RANK
from dstui.app.state.keeper import Keeper
from dstui.progress import Monitor

if TYPE_CHECKING:
    from dstui.pbe.results import Ranking


class Reranker(Keeper):
    def rank(self, wanted: Rank) -> None:
        session, plan = self.session, wanted.plan
        if session.results is None:
            return
        session.results.asked, dataset = plan, session.results.dataset

        def work(monitor: Monitor) -> Ranking:
            from dstui import engine

            if wanted.at_once:
                known = engine.rank(dataset, plan, monitor, depth="known")
                self.jobs.meanwhile(monitor, lambda: ranked(known))
            return engine.rank(dataset, plan, monitor)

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

        self.jobs.start(RANK, work, ranked)
        self.send(Changed())
