"""The life of a run in the app: which service takes which message."""

from dstui.app.messages import (
    Build,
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
from dstui.app.state.costs import CostChanger
from dstui.app.state.jobs import Jobs
from dstui.app.state.loaded import is_table
from dstui.app.state.ranking import Reranker
from dstui.app.state.run_files import RunFiles
from dstui.app.state.session import Session
from dstui.examples import EXAMPLE_POOL
from dstui.learners.pools import find_pool
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.tables.settings import ReadSettings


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
