import json
from contextlib import suppress
from datetime import UTC, datetime
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dstui.errors import DstuiError
from dstui.tables import grid
from dstui.tables.cells import TEXT
from dstui.tables.formats.delimited import Delimited
from dstui.tables.formats.opening import read_blocks
from dstui.tables.formats.text_file import TextFile
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.new_rows import NewRows
from dstui.tables.read import read_table
from dstui.tables.settings import ReadSettings

quick = settings(
    max_examples=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
texts = st.text("ab1 ,;|\t'\"%{}\\\né流", max_size=6).map(lambda text: f"x{text}x")
bodies = st.lists(st.tuples(st.integers(0, 99).map(str), texts, texts), min_size=1, max_size=8)
PIECES = [*",,;\t\n\n\n\"' #{}?", "1", "2.5", "1,5", "a", "b", "Total", "inf", "NA", "\0", "5%"]


@quick
@given(bodies, st.sampled_from(["csv", "arff", "jsonl"]))
def test_cells_come_back_as_written(read_grid, write, body, suffix):
    if suffix == "csv":
        content = [("n", "a", "b"), *body]
    elif suffix == "jsonl":
        content = "\n".join(json.dumps(dict(zip("nab", row, strict=True))) for row in body)
    else:
        content = "".join(f"@attribute {name} string\n" for name in "nab") + "@data\n"
        content += "\n".join(",".join(map(repr, row)) for row in body)
    cells = read_grid(write(content, f"a.{suffix}")).cells
    assert list(cells.itertuples(index=False, name=None)) == body


@quick
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "{} €", "{}%"]),
)
def test_numbers_survive_any_house_style(cents, marks, dress):
    style = str.maketrans(",.", marks)
    cells = [dress.format(f"{cent / 100:,.2f}".translate(style)) for cent in cents]
    numbers = read_numbers(pd.Series(cells, dtype=TEXT), None)
    assert numbers.values.tolist() == [cent / 100 for cent in cents]


@settings(quick, max_examples=70)
@given(
    st.sampled_from(
        [
            ("a.csv", ""),
            ("a.csv", "x,y,class\n1,a,b\n2,b,a\n"),
            ("a.arff", "@attribute x real\n@attribute class {a,b}\n@data\n1,a\n2,b\n"),
            ("a.jsonl", '{"x":1,"class":"a"}\n{"x":2,"class":"b"}\n'),
        ]
    ),
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
)
def test_any_text_gives_a_sound_table_or_a_message(write, start, noise):
    name, text = start
    try:
        table = read_table(write(text + noise, name))
    except DstuiError:
        return
    assert len(table.X) == len(table.y) == len(table.cells) == len(table.lines)
    assert table.y.nunique() > 1
    assert not table.y.hasnans
    aside = [column.name for column in table.set_aside]
    assert sorted([*table.X, *aside, table.y.name]) == sorted(table.cells)


QUOTED = ["a", "", "é b", " a", '"a,b"', '"a""b"', '"a"b', 'a"', '"a\nb"', "\n"]


@settings(quick, max_examples=80)
@given(
    st.lists(st.sampled_from(QUOTED), max_size=10),
    st.sampled_from(",\t|"),
    st.integers(1, 4),
)
def test_arrow_reads_what_pythons_reader_would(write, cells, separator, block_rows):
    text = "".join(cell + (separator, "\n")[i % 2] for i, cell in enumerate(cells))
    file = Delimited(TextFile(write(text), "utf-8"), frozenset(), separator, '"', None, False)
    try:
        expected = file.records(file.lines(), 1, 100)[0]
    except DstuiError:
        expected = None
    found = None
    with patch.object(grid, "BLOCK_ROWS", block_rows), suppress(DstuiError):
        found = [
            (i, row.dropna().tolist()) for rows in file.blocks(2) for i, row in rows.iterrows()
        ]
    assert found == expected


