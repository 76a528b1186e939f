import csv
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from dstui.reports.column_widths import fit
from dstui.reports.comparison.sheets import class_letters
from dstui.reports.html import figure_html
from dstui.reports.plot import Axis, Plot, Series, draw
from dstui.reports.sheet import Sheet, figure, percent, span, text, write_csv
from dstui.safe_text import printable, spreadsheet_text

numbers = st.floats(-1e12, 1e12)


def drawn(plot, width, height, ascii=True):
    lines = draw(plot, width, height, ascii=ascii)
    return ["".join(character for character, _ in line) for line in lines]


@given(st.lists(st.tuples(numbers, numbers), max_size=9), st.booleans(), st.booleans())
def test_a_plot_of_anything_fits_and_has_its_labels(points, log, joined):
    series = Series("s", [x for x, _ in points], [y for _, y in points], joined)
    lines = drawn(Plot("", Axis("across", log), Axis("up"), [series]), 78, 19)
    assert len(lines) == 19
    assert max(map(len, lines)) <= 78
    assert (lines[0], lines[-1]) == ("up", "* s")
    assert "across" in lines[-2]


def test_points_land_beside_their_ticks():
    plot = Plot(
        "", Axis("x"), Axis("y", percent=True), [Series("", [0, 5, 10], [0, 0.5, 1], False)]
    )
    lines = drawn(plot, 46, 15)
    marked = {line.split("┤")[0].strip(): line.index("*") for line in lines if "*" in line}
    assert marked == {"100%": 45, "50%": 25, "0%": 5}


def test_lines_that_coincide_both_show():
    same = [Series(name, [0, 1], [0, 0]) for name in "ab"]
    assert any("*o*o" in line for line in drawn(Plot("", Axis("x"), Axis("y"), same), 40, 10))


@pytest.mark.parametrize("typed", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_a_formula_is_quoted(typed):
    assert spreadsheet_text(typed) == "'" + typed


@pytest.mark.parametrize("typed", ["+", "-", "-1", "-1,5", "+2.5e-3", "03", "a=b"])
def test_other_text_is_written_as_typed(typed):
    assert spreadsheet_text(typed) == typed


@given(st.text())
def test_printable_text_holds_no_control_character(typed):
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 for c in printable(typed + "\x1b[2J\x9b"))


def test_an_export_has_full_figures_and_splits_intervals(tmp_path):
    columns = [
        text("=h", ["a,b"]),
        figure("p", [0.12345], percent),
        figure("r", [(0.1, 0.2)], span),
    ]
    write_csv(Sheet("", 1, columns), tmp_path / "x.csv")
    with (tmp_path / "x.csv").open() as file:
        assert list(csv.reader(file)) == [
            ["'=h", "p", "r low", "r high"],
            ["a,b", "0.12345", "0.1", "0.2"],
        ]


def test_narrow_tables_give_up_the_least_first():
    columns = [
        text("a", ["x" * 12], brief=lambda _: "x"),
        figure("b", [1], optional=1),
        figure("c", [1], optional=2),
    ]
    kept = [
        (len(f.columns), f.brief) for w in (16, 14, 3, 1) for f in [fit(Sheet("", 1, columns), w)]
    ]
    assert kept == [(3, False), (2, False), (2, True), (1, True)]


@pytest.mark.parametrize("count", [2, 52, 200])
def test_every_class_has_its_own_letters(count):
    assert len(set(class_letters([f"class {i}" for i in range(count)]))) == count


def test_every_labelled_point_has_its_label_near_it_and_none_is_hidden():
    names = ["local", "facepp", "microsoft", "google", "twin", "模型 <b>"]
    x, y = [0, 5, 10, 10.5, 10.5, 20], [0.6, 0.6, 0.72, 0.71, 0.71, 0.8]
    series = [Series("", [0, 20], [0.6, 0.8]), Series("", x, y, False, "○", names)]
    plot = Plot("", Axis("price"), Axis("right", percent=True), series)
    for width, height in (78, 10), (50, 14), (158, 40):
        lines = drawn(plot, width, height, ascii=False)
        assert all(name in "\n".join(lines) for name in [*names, "google, twin"])
        assert "".join(lines).count("○") == 5
        assert max(map(cell_len, lines)) <= width
    for label in plot.canvas(70, 8).labels:
        assert abs(label.row - label.point[1]) <= 1
        assert label.column - 2 <= label.point[0] <= label.column + cell_len(label.text) + 1
    page = figure_html(plot)
    assert page.count("<circle") == 6
    assert all(escape(name) in page for name in names)
