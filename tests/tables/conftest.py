import csv
import io
import random

import pytest

from dstui.tables.formats import opening
from dstui.tables.read import read_table
from dstui.tables.settings import ReadSettings


@pytest.fixture
def rows():
    """A header and 40 rows of text: two numeric columns, a nominal one and the class."""
    rng = random.Random(1)
    body = [
        [
            f"{rng.uniform(1, 60):.2f}",
            str(rng.randint(100, 900)),
            rng.choice(["oak", "pine", "ash"]),
            ["keep", "fell"][i % 2],
        ]
        for i in range(40)
    ]
    return [["height", "age", "tree", "label"], *body]


@pytest.fixture
def write(tmp_path):
    """Write rows, text or bytes to a file, and give its path."""

    def write(content, name="trees.csv", **dialect):
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def clean(write, rows):
    return read_table(write(rows, "clean.csv"))


@pytest.fixture
def same_as_clean(clean):
    """Check that a file gives the clean table, with exactly one warning for each phrase."""

    def check(path, *phrases, **options):
        table = read_table(path, **options)
        assert table.X.equals(clean.X)
        assert table.y.equals(clean.y)
        assert len(table.warnings) == len(phrases), table.warnings
        for phrase, warning in zip(phrases, table.warnings, strict=True):
            assert phrase in warning
        return table

    return check


@pytest.fixture
def with_column(write, rows):
    """Read the table with a first column whose cells are repeated to fill it."""

    def read(cells, name="extra", delimiter=",", **options):
        column = [name, *(cells[i * len(cells) // 40] for i in range(40))]
        table = [[cell, *row] for cell, row in zip(column, rows, strict=True)]
        return read_table(write(table, delimiter=delimiter), **options)

    return read


@pytest.fixture
def read_grid():
    return lambda path, **options: opening.read_grid(ReadSettings(str(path), **options))