DAYS = [f"%{a}{mark}%{b}{mark}%{c}" for a, b, c in ("Ymd", "dmY", "dmy", "ymd") for mark in "-/."]
DAYS += ["%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%d-%b-%y", "%b %d, %Y", "%a, %d %b %Y", "%d %B %Y"]
DATE_FORMATS = [day + time for day in DAYS for time in ("", " %H:%M", " %I:%M:%S %p", "T%H:%M%z")]
DATE_FORMATS += ["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m", "%m.%Y", "%b-%y", "%b %Y", "%Y-%m"] * 3
MARKS = {",.": ".", ".,": ",", " ,": ",", "'.": ".", "_,": ","}
moments = st.datetimes(datetime(1975, 1, 1), datetime(2039, 1, 1), timezones=st.just(UTC))


def scored_in_blocks(write, cells, schema, block_rows, **options):
    path = write([["x", "other"], *([cell, "a"] for cell in cells)], "new.csv")
    reader = NewRows(schema)
    with patch.object(grid, "BLOCK_ROWS", block_rows):
        blocks = read_blocks(ReadSettings(str(path), **options), ["x"])
        return [value for block in blocks for value in reader.of_cells(block).X["x"]]


def learned(write, cells, **options):
    rows = [["x", "label"], *([cell, label] for cell in cells for label in "ab")]
    return read_table(write(rows), header=True, **options)


@settings(quick, max_examples=20)
@given(st.sampled_from(DATE_FORMATS), st.lists(moments, min_size=2, max_size=6), st.integers(1, 6))
def test_dates_are_read_as_written_or_refused(write, form, dates, block_rows):
    cells = [date.strftime(form) for date in dates]
    written = [datetime.strptime(cell, form).replace(tzinfo=None) for cell in cells]
    told = learned(write, cells[:1], date="x", date_format=form)
    assert scored_in_blocks(write, cells, told.schema, block_rows) == written
    with suppress(DstuiError):
        table = learned(write, cells[:2], date="x")
        assert table.X["x"].tolist()[::2] == written[:2]
        assert scored_in_blocks(write, cells, table.schema, block_rows) == written


@settings(quick, max_examples=10)
@given(
    st.sampled_from(list(MARKS)),
    st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 3)), min_size=1, max_size=6),
    st.integers(1, 6),
)
def test_numbers_are_read_as_written_or_refused(write, marks, figures, block_rows):
    style = str.maketrans(",.", marks)
    written = [1234.5, *(number / 10**places for number, places in figures)]
    plain = ["1,234.5", *(f"{number / 10**places:,.{places}f}" for number, places in figures)]
    cells = [cell.translate(style).replace("_", "") for cell in plain]
    schema = learned(write, cells[:1], numeric="x").schema
    assert scored_in_blocks(write, cells[1:], schema, block_rows) == written[1:]
    # A model of plain numbers knows nothing of these marks, and the one clue comes last.
    schema = learned(write, ["1.5"], numeric="x").schema
    told = scored_in_blocks(write, cells[::-1], schema, block_rows, decimal=MARKS[marks])
    assert told == written[::-1]
    with suppress(DstuiError):
        assert scored_in_blocks(write, cells[::-1], schema, block_rows) == written[::-1]


@pytest.mark.parametrize(
    ("known", "usual", "clue", "cure"),
    [
        ({"date": "x"}, "03/11/2023", "13/11/2023", {"date_format": "%d/%m/%Y"}),
        ({"numeric": "x"}, "2,500", "12,5", {"decimal": ","}),
    ],
)
def test_a_late_clue_never_changes_the_reading(write, known, usual, clue, cure):
    schema = learned(write, ["08/21/2023" if "date" in known else "1.5"], **known).schema
    cells = [usual] * 5 + [clue, usual]
    with pytest.raises(DstuiError, match="--" + next(iter(cure)).replace("_", "-")):
        scored_in_blocks(write, cells, schema, 3)
    whole = scored_in_blocks(write, cells, schema, 100)
    assert scored_in_blocks(write, cells, schema, 3, **cure) == whole
    assert len(set(whole)) == 2
