import json

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.read import read_table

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
