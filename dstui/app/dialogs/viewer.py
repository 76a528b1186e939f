"""A table or a plot that fills the screen, with a note under it."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding

from dstui.app.dialogs.dialog import Dialog
from dstui.app.widgets.bars import Hint, KeyBar, Note
from dstui.app.widgets.pane import PlotPane
from dstui.app.widgets.table.pane import TablePane
from dstui.reports.plot import Plot
from dstui.reports.sheet import Sheet


class Viewer(Dialog):
    BINDINGS: ClassVar = [Binding("escape,enter,q", "close")]

    def __init__(self, shown: Sheet | Plot, *note: str) -> None:
        super().__init__()
        self.shown, self._note = shown, note
        self.hints: list[Hint] = []
        if isinstance(shown, Sheet):
            self.hints = [("h l", "column"), ("[ ]", "sort"), ("/", "filter"), ("e", "export")]

    def compose(self) -> ComposeResult:
        pane = TablePane("rows") if isinstance(self.shown, Sheet) else PlotPane()
        yield pane.add_class("current")
        yield Note()
        yield KeyBar()

    def on_mount(self) -> None:
        if isinstance(self.shown, Sheet):
            self.query_one(TablePane).show(self.shown)
        else:
            self.query_one(PlotPane).show(self.shown)
        self.query_one(Note).say(*self._note)
        self.query_one(KeyBar).show([*self.hints, ("Esc", "back")])


class ScatterViewer(Viewer):
    """The arrows step through the columns on each axis."""

    BINDINGS: ClassVar = [
        Binding("right,l", "turn(0, 1)"),
        Binding("left,h", "turn(0, -1)"),
        Binding("up,k", "turn(1, 1)"),
        Binding("down,j", "turn(1, -1)"),
    ]

    def __init__(
        self, plot: Callable[[int, int], Plot], axes: tuple[int, int], n_columns: int, note: str
    ) -> None:
        super().__init__(plot(*axes), note)
        self._plot, self._axes, self._n_columns = plot, list(axes), n_columns
        self.hints = [("Left/Right", "column across"), ("Up/Down", "column up")]

    def action_turn(self, axis: int, step: int) -> None:
        self._axes[axis] = (self._axes[axis] + step) % self._n_columns
        self.shown = self._plot(*self._axes)
        self.query_one(PlotPane).show(self.shown)
