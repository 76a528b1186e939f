import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def patients():
    """A rare illness, with days, wards, and the answers of two models from elsewhere."""
    rng, rows = np.random.default_rng(0), 500
    age, pulse = rng.normal(size=(2, rows))
    risk = 1 / (1 + np.exp(3 - 1.7 * age))
    return pd.DataFrame(
        {
            "age": age.round(2),
            "pulse": pulse.round(2),
            "day": np.arange(rows) // 10,
            "ward": [f"w{i}" for i in np.arange(rows) // 5],
            "theirs": risk.round(3),
            "rough": np.where(age + pulse > 2, "ill", "well"),
            "health": np.where(rng.random(rows) < risk, "ill", "well"),
        }
    )
