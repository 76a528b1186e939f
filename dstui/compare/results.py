"""What a comparison of the rules found, in plain values. Saved runs use these names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Score:
    """`difference` is from CVM on the same splits, and `interval` is that difference's."""

    accuracy: float
    balanced_accuracy: float
    difference: float
    interval: list[float]


@dataclass(frozen=True)
class Referral:
    """Keep this share of rows, those with at least this confidence, and get this accuracy."""

    kept: float
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Comparison:
    """`methods` has the four rules and "best", the model that did best, picked with hindsight.

    `confusion` (true × predicted, each row counted once) and `referrals` are for `rule`.
    `beats_guessing` says if any rule is clearly better than always giving the commonest class.
    `by_size` has each rule's accuracy at each of `sizes` training rows, if that was asked for.
    """

    methods: dict[str, Score]
    n_splits: int
    best_model: str
    cvm_model: str
    guessing: float
    beats_guessing: bool
    rule: str
    confusion: list[list[int]]
    referrals: list[Referral]
    warnings: list[str]
    sizes: list[int]
    by_size: dict[str, list[float]]

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Comparison":
        parts = {
            "methods": {name: Score(**score) for name, score in saved["methods"].items()},
            "referrals": [Referral(**referral) for referral in saved["referrals"]],
        }
        return cls(**{**saved, **parts})
