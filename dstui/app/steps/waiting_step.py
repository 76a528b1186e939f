"""What stands in for a step that has no run to work on yet."""

from textual.app import ComposeResult

from dstui.app.keys import Guide, Key
from dstui.app.messages import Go
from dstui.app.state.jobs import BUILD, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.glossary import HISTORY
from dstui.app.steps.step import Step
from dstui.app.widgets.table.pane import TablePane
from dstui.reports.sheet import Sheet

GUIDE = Guide(
    "waiting",
    keys=(Key("enter", "accept", "Go to Build", "go to Build"),),
    help={
        "waiting": (HISTORY,),
    },
)


_PURPOSES = {
    "explore": "Explore shows which model to trust in each region, and which columns to use.",
    "compare": "Compare tests, on held-out rows, whether combining the models pays.",
    "predict": "Predict scores new rows, and says why each got its answer.",
}


class WaitingStep(Step):
    guide = GUIDE
    first_pane = "waiting"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._pane = TablePane("waiting")

    def compose(self) -> ComposeResult:
        yield from (self._pane, self.note)

    def show(self) -> None:
        name, building = self.session.step, BUILD in self.jobs.running
        needs = "The history is being built" if building else "It needs a history"
        self._pane.show(Sheet(name.title(), 0, []), empty=_PURPOSES[name])
        self.note.say(f"{needs}. Enter goes to step 3, Build.")

    def action_accept(self) -> None:
        self.send(Go("build"))
