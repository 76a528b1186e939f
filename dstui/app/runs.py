"""The life of a run in the app: building it, ranking it again, saving it and opening one."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dstui.app import loading
from dstui.app.dialogs.files import ask_where_to_write
from dstui.app.dialogs.message import Question
from dstui.app.session import Results
from dstui.errors import DstuiError
from dstui.examples import EXAMPLE_POOL
from dstui.learners.pools import check_size, find_pool
from dstui.pbe.knowledge import Knowledge, read_knowledge
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.settings import RUN_SUFFIX
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.app.shell import Shell
    from dstui.pbe.results import Ranking
    from dstui.runs.run import Run
    from dstui.selection.build.building import BuildContext


class Runs:
    def __init__(self, shell: Shell) -> None:
        self._shell, self._session, self._jobs = shell, shell.session, shell.jobs
        self._before: Results | None = None
        self.started = 0.0
        self.outcome = ""
        self.wanted_rank: RankSettings | None = None
        self.explore_when_ready = False

    def context(self, monitor: Monitor) -> BuildContext:
        from dstui.selection.build.building import BuildContext
        from dstui.workers.checkpoints import Checkpoints

        return BuildContext(self._jobs.workers(), monitor, Checkpoints())

    def build(self, ranking: Ranking | None = None) -> None:
        """`ranking` is the one whose subsets the plan means, if it is the one on screen."""
        try:
            check_size(self._session.plan.learners)
            self._session.check_trust(self._session.plan)
            if not self._session.plan.reading.source:
                raise DstuiError("There is no table yet. Press 1 and choose one.")
        except DstuiError as error:
            self._shell.complain(str(error))
            return
        if self._session.on_another_table:
            self.unless_unsaved("Build on another table", lambda: self._build(ranking))
        else:
            self._build(ranking)

    def cancel(self) -> bool:
        if not self._jobs.cancel("build"):
            return False
        self._stopped("Cancelled. Finished fits are kept, so building again resumes.")
        return True

    async def explore_if_wanted(self) -> None:
        results = self._session.results
        if (
            self.explore_when_ready
            and results is not self._before
            and self._shell.step.scope == "build"
        ):
            self.explore_when_ready = False
            await self._shell.action_go("explore")
        await self._shell.catch_up()

    def rank(
        self, settings: RankSettings, knowledge: Knowledge | None, *, quick: bool = True
    ) -> None:
        """Revalue the known subsets at once, then search again."""
        results = self._session.results
        if results is None:
            return
        dataset = results.run.dataset if results.run else None

        def work(monitor: Monitor) -> Ranking:
            if quick:
                known = ranker.rank(settings, depth="known", monitor=monitor)
                self._jobs.meanwhile(monitor, lambda: ranked(known))
            return ranker.rank(settings, monitor=monitor)

        def ranked(ranking: Ranking) -> None:
            # The results may have grown from partial to whole meanwhile.
            now = self._session.results
            if now and (now.run.dataset if now.run else None) is dataset:
                now.ranker = ranker
                now.take(ranking, knowledge)
                if now.run and not self._session.on_another_table:
                    self._session.knowledge = knowledge
                    self._session.change(rank=settings)
                    files = self._session.plan
                    now.run.plan = replace(
                        now.run.plan, knowledge=files.knowledge, costs=files.costs
                    )
            self._shell.changed()

        from dstui.engine import ranker_for  # loaded along with the results

        ranker = (
            results.ranker if knowledge is results.knowledge else ranker_for(dataset, knowledge)
        )
        self.wanted_rank = settings
        self._jobs.start("rank", work, ranked)
        self._shell.changed()

    def open(self, path: str, settings: RankSettings | None = None) -> None:
        """A saved run, or a knowledge file to rank from alone."""
        session, trust = self._session, self._shell.options.trust

        def work(_: Monitor) -> Results:
            if path.lower().endswith(RUN_SUFFIX):
                return loading.load_run(path, session.view, trust=trust)
            return loading.load_knowledge(path, settings or RankSettings())

        def opened(results: Results) -> None:
            self.cancel()
            self._replace(results)
            if results.run:
                self._jobs.cancel("read")
                session.return_to_table(results)
                foreign = {spec.kind for spec in session.plan.learners if spec.entry is None}
                session.untrusted |= frozenset(() if trust else foreign)
                self._shell.data.offer(session.plan.reading.source)
            self._shell.preferences.remember(path)
            self._shell.call_later(self._shell.action_go, "explore")

        self.unless_unsaved("Open another", lambda: self._jobs.start("open", work, opened))

    def save(self, then: Callable[[], object] | None = None) -> None:
        results, run = self._session.results, self._session.finished_run
        if not (results and run):
            self._shell.tell("There is no finished run to save yet. Step 3 builds one.")
            return

        def saved(name: str) -> None:
            results.saved_as, results.unsaved = name, False
            self._shell.preferences.remember(name)
            self._shell.changed()
            if then:
                then()

        suggested = results.saved_as or Path(run.dataset.name).name + RUN_SUFFIX
        ask_where_to_write(
            self._shell, "Save the run", suggested, run.save, saved, own=results.saved_as
        )

    def unless_unsaved(self, title: str, go_on: Callable[[], object]) -> None:
        results = self._before if "build" in self._jobs.running else self._session.results
        answers = {"y": ("go on without saving", go_on)}
        if "build" in self._jobs.running:
            question = "A build is running. Its finished fits are kept, so it can resume."
            question += " The run before it is not saved." * bool(results and results.unsaved)
        elif results and results.unsaved and results.run:
            question = f"The run on {results.run.dataset.name} is not saved."
            answers = {"s": ("save first", lambda: self.save(go_on)), **answers}
        else:
            go_on()
            return
        self._shell.push_screen(Question(title, question, answers))

    def start_tour(self) -> None:
        def start() -> None:
            self._shell.data.open(ReadSettings("figure1"))
            self._session.plan = Plan(
                ReadSettings("figure1"), EXAMPLE_POOL, find_pool(EXAMPLE_POOL).learners
            )
            self._session.view = "held-out"
            self._build(None, then=self._shell.show_tour)

        self.unless_unsaved("Take the tour", start)

    def _build(self, given: Ranking | None, then: Callable[[], object] | None = None) -> None:
        session, jobs = self._session, self._jobs
        self.cancel()
        jobs.cancel("compare")
        plan, view, stated = session.plan, session.view, session.knowledge
        loaded = (
            session.loaded if session.loaded and session.loaded.settings == plan.reading else None
        )
        self._before, self.started, self.explore_when_ready = (
            session.results,
            time.monotonic(),
            False,
        )

        def work(monitor: Monitor) -> Results:
            from dstui import engine

            source = loaded or loading.load_table(plan.reading)
            dataset = loading.dataset_of(source, plan.build.group)
            knowledge = stated or (read_knowledge(plan.knowledge) if plan.knowledge else None)
            ranker = engine.ranker_for(dataset, knowledge)
            # The slow, exact search can wait, unless learners are to take its subsets.
            depth = "exact" if plan.build.subset or plan.build.subset_learners else "beam"
            ranking = given or ranker.rank(plan.rank, depth=depth, monitor=monitor)

            def partial(run: Run) -> None:
                results = loading.results_of(run, ranker, source, view)
                jobs.meanwhile(monitor, lambda: self._arrived(results))

            context = self.context(monitor)
            run = engine.build(
                dataset, plan, ranking, context, knowledge=knowledge, on_partial=partial
            )
            return replace(loading.results_of(run, ranker, source, view), unsaved=True)

        def done(results: Results) -> None:
            self._arrived(results)
            self._before, self.outcome = None, ""
            if "rank" not in jobs.running:
                self.rank(results.ranking.settings, results.knowledge, quick=False)
            if then:
                self._shell.call_later(then)

        def failed(message: str) -> None:
            self._stopped(f"! {message}")
            self._shell.complain(message)

        jobs.start("build", work, done, failed)
        self._shell.call_later(self._shell.action_go, "build")

    def _arrived(self, results: Results) -> None:
        session, earlier = self._session, self._session.results
        if earlier and earlier is not self._before:  # the user may have ranked again meanwhile
            results.ranker = earlier.ranker
            results.take(earlier.ranking, earlier.knowledge)
            session.results = results
        else:
            self._replace(results)
        assert results.run is not None
        if session.plan.reading == results.run.plan.reading:
            self._jobs.cancel("read")
            session.loaded = results.source
        self._shell.call_later(self.explore_if_wanted)

    def _replace(self, results: Results) -> None:
        for job in "rank", "compare", "predict", "describe", "view", "curves":
            self._jobs.cancel(job)
        self._session.results = results

    def _stopped(self, outcome: str) -> None:
        self._session.results, self.outcome = self._before, outcome
        self._shell.changed()
