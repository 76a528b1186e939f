"""The ranking's table, and the one in which a real model's skill fills in behind it."""

from dataclasses import replace

from rich.text import Text

from dstui.app.widgets.literal import literal
from dstui.app.widgets.table.pane import TablePane
from dstui.pbe.results import Measured, MeasuredSet
from dstui.progress import Progress
from dstui.reports.measured import brief_sheet, measured_sets, measured_sheet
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
