"""Reading the chosen table in a job, and keeping what worked if a change breaks it."""

from dataclasses import replace

from dstui.app.messages import Changed, Complain, Message
from dstui.app.state.jobs import READ
from dstui.app.state.loaded import Loaded, load_table, with_columns
from dstui.app.state.service import ResultsService
from dstui.app.steps.data.edits import priced_name, with_price, within
from dstui.examples import EXAMPLES
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.tables.settings import ReadSettings


class Read(Message):
    """The session has a newly read table."""


class Reader(ResultsService):
    def read(self, settings: ReadSettings, *, keep_choices: bool = False) -> None:
        """From the file, which may have changed. Columns that are no longer there are forgotten."""
        session = self.session
        same_table = settings.source == session.plan.reading.source
        if not (same_table or keep_choices):
            session.forget_table()
            session.change_build(id=None, copies="auto", known=(), long=None, labels=None)
        elif session.loaded:
            self.session.take_columns(session.loaded.unsettled(session.plan))
        session.change(reading=settings)
        session.labelling &= same_table
        plan, earlier, session.loaded = session.plan, session.loaded, None

        def work(_: Monitor) -> Loaded:
            loaded = load_table(plan)
            if same_table and earlier and loaded.problem and loaded.grid:
                return load_table(within(plan, loaded.grid.cells.columns), loaded.grid)
            return loaded

        self.jobs.start(READ, work, self._take)
        self.send(Changed())

    def retype(self, plan: Plan, before: Loaded) -> None:
        """From the cells that are in memory, with other uses for the columns."""
        session = self.session

        def done(loaded: Loaded) -> None:
            if before.table and loaded.problem:
                self.session.take_columns(before.plan)
                self.send(Complain(loaded.problem, plan, lambda new: self.retype(new, before)))
                return
            if before.table and loaded.classes.keys() != before.classes.keys():  # costs name them
                session.change_build(miss_costs=None)
            for column in before.table.cells if before.table else ():
                if (name := priced_name(before, column)) and name != priced_name(loaded, column):
                    session.plan = with_price(session.plan, name, None)
            self._take(loaded)

        self.session.take_columns(plan)
        if with_columns(plan, before.asked) == plan:
            self.jobs.cancel(READ)
            self.session.take_columns(before.plan)
        else:
            self.jobs.start(READ, lambda _: load_table(plan, before.grid), done)
        self.send(Changed())

    def replan(self, plan: Plan) -> None:
        loaded = self.session.loaded
        self.session.plan = with_columns(plan, self.session.plan)
        self.session.take_columns(plan)
        if loaded and loaded.table and loaded.serves(plan):
            self.session.take_columns(loaded.plan)
        else:
            self.read(plan.reading)

    def _take(self, loaded: Loaded) -> None:
        session, source = self.session, loaded.plan.reading.source
        self.session.take_columns(loaded.plan)
        if (forbid := loaded.plan.rank.forbid) != loaded.asked.rank.forbid:
            session.change(rank=replace(session.plan.rank, forbid=forbid))
        session.loaded = loaded
        if loaded.table and source not in EXAMPLES:
            session.preferences.remember(source)
        self.send(Read())
