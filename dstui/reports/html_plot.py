"""A plot as SVG."""

from html import escape
from itertools import compress

from dstui.reports.plot import Plot
from dstui.reports.safe_text import printable

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ("none", "8 4", "2 3", "10 3 2 3")
_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM = 720, 320, 90, 12, 30, 52
_COLUMNS, _ROWS = 80, 17  # of the grid on which points' labels are given room


def figure_html(plot: Plot) -> str:
    x_scale, y_scale = plot.scales()
    right, bottom = _WIDTH - _RIGHT, _HEIGHT - _BOTTOM

    def across(at: float) -> float:
        return round(_LEFT + at * (right - _LEFT), 1)

    def down(at: float) -> float:
        return round(bottom - at * (bottom - _TOP), 1)

    parts = [f'<path d="M{_LEFT} {_TOP}V{bottom}H{right}" fill="none" stroke="currentColor"/>']
    for at, label in x_scale.ticks(7):
        parts.append(_label(label, across(at), bottom + 20))
    for at, label in y_scale.ticks(6):
        parts.append(f'<path d="M{_LEFT} {down(at)}H{right}" stroke="#8883"/>')
        parts.append(_label(label, _LEFT - 8, down(at) + 4, "end"))
    x_label = plot.x.label + (" (log scale)" if plot.x.log else "")
    parts.append(_label(x_label, across(0.5), _HEIGHT - 8))
    parts.append(f'<g transform="rotate(-90)">{_label(plot.y.label, -down(0.5), 14)}</g>')
    legend = []
    for i, series in enumerate(plot.series):
        colour = "#999" if series.mark == "·" else _COLOURS[i % len(_COLOURS)]
        spots = [
            (across(x_scale.place(x)), down(y_scale.place(y)))
            for x, y in zip(series.x, series.y, strict=True)
        ]
        if series.joined:
            pen = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{_DASHES[i % 4]}"'
            path = " ".join(f"{x},{y}" for x, y in spots)
            parts.append(f'<polyline points="{path}" fill="none" {pen}/>')
            sample = f'<path d="M0 6H30" {pen}/>'
            spots = list(compress(spots, series.labels))
        else:
            sample = f'<circle cx="24" cy="6" r="3" fill="{colour}"/>'
        parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in spots]
        if series.name:
            legend.append(
                f'<span><svg width="30" height="12">{sample}</svg> {_safe(series.name)}</span>'
            )
    for tag in plot.canvas(_COLUMNS, _ROWS).labels:
        # Letters are narrower than cells, so a label holds on to the end nearest to its point.
        first, last = tag.column, tag.last_column
        holds = (first, "start"), ((first + last) / 2, "middle"), (last, "end")
        _, at, anchor = min((abs(at - tag.point[0]), at, anchor) for at, anchor in holds)
        x, y = across(at / (_COLUMNS - 1)), down(1 - tag.row / (_ROWS - 1)) + 4
        parts.append(_label(tag.text, x, y, anchor))
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" role="img" '
        f'aria-label="{_safe(plot.title)}">{"".join(parts)}</svg>'
        f'<p class="legend">{"".join(legend)}</p>'
    )


def _label(text: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{_safe(text)}</text>'


def _safe(text: str) -> str:
    return escape(printable(text))
