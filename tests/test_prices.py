import json

import pytest

from dstui.errors import DstuiError
from dstui.prices import Priced, checked_prices, priced, read_prices

BLOOD = '"blood test" = { columns = ["chol", "fbs"], cost = 10.37 }\n'


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "costs.toml").write_text(text)
        return read_prices(tmp_path / "costs.toml")

    return read


def test_a_file_has_plain_prices_and_bundles(read):
    prices = read("ca = 100\n" + BLOOD)
    assert prices == {"blood test": {"columns": ["chol", "fbs"], "cost": 10.37}, "ca": 100}
    assert checked_prices(json.loads(json.dumps(prices))) == prices
    assert priced(prices) == (
        Priced("blood test", ("chol", "fbs"), 10.37),
        Priced("ca", ("ca",), 100.0),
    )
    assert priced(None) == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No cost is given"),
        ("ca = -1", "costs.toml: The cost of 'ca' cannot be -1"),
        ('ca = "dear"', "cost of 'ca'"),
        ("ca = nan", "cost of 'ca'"),
        ("sepal.width = 1", "quotes around a name that has a dot"),
        ('a = { columns = ["x"], cost = -2 }', "cost of 'a' cannot be -2"),
        ('a = { columns = ["x"] }', "'a' has no cost"),
        ("a = { cost = 1 }", "'a' has no columns"),
        ('a = { columns = ["x"], costs = 1 }', "Did you mean 'cost'"),
        ("a = { columns = [], cost = 1 }", "Give a list of names"),
        ('a = { columns = "x", cost = 1 }', "Give a list of names"),
        (BLOOD + "chol = 1", "'chol' has two prices: that of 'blood test' and its own"),
        (BLOOD + 'lab = { columns = ["fbs"], cost = 1 }', "'blood test' and that of 'lab'"),
    ],
)
def test_a_bad_price_is_explained(read, text, message):
    with pytest.raises(DstuiError, match=message):
        read(text)


def test_names_are_found_among_columns_and_models():
    prices = {"GOOGLE": 15, "lab": {"columns": ["Chol"], "cost": 1}}
    assert priced(prices, ["chol"], ["google"]) == (
        Priced("google", ("google",), 15),
        Priced("lab", ("chol",), 1),
    )
    with pytest.raises(DstuiError, match=r"no column or model 'gogle'\. Did you mean 'google'"):
        priced({"gogle": 1}, ["chol"], ["google"])
    with pytest.raises(DstuiError, match="'chol' has two prices"):
        priced({"chol": 1, "CHOL": 2}, ["chol"])
