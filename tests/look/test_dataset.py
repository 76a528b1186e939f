"""What a dataset keeps of its table."""

import numpy as np
import pandas as pd

from dstui.runs.dataset import Dataset
from dstui.settings import BuildSettings
from dstui.tables.read import table_of_frame


def people(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "account": rng.permutation(n) * 7 + 100,
            "email": [f"person{i}@example.org" for i in range(n)],
            "height": rng.normal(size=n).round(3),
            "town": rng.choice(["Ayr", "Rye"], n),
            "class": rng.choice(["no", "yes"], n),
        }
    )


def test_the_id_is_kept_and_is_no_input():
    dataset = Dataset.of(table_of_frame(people()), BuildSettings(id="account"))
    assert dataset.training.coded.schema.names == ("height", "town")
    assert dataset.identifiers["account"].tolist() == people()["account"].astype(str).tolist()


def test_a_column_to_give_figures_by_is_kept_if_it_is_no_input():
    dataset = Dataset.of(table_of_frame(people()), BuildSettings(by=("town", "email")))
    assert dataset.by_cells.to_dict("list") == people()[["email"]].to_dict("list")
