"""A report as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import compress
from pathlib import Path

from dstui.files import replacing
from dstui.reports.bars import Bar
from dstui.reports.colours import DARK, LIGHT
from dstui.reports.plot import Plot
from dstui.reports.sheet import Column, Sheet
from dstui.safe_text import printable
from dstui.words import parts_of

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
                f'<span><svg width="30" height="12">{sample}</svg> {_bare(series.name)}</span>'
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
        f'aria-label="{_bare(plot.title)}">{"".join(parts)}</svg>'
        f'<p class="legend">{"".join(legend)}</p>'
    )


def _label(text: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{_bare(text)}</text>'


def _bare(text: str) -> str:
    return escape(printable(text))


Block = str | Sheet | Plot

_BAR_WIDTH = 220
_TONES = "\n".join(
    f".{tone} {{ color: light-dark({getattr(LIGHT, tone)}, {getattr(DARK, tone)}) }}"
    for tone in ("good", "bad", "accent", "faint")
)
_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.3rem; margin: 3rem 0 .5rem; border-bottom: 1px solid #8886 }
h3 { font-size: 1rem; margin: 1.8rem 0 .4rem }
p { max-width: 50rem }
.card { display: flex; gap: 1rem; background: #8881; padding: .7rem 1rem; border-left: 4px solid }
.card strong { flex: 0 0 3.6rem }
.card.use { border-color: #0b5fc0; font-size: 1.1rem }
.card.watch { border-color: #d55e00 }
.caveat { margin: .3rem 0; font-size: 14px }
.caveat::before { content: "! "; font-weight: 700 }
section + .caveat { margin-top: 1.2rem }
summary { cursor: pointer; padding: .5rem 0; font-weight: 600 }
.strong, p .good, p .bad, li .good, li .bad { font-weight: 600 }
.sheet { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #8884 }
th { vertical-align: bottom; font-size: 13px; line-height: 1.2 }
.right { text-align: right }
td.right { white-space: nowrap }
tr:has(td[style]) td:first-child { min-width: 19rem }
table:has(td[style]) :is(th, td) { padding: .2rem .35rem }
svg { max-width: 100%; font-size: 13px; fill: currentColor; vertical-align: middle }
.bar { width: 220px; min-width: 6rem }
@media (max-width: 40rem) {
  body { margin: 1rem auto }
  .card { display: block }
  .card strong { display: block }
  th, td { padding: .2rem .3rem }
  tr:has(td[style]) td:first-child { min-width: 11rem }
}
@media print {
  body { font-size: 11px; margin: 0 }
  table, th { font-size: 9px }
  tr:has(td[style]) td:first-child { min-width: 9rem }
  section, .card { break-inside: avoid; print-color-adjust: exact }
  header { break-after: page }
  h2, summary { break-after: avoid }
  .sheet { overflow: visible }
  details::details-content { content-visibility: visible }
}
.legend span { margin-right: 1.5rem; display: inline-block }
"""


@dataclass(frozen=True)
class Lead:
    """The first screen. Each card has a title and a text."""

    about: str
    cards: Sequence[tuple[str, str]]
    picture: Sheet | Plot
    caveats: Sequence[str]


def write_html(
    title: str,
    lead: Lead,
    blocks: Iterable[Block],
    folded: Mapping[str, Iterable[Block]],
    path: str | Path,
) -> None:
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        f"<title>{_safe(title)}</title><style>{_STYLE}{_TONES}</style>",
        f'<header><h1>{_safe(title)}</h1><p class="faint">{_safe(lead.about)}</p>',
        *(
            f'<p class="card {name.lower()}"><strong>{_safe(name)}</strong>'
            f"<span>{_safe(words)}</span></p>"
            for name, words in lead.cards
        ),
        _block(lead.picture),
        *(f'<p class="caveat">{_safe(caveat)}</p>' for caveat in lead.caveats),
        "</header><h2>The evidence</h2>",
        *(_block(block) for block in blocks),
        "<h2>The detail</h2>",
    ]
    for heading, inner in folded.items():
        body = "\n".join(_block(block) for block in inner)
        page.append(f"<details><summary>{_safe(heading)}</summary>{body}</details>")
    with replacing(path) as file:
        file.write("\n".join([*page, "</html>"]).encode())


def _block(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{_safe(block)}</p>"
    body = _table(block) if isinstance(block, Sheet) else figure_html(block)
    return f"<section><h3>{_safe(block.title)}</h3>{body}</section>"


def _safe(text: str) -> str:
    parts = ((escape(printable(words)), tone) for words, tone in parts_of(text))
    return "".join(
        words if tone in ("plain", "cell") else f'<span class="{tone}">{words}</span>'
        for words, tone in parts
    )


def _table(sheet: Sheet) -> str:
    rows = [[_cell(column, row) for column in sheet.columns] for row in range(sheet.n_rows)]
    if any(column.title.strip() for column in sheet.columns):
        rows.insert(0, [_heading(column) for column in sheet.columns])
    lines = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f'<div class="sheet"><table>{lines}</table></div>'


def _heading(column: Column) -> str:
    if column.bar:
        low, high = map(_safe, column.ends)
        return (
            f'<th class=bar>{low} {_safe(column.title)}<span style="float:right">{high}</span></th>'
        )
    return f"<th{_aligned(column)}>{_safe(column.title)}</th>"


def _cell(column: Column, row: int) -> str:
    if column.bar:
        bar = column.bar(row)
        return f"<td class=bar>{_bar(bar) if bar else ''}</td>"
    goodness, shade = column.shade and column.shade(row), ""
    if goodness is not None:
        shade = f' style="background:light-dark({LIGHT.shade(goodness)},{DARK.shade(goodness)})"'
    return f"<td{_aligned(column)}{shade}>{_safe(column.text(row))}</td>"


def _aligned(column: Column) -> str:
    return " class=right" if column.right else ""


def _bar(bar: Bar) -> str:
    def at(place: float) -> float:
        return round(5 + min(1, max(0, place)) * (_BAR_WIDTH - 10), 1)

    low, high = bar.interval or (0, bar.estimate)
    thick = 3 if bar.interval else 10
    parts = [
        f'<path d="M{at(0)} 7H{at(1)}" stroke="#8885"/>',
        f'<path d="M{at(low)} 7H{at(high)}" stroke="currentColor" stroke-width="{thick}"/>',
    ]
    if bar.reference is not None:
        parts.append(f'<path d="M{at(bar.reference)} 0V14" stroke="#888"/>')
    if bar.interval:
        parts.append(f'<circle cx="{at(bar.estimate)}" cy="7" r="4"/>')
    return f'<svg class="{bar.tone}" viewBox="0 0 {_BAR_WIDTH} 14">{"".join(parts)}</svg>'
