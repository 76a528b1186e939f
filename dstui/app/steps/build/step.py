"""Step 3: watch the history build, then read what it found."""

import time
from dataclasses import replace
from functools import partial
from textwrap import wrap
from typing import TYPE_CHECKING

from textual.app import ComposeResult

from dstui.app.keys import Key
from dstui.app.messages import (
    Build,
    Built,
    EnterPane,
    Go,
    Message,
    ShowEvidence,
    Tell,
)
from dstui.app.setting_words import in_keys
from dstui.app.state.jobs import BUILD, Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.build.guide import GUIDE
from dstui.app.steps.step import Step
from dstui.app.widgets.pane import ProgressPane, bar
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import counted
from dstui.progress import ModelProgress
from dstui.reports.sheet import Sheet, figure, tenths, text
from dstui.words import faint, strong

if TYPE_CHECKING:
    from dstui.reports.cards import Finding
    from dstui.runs.run import Run

_PURPOSE = "Each row is held out in turn, to learn which models get it right."
_EXPLORE = "Enter opens Explore. Down picks a finding, to see its evidence."
_EVIDENCE = "Enter opens the evidence for the highlighted finding."
_COMPARE_PANES = {
    "route": "frontier",
    "ship": "challenges",
    "compare": "methods",
    "referral": "referrals",
    "threshold": "threshold",
}
_ADOPT = Job("adopt", of_results=True)
_BESIDE_A_CARD, _BELOW_THE_CARDS = 10, 9
_CHANGED = "The table or the settings have changed since the last build. "
# A long list of models is redrawn less often, to spare a slow connection.
_SECONDS_PER_MODEL = 0.05


