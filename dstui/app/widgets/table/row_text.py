"""A sheet's rows as lines of text."""

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from dstui.reports.column_widths import Layout
from dstui.reports.safe_text import printable

_ROOMY = 24


def header_line(layout: Layout, first: int, underlined: int | None) -> Text:
    line = Text(" ", "bold")
    for i in range(first, len(layout.columns)):
        column = layout.columns[i]
        cell = Text(_padded(printable(column.title), layout.widths[i], column.right))
        if i == underlined:
            cell.highlight_regex(r"\S.*\S|\S", "underline")
        line += cell + " " * layout.gap
    return line


def row_lines(
    layout: Layout, first: int, row: int, wraps: str | None, console: Console
) -> list[str]:
    """One line, or several where the wrapping column's text is long. Figures go on the last."""
    last = first + 60  # no terminal shows more columns than this
    columns, widths = layout.columns[first:last], layout.widths[first:last]
    texts = [column.text(row, brief=layout.brief) for column in columns]
    for i, column in enumerate(columns):
        if column.unclipped and cell_len(texts[i]) > widths[i]:
            texts[i] = column.unclipped(row)
    gap = " " * layout.gap

    def joined(cells: list[str]) -> str:
        return gap.join(map(_padded, cells, widths, (column.right for column in columns)))

    at = next((i for i, column in enumerate(columns) if column.title == wraps), None)
    if at is None or cell_len(texts[at]) <= widths[at]:
        return [joined(texts)]
    # A narrow column borrows the whole line, and leaves the figures a line of their own if need be.
    after = sum(widths[at + 1 :]) + layout.gap * (len(widths) - at - 1)
    room = widths[at] + (after if widths[at] < _ROOMY else 0)
    parts = [part.plain.rstrip() for part in Text(texts[at]).wrap(console, room)]
    if cell_len(parts[-1]) > widths[at]:
        parts.append("")
    lead = "".join(_padded(texts[i], widths[i], columns[i].right) + gap for i in range(at))
    indented = [(" " * cell_len(lead) if i else lead) + part for i, part in enumerate(parts[:-1])]
    return [*indented, joined([""] * at + [parts[-1], *texts[at + 1 :]])]


def _padded(text: str, width: int, right: bool) -> str:
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    space = " " * (width - cell_len(text))
    return space + text if right else text + space
