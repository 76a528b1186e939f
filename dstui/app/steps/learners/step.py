"""Step 2: choose the pool."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from textual.app import ComposeResult

from dstui.app.dialogs.files import open_form
from dstui.app.dialogs.form import Field, Form, settings_form
from dstui.app.keys import Key
from dstui.app.messages import (
    Build,
    Complain,
    Message,
    Moved,
    Write,
)
from dstui.app.state.jobs import Jobs
from dstui.app.state.session import Session
from dstui.app.steps.learners.guide import BUILDING, GUIDE
from dstui.app.steps.learners.words import (
    about_pool,
    parameters,
    pool_name,
    pool_sentence,
    text_columns,
    text_sentence,
    work_sentence,
)
from dstui.app.steps.step import Step
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import DstuiError
from dstui.learners.catalogue import CATALOGUE, Parameter, spelled
from dstui.learners.pools import (
    MAX_ROWS,
    POOLS,
    LearnerSpec,
    distinct_names,
    find_pool,
    from_catalogue,
    save_pool,
)
from dstui.plan import Plan
from dstui.reports.sheet import Sheet, figure, text


def parameters_form(spec: LearnerSpec, n_rows: int, accept: Callable[[LearnerSpec], None]) -> Form:
    sized = spec.sized(n_rows)
    parameters = {**(spec.entry.parameters if spec.entry else {}), "max_rows": MAX_ROWS}
    now = {**sized.params, "max_rows": sized.max_rows}

    def edited(values: list[str]) -> None:
        typed = _checked(parameters, values[1:])
        # What the user left alone goes on following the table's size.
        changed = {name: value for name, value in typed.items() if value != now[name]}
        max_rows = changed.pop("max_rows", spec.max_rows)
        name = values[0].strip() or spec.name
        accept(replace(spec, name=name, params={**spec.params, **changed}, max_rows=max_rows))

    about = spec.entry.description if spec.entry else "Its parameters are in the pool file"
    fields = [Field("name", spec.name, f"{about}."), *_fields(parameters, now)]
    return Form(f"Parameters of {spec.name}", fields, edited)


def _fields(parameters: dict[str, Parameter], now: dict[str, Any]) -> list[Field]:
    return [
        Field(name, spelled(now[name]), f"{p.meaning}: {p.allowed}.", [*map(spelled, p.choices)])
        for name, p in parameters.items()
    ]


def _checked(parameters: dict[str, Parameter], values: list[str]) -> dict[str, Any]:
    pairs = zip(parameters.items(), values, strict=True)
    return {name: parameter.checked(name, value) for (name, parameter), value in pairs}


class LearnersStep(Step):
    """The highlighted pool is the pool. Editing one makes a pool of the user's own."""

    guide = GUIDE
    first_pane = "pools"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._pools, self._learners = TablePane("pools"), TablePane("learners")
        self._offered = {name: pool.learners for name, pool in POOLS.items()}
        self._listed: list[LearnerSpec] = []

    def compose(self) -> ComposeResult:
        yield self._pools
        yield self._learners
        yield self.note

    def show(self) -> None:
        plan = self.session.plan
        if plan.learners or not plan.build.predictions:
            self._offered[plan.pool] = plan.learners
        choices = self._choices()
        columns = [
            text("Pool", [pool_name(*choice, bool(plan.build.predictions)) for choice in choices]),
            figure("Learners", [len(learners) for _, learners in choices]),
            text("", [about_pool(*choice, bool(plan.build.predictions)) for choice in choices]),
        ]
        self._pools.show(Sheet("Pools", len(choices), columns))
        if self._pools.row != (row := choices.index((plan.pool, plan.learners))):
            self._pools.select(row)
        self._show_learners()
        self.note.say(*self._words())

    def receive(self, message: Message) -> None:
        if message == Moved(self._pools) and self._pools.row is not None:
            name, learners = self._choices()[self._pools.row]
            self.session.change(pool=name, learners=learners)

    def _choices(self) -> list[tuple[str, tuple[LearnerSpec, ...]]]:
        """Beside the user's own answers, the first choice is to fit nothing."""
        if not self.session.plan.build.predictions:
            return list(self._offered.items())
        return [("", ()), *(choice for choice in self._offered.items() if choice[1])]

    def action_accept(self) -> None:
        self.send(Build())

    def action_toggle_learner(self) -> None:
        if spec := self._highlighted():
            chosen = set(map(id, self.session.plan.learners)) ^ {id(spec)}
            self._choose(other for other in self._listed if id(other) in chosen)

    def action_parameters(self) -> None:
        if spec := self._highlighted():
            self._edit(spec, replacing=spec)

    def action_add_copy(self) -> None:
        if spec := self._highlighted():
            self._edit(distinct_names([*self.session.plan.learners, spec])[-1], replacing=None)

    def action_settings(self) -> None:
        def take(plan: Plan) -> None:
            self.session.plan = plan
            self.changed()

        self.app.push_screen(settings_form("Settings", BUILDING, self.session.plan, (), take))

    def action_embed(self) -> None:
        if not text_columns(self.session.loaded):
            raise DstuiError("An encoder reads a column of text, and this table has none.")
        self.session.change_build(embed=not self.session.plan.build.embed)
        self.changed()

    def hint(self, key: Key) -> str:
        return "" if key.action == "embed" and not text_columns(self.session.loaded) else key.hint

    def action_open_pool(self) -> None:
        def load(name: str) -> None:
            try:
                learners = find_pool(name).learners
            except DstuiError as error:
                self.send(Complain(str(error)))
                return
            self.session.change(pool=name, learners=learners)
            self.session.untrusted -= {spec.kind for spec in learners}  # the user has named them
            self.changed()

        self.app.push_screen(open_form("Load a pool", "A .toml file of learners.", load))

    def action_save_pool(self) -> None:
        learners = self.session.plan.learners

        def saved(name: str) -> None:
            if self.session.plan.pool == "" and self.session.plan.learners == learners:
                self.session.change(pool=name)
                self.changed()

        self.send(
            Write("Save the pool", "pool.toml", lambda path: save_pool(learners, path), saved)
        )

    def _show_learners(self) -> None:
        chosen = self.session.plan.learners
        # Rows keep their places while learners are switched on and off.
        if not (self._listed and set(map(id, chosen)) <= set(map(id, self._listed))):
            unused = [kind for kind in CATALOGUE if all(kind != spec.kind for spec in chosen)]
            self._listed = [*chosen, *from_catalogue(*unused)]
        on = set(map(id, chosen))
        columns = [
            text("On", ["[x]" if id(spec) in on else "[ ]" for spec in self._listed]),
            text("Learner", [spec.name for spec in self._listed]),
            text(
                "What it does", [s.entry.description if s.entry else s.kind for s in self._listed]
            ),
            text("Parameters", [parameters(spec, self._rows) for spec in self._listed], optional=1),
        ]
        self._learners.show(Sheet("Learners", len(self._listed), columns))

    @property
    def _rows(self) -> int:
        loaded = self.session.loaded
        return len(loaded.table.X) if loaded and loaded.table else 0

    def _words(self) -> list[str]:
        plan, loaded = self.session.plan, self.session.loaded
        if loaded and loaded.problem:
            return ["! " + loaded.problem, "Press 1 to mend that."]
        said = [work_sentence(plan, loaded, self.jobs.n_jobs)]
        if plan.build.subset:
            said.append("! Every learner is confined to a subset of the columns; s changes that.")
        if self.pane is self._learners and self._learners.row is not None:
            spec = self._listed[self._learners.row]
            return [*said, f"{spec.name}: {parameters(spec, self._rows) or 'no parameters'}."]
        return [*said, text_sentence(plan, loaded) or pool_sentence(plan, self._rows)]

    def _highlighted(self) -> LearnerSpec | None:
        if self.pane is not self._learners:
            self.enter_pane("learners")
        elif self._learners.row is not None:
            return self._listed[self._learners.row]
        return None

    def _choose(self, learners: Iterable[LearnerSpec]) -> None:
        plan = self.session.plan
        self.session.change(pool="", learners=tuple(learners))
        self.session.change(build=replace(plan.build, repeats=plan.repeats))
        self.changed()

    def _edit(self, spec: LearnerSpec, replacing: LearnerSpec | None) -> None:
        others = [other for other in self.session.plan.learners if other is not replacing]

        def accept(edited: LearnerSpec) -> None:
            if any(other.name == edited.name for other in others):
                raise DstuiError(f"Another learner is named {edited.name}. Give a new name.")
            at = self._learners.row or 0
            self._listed[at + (replacing is None) : at + 1] = [edited]
            chosen = set(map(id, [*others, edited]))
            self._choose(other for other in self._listed if id(other) in chosen)

        self.app.push_screen(parameters_form(spec, self._rows, accept))
