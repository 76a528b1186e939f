"""A pane that draws a plot at whatever size it has."""

from rich.text import Text

from dstui.app.widgets.pane import Pane
from dstui.reports.plot import Plot, draw

_LEGIBLE_LINES = 14


class PlotPane(Pane):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._plot: Plot | None = None

    def show(self, plot: Plot, subtitle: str = "") -> None:
        self._plot = plot
        self.caption(plot.title, subtitle)
        self.redraw()

    def lines_needed(self, width: int, most: int) -> int:
        return _LEGIBLE_LINES

    def lay_out(self, width: int, height: int) -> list[Text]:
        if self._plot is None:
            return []
        look = self.look
        styles: dict[int | None, str] = {None: ""}
        for i, series in enumerate(self._plot.series):
            styles[i] = look.colour("faint") if series.mark == "·" else look.series(i)
        return [
            Text.assemble(*((character, styles[series]) for character, series in line))
            for line in draw(self._plot, width, height, ascii=look.ascii)
        ]