class BuildStep(Step):
    guide = GUIDE
    first_pane = "findings"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._progress = ProgressPane("progress")
        self._findings, self._fits = TablePane("findings"), TablePane("fits")
        self._why = TablePane("why")
        self._fits_due = 0.0
        self._impatient_since: float | None = None

    def compose(self) -> ComposeResult:
        yield from (self._progress, self._findings, self._why, self._fits, self.note)

    @property
    def _building(self) -> bool:
        return BUILD in self.jobs.running

    @property
    def _ready(self) -> bool:
        return bool(self.session.finished_run) and not self.session.stale and not self._building

    @property
    def _explore_when_ready(self) -> bool:
        return self._impatient_since == self.jobs.started.get(BUILD, 0)

    def receive(self, message: Message) -> None:
        if isinstance(message, Built) and self._explore_when_ready and self.display:
            self._impatient_since = None
            self.send(Go("explore"))

    def pane_ids(self) -> list[str]:
        if self._building:
            return ["progress", "fits"]
        if not (self._ready and self.session.results):
            return ["fits"]
        has_why = any(finding.card == "Why" for finding in self.session.results.findings)
        return ["findings", *["why"] * has_why, "fits"]

    def panes_in_view(self, offered: list[str]) -> list[str]:
        """On a small screen, the models take the place of Why while they are current."""
        if self.roomy or "why" not in offered:
            return offered
        hidden = "why" if self.pane_id == "fits" else "fits"
        return [pane for pane in offered if pane != hidden]

    @property
    def _cards(self) -> list["Finding"]:
        results = self.session.results
        return [own for own in results.findings if own.card != "Why"] if results else []

    def hint(self, key: Key) -> str:
        if key.action != "accept":
            return key.hint
        if self._building:
            return "explore as soon as possible"
        if not self._ready:
            return "build"
        return "show the evidence" if self._findings.row else "explore"

    def show(self) -> None:
        results = self.session.results
        if self._building:
            progress = self.jobs.progress.get(BUILD)
            self._progress.show("Building the history", progress, self.jobs.started[BUILD])
            models = progress.models if progress else ()
            if time.monotonic() > self._fits_due or not models:
                self._fits.show(_fits_sheet(models))
                self._fits_due = time.monotonic() + _SECONDS_PER_MODEL * len(models)
            dropped = [f"! {m.name} was dropped: {m.failure}" for m in models if m.failure]
            wish = "Explore will open after the first repeat." if self._explore_when_ready else ""
            self.note.say(_PURPOSE, *dropped, wish)
        elif self._ready and results and results.run:
            from dstui.reports.explore.heat_maps import models_sheet  # loaded with the run
            from dstui.reports.why import why_sheet

            run, cards = results.run, _cards_sheet(results.run, self._cards)
            if "why" in self.pane_ids():
                self._why.show(sheet := why_sheet(run))
                self._why.styles.height = sheet.n_rows + 2 if self.roomy else None
            self._findings.show(cards)
            room = max(20, self.app.size.width - _BESIDE_A_CARD)
            lines = (wrap(cards.columns[1].cell(row), room) for row in range(cards.n_rows))
            self._findings.styles.height = sum(map(len, lines)) + 2
            self._findings.styles.max_height = self.app.size.height - _BELOW_THE_CARDS
            self._fits.show(_with_rows_seen(models_sheet(run), run))
            warnings = ["! " + warning for warning in (*run.details, *run.build_warnings)]
            resumed = (
                f"Resumed: {counted(run.reused, 'fit')} came from the cache." if run.reused else ""
            )
            self.note.say(f"{_EVIDENCE if self._findings.row else _EXPLORE} {resumed}", *warnings)
        else:
            self._fits.show(
                Sheet("Models", 0, []), empty=self.session.build_outcome or "Nothing is built yet."
            )
            changed = _CHANGED if results else ""
            self.note.say(f"{changed}Enter builds the history. {_PURPOSE}")

    def action_accept(self) -> None:
        results = self.session.results
        if self._building and self.session.growing:
            self.send(Go("explore"))
        elif self._building:
            self._impatient_since = self.jobs.started[BUILD]
            self.changed()
        elif self._ready and results:
            # Enter alone leads to the broad regions, whatever the findings are about.
            finding = replace(results.findings[0], evidence="regions", number=0)
            if row := self._findings.row:
                finding = self._cards[min(row, len(self._cards)) - 1]
            if pane := _COMPARE_PANES.get(finding.evidence):
                self.send(Go("compare", EnterPane(pane)))
            else:
                self.send(Go("explore", ShowEvidence(finding)))
        else:
            self.action_rebuild()

    def action_adopt(self) -> None:
        results, run = self.session.results, self.session.finished_run
        if not (results and run and self._ready):
            return
        name = "dw" if run.rule == run.advised else run.advised
        if name == run.rule or run.policy.sources:
            self.send(Tell("What is advised answers already."))
            return

        def done(adopted: "Run") -> None:
            build = adopted.plan.build
            self.session.plan = self.session.plan.given(model=build.model, rule=build.rule)
            results.keep(adopted)
            self.changed()

        self.jobs.start(_ADOPT, partial(run.answering_by, name), done)

    def action_rebuild(self) -> None:
        self.send(Build())


def _cards_sheet(run: "Run", found: list["Finding"]) -> Sheet:
    """Under a line that says what every figure rests on."""
    from dstui.reports.run_page import how_held_out  # loaded with the run

    titles = [faint("Rows"), *(strong(finding.card) for finding in found)]
    words = [faint(how_held_out(run)), *(in_keys(finding.under_title) for finding in found)]
    return Sheet("Findings", len(titles), [text("", titles), text(" ", words)], wraps=" ")


def _with_rows_seen(sheet: Sheet, run: "Run") -> Sheet:
    """Beside each name, the rows of its final fit. Nothing is known of an imported model's."""
    n_rows, specs = len(run.dataset.lines), run.models.specs if run.models else ()
    seen = {spec.name: min(spec.max_rows or n_rows, n_rows) for spec in specs}
    if not seen:
        return sheet
    names, *others = sheet.columns
    rows = [seen.get(names.cell(i)) for i in range(sheet.n_rows)]
    return replace(sheet, columns=[names, figure("Learned from", rows, "{:,}".format), *others])


def _fits_sheet(models: tuple[ModelProgress, ...]) -> Sheet:
    columns = [
        text("Model", [model.name for model in models]),
        text("Fits", ["dropped" if m.failure else bar(m.done, m.total, 20) for m in models]),
        figure("", [f"{model.done}/{model.total}".rjust(7) for model in models], str),
        figure("Held-out accuracy", [model.accuracy for model in models], tenths),
        figure("Time", [model.seconds for model in models], "{:6.1f} s".format),
    ]
    return Sheet("Models", len(models), columns if models else [])
