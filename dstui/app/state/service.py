"""What the services that change the results share. Its slow parts run in jobs, and import the
science only then.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dstui.app.messages import Send
from dstui.app.state.jobs import Jobs
from dstui.app.state.loaded import Loaded, load_table
from dstui.app.state.session import Results, Session, Stated
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.runs.run import Run


def results_of(run: Run, source: Loaded | None, view: str) -> Results:
    """Works out here what the screens would otherwise wait for."""
    run.regions(view if run.history.responses is not None else "held-out").interval  # noqa: B018
    run.insight.traits(run.insight.broad[0].rows)
    results = Results(run, source)
    results.findings  # noqa: B018
    return results


def load_run(path: str, view: str, *, trust: bool) -> Results:

    from dstui.runs.run import open_whole

    run = open_whole(path, trust, "show")
    dataset = run.dataset
    inputs = dataset.training.coded.schema.names  # which the run has learned from already
    plan = replace(run.plan, build=replace(run.plan.build, known=inputs))
    source = load_table(replace(plan, reading=dataset.grid_reading(path)), dataset.grid())
    source.plan = source.asked = run.plan
    return replace(results_of(run, source, view), saved_as=path)


def load_knowledge(path: str, settings: RankSettings, monitor: Monitor) -> Results:
    from dstui import engine

    rank = replace(settings, curve="step")
    plan = Plan(ReadSettings(""), rank=rank, knowledge=path, expert=read_knowledge(path))
    return Results(Stated(plan, engine.rank(None, plan, monitor)))


class ResultsService:
    def __init__(self, session: Session, jobs: Jobs, send: Send) -> None:
        self.session, self.jobs, self.send = session, jobs, send

    def replace_results(self, results: Results | None) -> None:
        self.jobs.cancel_all(lambda job: job.of_results)
        self.session.results = results
