"""A table as the app holds it, and reading one. Reading runs in a job, and imports pandas there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from dstui.app.state.jobs import ENGINE, import_alone
from dstui.errors import DstuiError
from dstui.plan import Plan
from dstui.settings import RUN_SUFFIX
from dstui.words import topic_of

if TYPE_CHECKING:
    from dstui.look.looking import Looked
    from dstui.look.questions import Question
    from dstui.reports.sheet import Sheet
    from dstui.reports.table_sheets import Shapes
    from dstui.tables.grid import Grid

# Looking at every column of a wider table would hold up its preview.
_MOST_SEARCHED_COLUMNS = 300
_ROLES = "group", "time", "predictions", "positive", "id", "copies", "known", "long", "labels"


@dataclass(eq=False)
class Loaded:
    """A table as far as it could be read. With a `problem`, there may still be a grid to show.

    `plan` is what was `asked`, with all that the look at the table chose. That includes the
    recommended answer to the `question`, which the user has yet to confirm.
    `likely_answers` are the columns that look like a model's answers, but are not marked as such.
    """

    plan: Plan
    asked: Plan
    grid: Grid | None = None
    table: Looked | None = None
    question: Question | None = None
    problem: str | None = None
    sheet: Sheet | None = None
    shapes: Shapes | None = None
    classes: Mapping[str, int] = field(default_factory=dict)
    likely_answers: tuple[str, ...] = ()
    lacks_labels: bool = False
    has_prices: bool = False
    is_outdated: bool = False

    @property
    def prose(self) -> list[str]:
        """The columns of sentences that are no inputs yet."""
        from dstui.tables.kinds.columns import PROSE  # loaded along with the table

        aside = self.table.set_aside if self.table else ()
        return [column.name for column in aside if topic_of(column.reason) == PROSE]

    def serves(self, plan: Plan) -> bool:
        """Whether reading under this plan would give the same table."""
        is_alike = any(with_columns(plan, own) == plan for own in (self.plan, self.asked))
        return is_alike and not self.is_outdated

    def can_build(self, plan: Plan) -> bool:
        """Prices, a promise and an encoder each make models or inputs of further columns."""
        now, then = (
            (own.rank.costs.keys(), own.weighs_prices, own.build.embed)
            for own in (plan, self.asked.routed())
        )
        return self.serves(plan) and now == then

    def unsettled(self, plan: Plan) -> Plan:
        """The plan with only the user's own choices, so that the others can be made anew."""
        return with_columns(plan, self.asked) if self.serves(plan) else plan


def with_columns(plan: Plan, other: Plan) -> Plan:
    """The plan, reading its table and holding out its rows as the other does."""
    roles = {role: getattr(other.build, role) for role in _ROLES}
    return replace(plan, reading=other.reading, build=replace(plan.build, **roles))


def is_table(source: str) -> bool:
    return not source.lower().endswith((RUN_SUFFIX, ".toml"))


def load_table(plan: Plan, grid: Grid | None = None) -> Loaded:
    from dstui.reports.table_sheets import Shapes, class_counts, columns_sheet
    from dstui.runs.labels_file import lacks_labels
    from dstui.runs.reading import has_own_prices, read_for
    from dstui.runs.roles import likely_answers
    from dstui.tables.answers import ANSWERS
    from dstui.tables.formats.opening import read_grid

    loaded = Loaded(plan, plan)
    try:
        loaded.grid = grid or read_grid(plan.reading)
        loaded.lacks_labels = lacks_labels(loaded.grid, plan)
        if not plan.rank.costs and has_own_prices(loaded.grid, plan):
            plan, loaded.has_prices = plan.given(spend=plan.build.spend or "auto"), True
        table = read_for(loaded.grid, plan.routed())
        loaded.question = table.question
        while table.question:
            plan = table.question.answers[0].given(plan)
            table = read_for(loaded.grid, plan.routed())
        _check_answers(table)
    except DstuiError as error:
        loaded.problem = str(error)
    else:
        loaded.table, loaded.classes, loaded.plan = table, class_counts(table), table.plan
        loaded.shapes = Shapes(table)
        settled = {c.name for c in table.set_aside if c.reason in (ANSWERS, "dropped")}
        models = likely_answers(table) if table.cells.shape[1] <= _MOST_SEARCHED_COLUMNS else []
        loaded.likely_answers = tuple(c for m in models for c in m.columns if c not in settled)
    if loaded.grid:
        cells = (loaded.table or loaded.grid).cells
        loaded.sheet = columns_sheet(loaded.grid.name, cells, loaded.table)
    return loaded


def _check_answers(table: Looked) -> None:
    """An unreadable answer is better found now than when the build starts."""
    if table.plan.build.predictions:
        import_alone(ENGINE)
        from dstui import engine

        engine.dataset_of(table, replace(table.plan.build, miss_costs=None))
