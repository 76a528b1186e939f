"""The generated tables: two after Figures 1 and 3 of Merz's paper, a clinic and tickets."""

import numpy as np
import pandas as pd

ROWS = 600
NOISE = 0.03


def figure1(rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """The boundary has a vertical, a diagonal and a horizontal leg: one for each simple model."""
    frame, flipped = _points(rows, seed)
    x, y = frame["across"], frame["up"]
    return _labelled(frame, ((x > 25) & (y > 25) & (x + y > 90)) ^ flipped)


def figure3(rows: int = ROWS, seed: int = 0) -> pd.DataFrame:
    """A model of `across` says O at both sides: rightly at the left, wrongly at the top right.

    Both areas get the same pattern of answers, so only the leaves tell them apart.
    """
    frame, flipped = _points(rows, seed)
    x, y = frame["across"], frame["up"]
    middle, top_right = (x > 30) & (x <= 65) & (x + y > 70), (x > 65) & (y > 60)
    return _labelled(frame, (middle | top_right) ^ flipped)


def _points(rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 100, (rows, 3)).round(1)
    return pd.DataFrame(values, columns=["across", "up", "noise"]), rng.random(rows) < NOISE


def _labelled(frame: pd.DataFrame, is_x: pd.Series) -> pd.DataFrame:
    return frame.assign(**{"class": np.where(is_x, "X", "O")})


PATIENTS = 1_500
MISDIAGNOSED = 0.04


def clinic(rows: int = PATIENTS, seed: int = 0) -> pd.DataFrame:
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


_COMPLAINTS = {
    "billing": (
        "I was charged twice for the {}.",
        "The invoice for the {} shows the wrong amount.",
        "My discount was not taken off the price of the {}.",
        "Why is there an extra fee on my bill for the {}?",
    ),
    "delivery": (
        "The {} has still not arrived.",
        "The courier left the {} at the wrong house.",
        "Tracking for the {} has not moved in a week.",
        "Can the parcel with the {} come on Friday instead?",
    ),
    "returns": (
        "I would like to send the {} back.",
        "Please e-mail me a return label for the {}.",
        "The {} is the wrong colour. Can I exchange it?",
        "How long do I have to return the {}?",
    ),
}


def tickets(rows: int = 2_000, seed: int = 0) -> pd.DataFrame:
    """Anyone can tell a ticket's topic, the `label`. The new model is right more often."""
    rng, topics = np.random.default_rng(seed), np.array(list(_COMPLAINTS))
    truth = rng.integers(len(topics), size=rows)
    things = rng.choice(["kettle", "desk lamp", "rucksack", "jacket", "toaster", "tent"], rows)
    starts = rng.choice(["Hello there. ", "Good morning. ", "Hi, one more thing. "], rows)
    ends = rng.choice([" Thank you.", " Please help.", " I hope to hear soon."], rows)
    said = (
        rng.choice(_COMPLAINTS[t]).format(it) for t, it in zip(topics[truth], things, strict=True)
    )

    def answers(wrong: float) -> np.ndarray:
        return np.asarray(
            topics[(truth + (rng.random(rows) < wrong) * rng.integers(1, 3, rows)) % 3]
        )

    return pd.DataFrame(
        {
            "id": [f"T{1000 + row}" for row in range(rows)],
            "text": [f"{a}{b}{c}" for a, b, c in zip(starts, said, ends, strict=True)],
            "channel": rng.choice(["e-mail", "chat", "phone"], rows),
            "old": answers(0.2),
            "new": answers(0.05),
            "label": topics[truth],
        }
    )
