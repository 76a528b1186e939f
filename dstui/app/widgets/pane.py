"""What all panes share, and the two simple ones: a plot, and the progress of long work."""

import time
from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text
from textual.containers import Vertical
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from dstui.app.widgets.styles import Styles, literal, styles_for
from dstui.progress import Progress
from dstui.reports.plot import Plot, draw
from dstui.reports.sheet import duration
from dstui.safe_text import ascii_words
from dstui.words import Styled, from_parts


class Lines(Widget):
    """Draws the lines that `lay_out` gives, and sends the terminal only the cells that changed."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Text] = []
        self._drawn_at = Size()

    @property
    def look(self) -> Styles:
        return styles_for(self.app.theme, self.app.has_class("ascii"))

    def lay_out(self, width: int, height: int) -> list[Text]:
        raise NotImplementedError

    def worded(self, text: str) -> str:
        return ascii_words(text) if self.look.ascii else text

    def redraw(self) -> None:
        width, height = self.size
        if not (width and height):  # hidden; it is laid out when it shows again
            self._drawn_at = Size()
            return
        before, self._lines, self._drawn_at = self._lines, self.lay_out(width, height), self.size
        for y, (old, new) in enumerate(zip_longest(before, self._lines, fillvalue=Text())):
            if old.style != new.style:
                self.refresh(Region(0, y, width, 1))
            elif old != new and (changed := _changed_cells(old, new)):
                self.refresh(Region(changed.start, y, len(changed), 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        # Before the border is drawn, since laying out sets its captions.
        if self._drawn_at != self.size:
            self.redraw()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if y >= len(self._lines):
            return Strip.blank(self.size.width, self.rich_style)
        line = Text.assemble(self._lines[y])  # turns the line's own style into a span
        strip = Strip(line.render(self.app.console)).adjust_cell_length(self.size.width)
        return strip.apply_style(self.rich_style)


class Pane(Lines, can_focus=True):
    """The pane with the class "current" has the double border, also under a dialog."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._captions = Text(), Text()
        self._tabs: Sequence[str] = ()
        self._tab = ""

    @property
    def is_current(self) -> bool:
        return self.has_class("current")

    def lines_needed(self, width: int, most: int) -> int:
        """To show all that it holds, inside the border."""
        return most

    def set_tabs(self, tabs: Sequence[str], current: str) -> None:
        """Shown before the title, from the next `show` on. The step gives them their key."""
        self._tabs, self._tab = tabs, current

    def caption(self, title: str, subtitle: str = "") -> None:
        """Setting a border's text repaints the whole pane, so it is set only when it changes."""
        tabs = [
            literal(f"[{tab}]", "bold") if tab == self._tab else literal(tab, "not bold dim")
            for tab in self._tabs
        ]
        heading = [Text(" ").join(tabs)] if tabs else []
        if title and title != self._tab:
            heading.append(self.look.sentence(title))
        captions = Text(" │ ").join(heading), self.look.sentence(subtitle)
        if captions != self._captions:
            self._captions = captions
            self.border_title, self.border_subtitle = (text or None for text in captions)


def _changed_cells(old: Text, new: Text) -> range:
    if (old.cell_len, new.cell_len) != (len(old), len(new)):  # wide characters take two cells
        return range(max(old.cell_len, new.cell_len))
    pairs = enumerate(zip_longest(_styled_cells(old), _styled_cells(new)))
    changed = [x for x, (before, after) in pairs if before != after]
    return range(changed[0], changed[-1] + 1) if changed else range(0)


def _styled_cells(line: Text) -> list[list[object]]:
    cells: list[list[object]] = [[character] for character in line.plain]
    for start, end, style in line.spans:
        for cell in cells[start:end]:
            cell.append(style)
    return cells


_BORDER = 2


def shares(needs: Sequence[int], total: int) -> list[int]:
    """Each gets what it needs or its part of what is left, and the first the largest part.

    What nobody needs is spread evenly.
    """
    parts = {i: 2 if i else 3 for i in range(len(needs))}
    given, left = [0] * len(needs), total
    for i in sorted(parts, key=lambda i: (needs[i] / parts[i], -i)):
        given[i] = min(needs[i], left * parts[i] // sum(parts.values()))
        left -= given[i]
        del parts[i]
    return [own + (left + i) // len(needs) for i, own in enumerate(given)]


class Stack(Vertical, inherit_bindings=False):
    def share(self) -> None:
        """Call it when what the panes hold has changed."""
        panes = [pane for pane in self.children if isinstance(pane, Pane) and pane.display]
        width, height = self.size
        needs = [pane.lines_needed(max(1, width - _BORDER), height) + _BORDER for pane in panes]
        for pane, lines in zip(panes, shares(needs, height), strict=True):
            pane.styles.height = f"{max(1, lines)}fr"  # in proportion, until a resize has settled

    def on_resize(self) -> None:
        self.share()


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


def bar(done: int, total: int, width: int) -> Styled:
    filled = width * done // max(1, total)
    return from_parts([("■" * filled, "accent"), ("·" * (width - filled), "faint")])


class ProgressPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._progress: Progress | None = None
        self._started = 0.0

    def show(self, title: str, progress: Progress | None, started: float) -> None:
        self._progress, self._started = progress, started
        self.caption(title)
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        now = self._progress or Progress("Start the workers", 0, 1)
        elapsed, left = time.monotonic() - self._started, now.seconds_left
        if left is None and not now.models and now.total > 100 and now.done > now.total / 10:
            left = elapsed * (now.total - now.done) / now.done
        count = (
            f"{now.done:,}/{now.total:,}" if now.models else f"{now.done / max(1, now.total):.0%}"
        )
        words = [f"{duration(elapsed)} so far", left and f"about {duration(left)} left", now.note]
        filled = bar(now.done, now.total, max(4, width - 32))
        return [
            self.look.text(f" {now.stage:18}" + filled + f" {count}"),
            literal(" " + ", ".join(str(word) for word in words if word)),
        ]
