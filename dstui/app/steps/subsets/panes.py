"""The panes of Explore that rank subsets of the columns, with their words and their actions."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult

from dstui import engine
from dstui.app.dialogs.form import settings_form
from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import Build, EnterPane, Measure, OpenOver, Rank, Tell
from dstui.app.state.jobs import MEASURE, RANK, Job, Jobs
from dstui.app.state.session import Results, Session
from dstui.app.steps.step import Part
from dstui.app.steps.subsets.forms import time_form
from dstui.app.steps.subsets.guide import CONSTRAINTS, GUIDE
from dstui.app.widgets.pane import PlotPane, Stack
from dstui.app.widgets.styles import literal
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import DstuiError
from dstui.pbe.results import Curve, Measured, MeasuredSet, Ranking, Subset
from dstui.pbe.settings import RankSettings, gamma_for
from dstui.plan import Plan
from dstui.progress import Progress
from dstui.reports import subsets as words
from dstui.reports.measured import (
    brief_sheet,
    measured_sets,
    measured_sheet,
    set_sentence,
    skill_plot,
)
from dstui.reports.sheet import Sheet, text

_TITLE = "Columns to keep"
WAITING = "A real model will try the columns once they are ranked."
WORKING = "A real model is trying sets of columns."
STOPPED = "Not measured. M tries the columns with a real model."


class RankingPane(TablePane):
    """Its `footnote` stays in view under the rows, whichever pane is in use."""

    def __init__(self) -> None:
        super().__init__("subsets")
        self.footnote = ""

    def lines_needed(self, width: int, most: int) -> int:
        return super().lines_needed(width, most) + len(self._footnote_lines(width))

    def _footnote_lines(self, width: int) -> list[Text]:
        lines = literal(self.footnote, "dim").wrap(self.app.console, max(1, width - 1))
        return list(lines) if self.footnote else []

    def lay_out(self, width: int, height: int) -> list[Text]:
        note = self._footnote_lines(width)
        rows = super().lay_out(width, max(height - len(note), 2))
        gap = [Text()] * (height - len(rows) - len(note))
        return [*rows, *gap, *(Text(" ") + line for line in note)]


class MeasuredPane(TablePane):
    def __init__(self) -> None:
        super().__init__("measured")
        self._source: tuple[Measured, bool] | str | None = None

    def chosen(self, measured: Measured) -> MeasuredSet:
        if self._source != (measured, True):
            return measured.advised
        sets = measured_sets(measured)
        return sets[min(self.row or 0, len(sets) - 1)]

    def show_measured(self, measured: Measured, *, in_full: bool) -> None:
        """Beside other panes on a small screen, only the advice shows."""
        if self._source == (measured, in_full):
            return
        self._source, sets = (measured, in_full), measured_sets(measured)
        if not in_full:
            self.show(replace(brief_sheet(measured), title=_TITLE))
            return
        sheet = replace(measured_sheet(measured), title=_TITLE)
        self.show(sheet, pinned=1, status="* advised" if measured.has_skill else "none helps")
        if measured.advised in sets:
            self.select(sets.index(measured.advised))

    def show_pending(self, words: str, progress: Progress | None) -> None:
        sheet = self.sheet
        if words != self._source:
            self._source, sheet = words, Sheet(_TITLE, 1, [text("Skill", [words])], wraps="Skill")
        self.show(
            sheet, status=f"measuring {progress.done / progress.total:.0%}" if progress else ""
        )


_CURVES = Job("curves", cancellable=True, of_results=True)
_EXAMPLES = [lead * 10**power for power in range(7) for lead in (1, 2, 5)][1:-2]
_ADDED_LEARNERS = 3
_CURVES_NOTE = (
    "ID* is a tree that learns row by row, scored on held-out rows. All the curves may flatter, "
    "because every row helped to choose the subset."
)


class SubsetsPanes(Part):
    guide = GUIDE

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs, "right")
        self.add_class("panes")
        self._subsets, self._measured = RankingPane(), MeasuredPane()
        self._plot = PlotPane("values")
        self._stack = Stack(self._measured, self._subsets, self._plot, classes="panes")
        self._ranking: Ranking | None = None
        self._listed: list[Subset] = []
        self._pinned = 0

    def compose(self) -> ComposeResult:
        yield self._stack

    @property
    def results(self) -> Results:
        assert self.session.results is not None
        return self.session.results

    @property
    def _subset(self) -> Subset:
        return self._listed[min(self._subsets.row or 0, len(self._listed) - 1)]

    @property
    def _plan(self) -> Plan:
        """Keys that are pressed quickly add up, though their rankings have not come yet."""
        asked = self.results.asked if RANK in self.jobs.running else None
        return asked or self.results.plan

    @property
    def _settings(self) -> RankSettings:
        return self._plan.rank

    def pane_ids(self) -> list[str]:
        run, ranking = self.results.run, self.results.ranking
        if not ranking.subsets:
            return []
        panes = ["measured", "subsets"] if run else ["subsets"]
        return [*panes, "values"] if ranking.value_curves and (self.roomy or not run) else panes

    def show(self, *, in_use: bool = False) -> None:
        ranking, sheet = self.results.ranking, self._subsets.sheet
        if not ranking.subsets:
            return
        if ranking is not self._ranking:
            self._ranking, sheet = ranking, self._list(ranking)
            measured = ranking.measured
            self._plot.show(
                skill_plot(measured) if measured else words.value_plot(ranking.value_curves)
            )
        searching = RANK in self.jobs.running
        search = "searching…" if searching else words.search_words(ranking, brief=True)
        if ranking.rows and not ranking.is_replayed and (searching or self.session.growing):
            search = "not yet replayed"
        status = f"step, {search}" if ranking.settings.curve == "step" else search
        status = f"by cost, {status}" if ranking.by_miss_costs else status
        self._subsets.footnote = words.beside_measured(ranking, brief=True) or self._unmeasured()
        self._subsets.show(sheet, pinned=self._pinned, status=status)
        makes_room = self._subsets.is_current and not self.roomy
        if ranking.measured:
            in_full = self.roomy or (in_use and not makes_room)
            self._measured.show_measured(ranking.measured, in_full=in_full)
        else:
            progress = self.jobs.progress.get(MEASURE) if MEASURE in self.jobs.running else None
            self._measured.show_pending(self._pending(), progress)
        self._stack.share()

    def _list(self, ranking: Ranking) -> Sheet:
        references = [s for s in ranking.subsets if s.role in words.REFERENCES and not s.leading]
        ranked = [s for s in ranking.subsets if s not in references]
        # A simple learner's figure for all columns misleads, and only the way back needs the line.
        if not self.results.plan.build.subset:
            references = [s for s in references if s.role != "all"]
        self._listed, self._pinned = ranked + references, len(references)
        sheet = words.subsets_sheet(ranking, self._listed)
        return replace(sheet, title=words.pane_title(ranking.settings))

    def _pending(self) -> str:
        if MEASURE in self.jobs.running:
            return WORKING
        return WAITING if RANK in self.jobs.running or self.session.growing else STOPPED

    def _unmeasured(self) -> str:
        """For under the ranking, since a narrow screen shows no other sign of the measuring."""
        if self.results.run is None:
            return ""
        real = "M tries a real model" if self._pending() == STOPPED else "Trying a real model"
        return f"For a simple learner. {real}."

    async def perform(self, key: Key) -> None:
        if self.results.ranking.subsets:
            await super().perform(key)
        else:
            self.send(Tell(words.advice(self.results.ranking)))

    def hint(self, key: Key) -> str:
        if key.action == "measure":
            return (
                key.hint if self._pending() == STOPPED and not self.results.ranking.measured else ""
            )
        return key.hint

    def words(self) -> list[str]:
        ranking, measured = self.results.ranking, self.results.ranking.measured
        if self._subsets.is_current or not (self.results.run or self._plot.is_current):
            return [words.ranking_verdict(ranking), words.subset_sentence(ranking, self._subset)]
        if measured is None:
            crossovers = words.crossover_sentence(ranking.crossovers)
            return (
                [crossovers] if self._plot.is_current else [self._pending(), words.advice(ranking)]
            )
        chosen = self._measured.chosen(measured)
        return [
            words.advice(ranking) if chosen == measured.advised else set_sentence(measured, chosen)
        ]

    def action_measure(self) -> None:
        if self.results.run is None:
            self.send(Tell("A real model needs rows. Press 1 and choose a table."))
        elif self._pending() == STOPPED and not self.results.ranking.measured:
            self.send(Measure())

    def action_skill_plot(self) -> None:
        if measured := self.results.ranking.measured:
            self.app.push_screen(Viewer(skill_plot(measured), words.advice(self.results.ranking)))
        elif self._plot.is_current:
            self.action_value_plot()
        else:
            self.send(Tell(self._pending()))

    def action_learning_curves(self) -> None:
        subset, settings = self._subset, self.results.plan.rank
        ranker = engine.ranker_of(self.results.dataset, self.results.plan)

        def drawn(curves: tuple[Curve, ...]) -> None:
            plot = words.learning_plot(words.name_of(subset), curves)
            note = (
                _CURVES_NOTE
                if len(curves) > 1
                else words.subset_sentence(self.results.ranking, subset)
            )
            self.send(OpenOver("explore", Viewer(plot, note)))

        self.jobs.start(
            _CURVES,
            lambda monitor: ranker.learning_curves(subset.attributes, settings, monitor),
            drawn,
        )

    def action_patience(self, step: int) -> None:
        settings = self._settings.for_rows(self.results.ranking.rows)
        now = settings.examples
        further = [n for n in _EXAMPLES[::step] if (n - now) * step > 0.5]
        if further and settings.predict_at:
            self._rank(replace(settings, predict_at=further[0]))
        elif further and settings.horizon:
            self._rank(replace(settings, horizon=further[0]))
        elif further:
            self._rank(replace(settings, gamma=gamma_for(further[0])))

    def action_time(self) -> None:
        settings = self._settings.for_rows(self.results.ranking.rows)
        self.app.push_screen(time_form(settings, self._rank))

    def action_curve(self) -> None:
        if self.results.run is None:
            self.send(Tell("The smooth curve needs rows. A knowledge file gives the step curve."))
        else:
            other = "step" if self._settings.curve == "smooth" else "smooth"
            self._rank(replace(self._settings, curve=other))

    def action_constraints(self) -> None:
        run, knowledge = self.results.run, self._plan.expert
        stated = list(knowledge.attributes) if knowledge else []
        columns = run.dataset.training.coded.schema.names if run else stated
        title = "Which subsets to consider"
        self.app.push_screen(
            settings_form(title, CONSTRAINTS, self._plan, columns, self._rank_with)
        )

    def action_value_plot(self) -> None:
        ranking = self.results.ranking
        plot = words.value_plot(ranking.value_curves)
        self.app.push_screen(Viewer(plot, words.crossover_sentence(ranking.crossovers)))

    def action_rebuild(self) -> None:
        subset, leaders = self._subset, self.results.ranking.leaders
        if self._measured.is_current and (measured := self.results.ranking.measured):
            chosen = self._measured.chosen(measured)
            self._build_with(subset=None if chosen is measured.all_columns else chosen.attributes)
        elif not self._subsets.is_current:
            self.send(EnterPane("subsets"))
        elif not subset.attributes:
            self.send(Tell("Models need at least one column. Choose another subset."))
        elif subset.role == "all":
            self._build_with(subset=None)
        else:
            self._build_with(
                subset=leaders.index(subset) + 1 if subset in leaders else subset.attributes
            )

    def action_add_learners(self) -> None:
        self._build_with(subset_learners=_ADDED_LEARNERS)

    def _build_with(self, **changes: object) -> None:
        if self.results.run is None:
            self.send(Tell("Models need rows. Press 1 and choose a table."))
            return
        self.session.return_to_table(self.results)
        self.session.change_build(**changes)
        self.send(Build(self.results.ranking))

    def _rank(self, settings: RankSettings) -> None:
        self.send(Rank(replace(self._plan, rank=settings)))

    def _rank_with(self, plan: Plan) -> None:
        if self.results.run is None and plan.expert is None:
            raise DstuiError("Without a table, there must be a knowledge file. Name one.")
        self.send(Rank(plan))
