"""Opening and saving runs, and never losing one unasked."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from dstui.app.messages import Ask, Changed, Go, Tell, Write
from dstui.app.state.jobs import BUILD, OPEN, READ
from dstui.app.state.service import ResultsService, load_knowledge, load_run
from dstui.app.state.session import Results
from dstui.files import stamp_of
from dstui.pbe.settings import RankSettings
from dstui.progress import Monitor
from dstui.settings import RUN_SUFFIX


class RunFiles(ResultsService):
    def open(self, path: str, settings: RankSettings) -> None:
        """A saved run, or a knowledge file to rank from alone under these settings."""
        session = self.session

        def work(monitor: Monitor) -> Results:
            if path.lower().endswith(RUN_SUFFIX):
                stamp = stamp_of(path)
                return replace(load_run(path, session.view, trust=session.trust), saved_stamp=stamp)
            return load_knowledge(path, settings, monitor)

        def opened(results: Results) -> None:
            self.jobs.cancel(BUILD)
            self.replace_results(results)
            session.finished = None
            if results.run:
                self.jobs.cancel(READ)
                session.return_to_table(results)
                if not session.trust:
                    learners = session.plan.learners
                    session.untrusted |= {spec.kind for spec in learners if spec.entry is None}
            session.preferences.remember(path)
            self.send(Go("explore"))

        self.unless_unsaved("Open another", lambda: self.jobs.start(OPEN, work, opened))

    def save(self, then: Callable[[], object] | None = None) -> None:
        results, run = self.session.results, self.session.finished_run
        if not (results and run):
            self.send(Tell("There is no finished run to save yet. Step 3 builds one."))
            return

        def saved(name: str) -> None:
            results.saved_as, results.saved_stamp, results.unsaved = name, stamp_of(name), False
            self.session.preferences.remember(name)
            self.send(Changed())
            if then:
                then()

        suggested = results.saved_as or Path(run.dataset.name).name + RUN_SUFFIX
        own = (results.saved_as, results.saved_stamp) if results.saved_as else None
        self.send(Write("Save the run", suggested, run.save, saved, own=own))

    def unless_unsaved(self, title: str, go_on: Callable[[], object]) -> None:
        unsaved = self.session.unsaved
        answers = {"y": ("go on without saving", go_on)}
        if BUILD in self.jobs.running:
            question = "A build is running. Its finished fits are kept, so it can resume."
            if unsaved:
                question += " The run before it is not saved."
        elif unsaved and unsaved.dataset:
            question = f"The run on {unsaved.dataset.name} is not saved."
            answers = {"s": ("save first", lambda: self.save(go_on)), **answers}
        else:
            go_on()
            return
        self.send(Ask(title, question, answers))
