"""A made-up clinic whose tests have prices: the bundled example of a route."""

import numpy as np
import pandas as pd

ROWS = 1_500
MISDIAGNOSED = 0.04


def clinic(rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """What the patient says is free. Each dearer test tells more, and the X-ray tells nothing."""
    rng = np.random.default_rng(seed)
    age, smoker = rng.integers(25, 90, rows), rng.random(rows) < 0.3
    odds = np.exp((age - 65) / 15 + smoker - 0.7)
    ill = rng.random(rows) < odds / (1 + odds)

    def reading(raised_by: float) -> np.ndarray:
        return np.asarray(rng.normal(size=rows) + raised_by * ill)

    return pd.DataFrame(
        {
            "age": age,
            "smoker": np.where(smoker, "yes", "no"),
            "pain": np.array(["mild", "moderate", "severe"])[np.digitize(reading(0.8), [0, 1])],
            "ecg": (0.5 * reading(1.5)).round(1) + 0.0,  # the sum turns -0.0 into 0.0
            "enzyme": np.exp(2 + reading(1.7) / 2).round(1),
            "protein": np.exp(1 + reading(0.9) / 2).round(1),
            "xray": np.where(reading(0) > 1, "shadow", "clear"),
            "scan": (30 + 9 * reading(3.2)).round().astype(int),
            "diagnosis": np.where(ill ^ (rng.random(rows) < MISDIAGNOSED), "ill", "well"),
        }
    )
