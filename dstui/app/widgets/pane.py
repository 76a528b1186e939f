"""What all panes share: a border, a place in the Tab order, and cheap redrawing."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from dstui.app.widgets.literal import literal
from dstui.app.widgets.styles import Styles, styles_for
from dstui.reports.safe_text import ascii_words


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
