"""Heat maps, bars, frozen columns, emphasis and braille."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dstui
from dstui.reports.bars import Bar
from dstui.reports.colours import DARK, LIGHT
from dstui.reports.column_widths import fit
from dstui.reports.plot import Axis, Plot, Series, draw
from dstui.reports.sheet import Sheet, figure, text, write_csv
from dstui.reports.visual_columns import bars, heat
from dstui.safe_text import ASCII_GLYPHS, ascii_words
from dstui.words import good, parts_of, strong, styled


def luminance(colour):
    shares = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    r, g, b = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_figures_can_be_read_on_every_shade(colours):
    assert [colours.shade(goodness) for goodness in (0, 0.5, 1)] == list(colours.heat)
    for step in range(21):
        darker, lighter = sorted(map(luminance, (colours.ink, colours.shade(step / 20))))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5  # WCAG's contrast for text


def test_a_heat_cell_says_all_without_its_colour():
    column = heat("m", [0.61, 0.999, float("nan")], [1, 0, float("nan")], [True, False, False])
    assert [column.text(row) for row in range(3)] == ["*61", "99", ""]
    assert [column.shade(row) for row in range(3)] == [1, 0, None]


def test_a_bar_puts_each_value_in_its_place():
    column = bars("", [0.6], [(0.5, 0.8)], reference=0.2)
    assert column.text(0, width=11) == "··│··━●━━··"
    assert column.text(0, width=11).translate(ASCII_GLYPHS) == "..|..-o--.."
    assert column.heading(width=11) == "0%     100%"
    assert bars("", [0.55]).text(0, width=10) == "█████▌    "


def test_a_bar_is_coloured_only_where_its_interval_supports_that():
    tones = [Bar(0.5, (0.4, 0.6), reference).tone for reference in (0.3, 0.45, 0.7)]
    assert tones == ["good", "accent", "bad"]
    assert Bar(0.5, (0.4, 0.6), 0.3, higher_is_better=False).tone == "bad"


@given(st.floats(), st.floats(), st.floats(), st.floats(), st.integers(1, 60))
def test_any_bar_has_its_width(estimate, low, high, reference, width):
    column = bars("", [estimate], [(low, high)], reference=reference)
    assert len(column.text(0, width=width)) in (0, width)


def test_bars_stretch_and_are_not_exported(tmp_path):
    sheet = Sheet("", 1, [text("a", ["x"]), figure("r", [[1.5, 2]], str), bars("", [0.5])])
    layout = fit(sheet, 50)
    assert layout.span(range(3)) == 50
    write_csv(sheet, tmp_path / "x.csv")
    assert (tmp_path / "x.csv").read_text().splitlines() == ["a,r low,r high", "x,1.5,2"]


@given(st.integers(30, 200))
def test_frozen_columns_are_on_every_page_and_the_others_on_one(width):
    models = [heat(f"model {i}", [0.5], [0.5], short=str(i)) for i in range(24)]
    sheet = Sheet("", 1, [text("When", ["x" * 40]), figure("Rows", [9]), *models], frozen=2)
    layout = fit(sheet, width)
    pages = list(layout.pages(width))
    assert all(page[:2] == [0, 1] and layout.span(page) <= width for page in pages)
    assert [i for page in pages for i in page[2:]] == list(range(2, 26))


def test_emphasis_leaves_users_text_as_it_is():
    sentence = "Do " + styled("trust {} ({}) {}", strong("[/]{}"), good("61%"), "\x1b")
    assert json.loads(json.dumps(sentence)) == "Do trust [/]{} (61%) \x1b"
    shown = text("", [sentence]).text(0)
    assert [part for part in parts_of(shown) if part[1] != "plain"] == [
        ("[/]{}", "strong"),
        ("61%", "good"),
    ]
    assert "\x1b" not in shown


def test_braille_lines_are_unbroken_and_told_apart_without_colour():
    series = [Series("up", [0, 1], [0, 1]), Series("down", [0, 1], [1, 0])]
    lines = draw(Plot("", Axis("x"), Axis("y"), series), 60, 16)
    canvas = lines[1:-4]
    for index, mark in enumerate("●▲"):
        own = [glyph for line in canvas for glyph, owner in line if owner == index]
        assert own.count(mark) >= 3
        assert all("⠁" <= glyph <= "⣿" for glyph in own if glyph != mark)
    assert all(any(line[x][1] is not None for line in canvas) for x in range(5, 60))
    assert "".join(glyph for glyph, _ in lines[-1]) == "● up   ▲ down"


@pytest.mark.parametrize("folder", ["app", "reports"])
def test_every_sign_that_is_drawn_has_an_ascii_stand_in(folder):
    paths = Path(dstui.__file__).with_name(folder).rglob("*.py")
    signs = "".join({sign for path in paths for sign in path.read_text(encoding="utf-8")})
    assert [sign for sign in ascii_words(signs).translate(ASCII_GLYPHS) if not sign.isascii()] == []
