"""The frame around the steps: which one shows, and the two bars."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen

from dstui.app.costs import measure_names
from dstui.app.keys import ANYWHERE, STEPS, bindings
from dstui.app.state.jobs import Jobs
from dstui.app.state.session import Session
from dstui.app.steps.build.step import BuildStep
from dstui.app.steps.data.step import DataStep
from dstui.app.steps.learners.step import LearnersStep
from dstui.app.steps.step import Step
from dstui.app.steps.waiting_step import WaitingStep
from dstui.app.widgets.bars import Hint, KeyBar, StepBar
from dstui.miss_costs import is_lopsided


def hints_for(step: Step) -> list[Hint]:
    own = [
        ("+/-" if key.names[:2] == ["+", "="] else key.names[0], part.hint(key))
        for part in step.all_parts
        for key in part.guide.keys
        if not key.panes or step.pane_id in key.panes
    ]
    session, several_panes = step.session, len(step.pane_ids()) > 1
    offered = [
        *((hint, True) for hint in step.first_hints()),
        *((hint, True) for hint in own if hint[0] == "Enter"),
        (("Ctrl+C", "cancel"), any(job.long for job in step.jobs.running)),
        (("B", "balance costs"), is_lopsided(session.classes.values()) and not session.miss_costs),
        (("Tab", "pane"), several_panes),
        *((hint, True) for hint in own if hint[0] != "Enter"),
        *((hint, True) for hint in step.shared_hints()),
        (("$", "costs"), session.miss_costs),
        (("Ctrl+S", "save"), session.finished_run),
        (("w", "warnings"), session.warnings),
        (("z", "zoom"), several_panes),
    ]
    always = [("Ctrl+P", "all actions"), ("?", "help"), ("q", "quit")]
    return [hint for hint, wanted in offered if wanted and hint[1]] + always


class MainScreen(Screen[None], inherit_bindings=False):
    """Without Textual's own Tab, which would skip the panes that a zoom hides."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar = bindings(ANYWHERE)

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__()
        self._session, self._jobs = session, jobs
        first = (DataStep, LearnersStep, BuildStep, WaitingStep)
        self.steps: dict[str, Step] = {kind.guide.name: kind(session, jobs) for kind in first}
        self.step = self.steps["data"]
        self.zoomed = False
        self._step_bar, self._key_bar = StepBar(), KeyBar()
        self._holder = Container(*self.steps.values(), id="every-step")

    def compose(self) -> ComposeResult:
        yield from (self._step_bar, self._holder, self._key_bar)

    @property
    def has_all_steps(self) -> bool:
        return set(STEPS) <= self.steps.keys()

    async def mount_other_steps(self) -> None:
        if self.has_all_steps:
            return

        from dstui.app.steps.with_results import STEPS_WITH_RESULTS  # a job has imported it

        steps = [kind(self._session, self._jobs) for kind in STEPS_WITH_RESULTS]
        for step in steps:
            step.display = False
        await self._holder.mount_all(steps)
        self.steps |= {step.guide.name: step for step in steps}

    def show(self) -> None:
        """Bring the screen up to date with the session."""
        if not self.step.note.is_attached:
            return
        self.step = self._step_to_show()
        for step in self.steps.values():
            step.display = step is self.step
        self._holder.set_class(self.step.roomy, "roomy")
        width, height = self.app.size
        self.step.place_panes(alone=self.zoomed or width < 80 or height < 20)
        self.step.show()
        names = ["label" if own == "build" and self._session.labelling else own for own in STEPS]
        self._step_bar.show(names, STEPS.index(self._session.step), self._status())
        self._key_bar.show(hints_for(self.step))

    def _step_to_show(self) -> Step:
        session, name = self._session, self._session.step
        needed = session.results if name == "explore" else session.finished_run
        ready = name in STEPS[:3] or needed
        name = "label" if name == "build" and session.labelling else name
        return self.steps[name if ready and name in self.steps else "waiting"]

    def _status(self) -> list[str]:
        """The table, the measure and the state, in fewer and fewer words."""
        session, results = self._session, self._session.results
        name, state = Path(session.plan.reading.source).stem, ""
        if busy := sorted(job.status for job in self._jobs.running if job.status):
            state = f"({busy[0]})"
        elif results and session.step in STEPS[3:]:
            name = (
                results.dataset.name if results.dataset else Path(results.plan.knowledge or "").name
            )
            state = "(stale)" if session.stale else ""
        measures = measure_names(session.miss_costs, session.classes)
        full = [f"{name}, {measure}" for measure in measures] + (measures[-1:] or [name])
        return [f"{words} {state}".strip() for words in full] + [state or full[-1]]
