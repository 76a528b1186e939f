"""What the user asks of a build. Light to import: the first screen reads its defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

from dstui.arguments import one_of, whole_number
from dstui.declaring import (
    COLUMN,
    COLUMNS,
    SWITCH,
    Notation,
    as_texts,
    choice,
    declared,
    number,
    text,
    typed_number,
)
from dstui.errors import SettingError
from dstui.miss_costs import MissCosts, typed_costs, written_costs
from dstui.names import split_names

MaxErrors = float | Mapping[Any, float] | None
"""The share of all rows that may end wrong, or of the rows of each of some classes."""
RULES = ("dw", "ds", "sam", "cvm")
ROUTE = "route"
POLICY_NAMES = (*RULES, ROUTE)
VIEWS = ("held-out", "paper")
GRANULARITIES = ("patterns", "leaves", "auto")
COPIES = ("auto", "once", "together", "keep")
MAX_SEED = 2**32 - 1
FILE_ORDER = "file-order"
"""In place of a time column."""
DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
RUN_SUFFIX = ".dstui"
STEPS_A_FOLD = 3
"""With a time column, short steps take the place of repeats."""


def rank_or_names(names: tuple[str, ...]) -> int | tuple[str, ...] | None:
    """A typed subset: its rank, or its columns."""
    return int(names[0]) if len(names) == 1 and names[0].isdecimal() else names or None


def seed_from(random_state: Any) -> int:
    """A seed from scikit-learn's kind of `random_state`: a number, a RandomState or None."""
    import numpy as np

    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(MAX_SEED, dtype=np.int64))
    if random_state is None:  # NumPy's own generator, which np.random.seed governs
        return int(np.random.randint(MAX_SEED, dtype=np.int64))
    return whole_number("random_state", random_state, 0, MAX_SEED)


def typed_limits(words: list[str]) -> MaxErrors:
    pairs = [word.rpartition("=") for word in words]
    if not all(label for label, _, _ in pairs):
        if len(words) > 1 and any(label for label, _, _ in pairs):
            raise ValueError("Give one share for all rows, or LABEL=SHARE for each class.")
        return typed_number(words[-1])
    return {label.strip(): typed_number(share) for label, _, share in pairs}


def written_limits(limits: MaxErrors) -> list[str]:
    return (
        [f"{c}={share}" for c, share in limits.items()]
        if isinstance(limits, Mapping)
        else [str(limits)]
    )


_COLUMN_OR_NONE = text("COLUMN", can_refuse=True)
_SEED = replace(number(), from_python=lambda state: 0 if state is None else seed_from(state))
_SUBSET = Notation(
    "RANK or COLUMNS",
    lambda words, columns: rank_or_names(split_names(words, columns)),
    lambda subset: list(as_texts(subset)),
    lambda subset: as_texts(subset) if isinstance(subset, Sequence) else subset,
    repeats=True,
)
_MISS_COSTS = Notation("LABEL=N", lambda words, _: typed_costs(words), written_costs, repeats=True)


@dataclass(frozen=True)
class BuildSettings:
    """A `group` or `time` of None is left to a look at the table, and False says there is none."""

    folds: int = declared(
        3, "models", number(), "parts that the rows are dealt into (3)", argument=("n_folds", 3)
    )
    repeats: int | None = declared(
        None,
        "models",
        number(words={"auto": None}),
        "times that each row is held out (default: by the pool and the table's size)",
        argument=("n_repeats", "auto"),
    )
    group: str | Literal[False] | None = declared(
        None, "rows", _COLUMN_OR_NONE, "rows that share this column are held out together"
    )
    regions: str = declared(
        "patterns", "models", choice(*GRANULARITIES), "how DS and the paper's view match rows"
    )
    rule: str = declared("dw", "models", choice(*RULES), "how to combine the models (dw)")
    sam_member: bool = declared(False, "models", SWITCH, "add the majority vote to the pool")
    subset: int | tuple[str, ...] | None = declared(
        None, "models", _SUBSET, "use only the subset of this rank, or these columns"
    )
    subset_learners: int = declared(0, "models", number(), "add a tree on so many top subsets")
    seed: int = declared(
        0, "rows", _SEED, "the same seed gives the same numbers (0)", argument=("random_state", 0)
    )
    time: str | Literal[False] | None = declared(
        None, "rows", _COLUMN_OR_NONE, f"learn from earlier rows by this column, or by {FILE_ORDER}"
    )
    predictions: tuple[str, ...] = declared(
        (), "rows", COLUMNS, "your own models: columns, or files, of their held-out answers"
    )
    positive: str | None = declared(
        None, "rows", text("LABEL"), "the class that a lone column of probabilities is for"
    )
    miss_costs: MissCosts = declared(
        None,
        "rows",
        _MISS_COSTS,
        "getting this class wrong costs N, and any other 1; or balanced",
        flag="miss-cost",
    )
    id: str | None = declared(None, "rows", COLUMN, "the column that names each row", noun="ID")
    baseline: str | None = declared(
        None, "models", text("NAME"), "the model in use, to judge the others against"
    )
    by: tuple[str, ...] = declared((), "models", COLUMNS, "give figures for each value of these")
    spend: float | Literal["auto"] | None = declared(
        None,
        "models",
        number(words={"auto": "auto"}),
        "answer by the route that pays at most this for a row on average, or auto",
    )
    copies: str = declared(
        "auto", "rows", choice(*COPIES), "copies of a row count once, share a fold, or are kept"
    )
    known: tuple[str, ...] = declared(
        (), "rows", COLUMNS, "vouch that these columns, or models, owe nothing to the class"
    )
    model: str | None = declared(None, "models", text("NAME"), "answer by this one model")

    long: str | None = declared(
        None,
        "rows",
        COLUMN,
        "the table has a line for each row and model, and this names the model",
    )

    embed: str | bool = declared(
        False,
        "models",
        Notation(
            "MODEL", is_switch=True, from_python=lambda v: v if isinstance(v, bool) else str(v)
        ),
        "also read text by a pretrained encoder: a 23 MB download, or this model or folder",
        noun="encoder",
    )
    max_errors: MaxErrors = declared(
        None,
        "models",
        Notation("SHARE", lambda words, _: typed_limits(words), written_limits, repeats=True),
        "promise that at most this share of new rows ends wrong; LABEL=SHARE for one class",
    )
    labels: str | None = declared(
        None, "rows", text("FILE"), "a file of labels, as dstui label writes"
    )

    def __post_init__(self) -> None:
        whole_number("folds", self.folds, 2, 100)
        if self.repeats is not None:
            whole_number("repeats", self.repeats, 1, 100)
        if self.subset is not None and not isinstance(self.subset, tuple):
            whole_number("subset", self.subset, 1, 100)
        whole_number("subset learners", self.subset_learners, 0, 20)
        whole_number("seed", self.seed, 0, MAX_SEED)
        one_of("kind of regions", self.regions, GRANULARITIES)
        one_of("rule", self.rule, RULES)
        one_of("way with copies", self.copies, COPIES)
        limits = self.max_errors
        for share in (
            limits.values() if isinstance(limits, Mapping) else [limits] * (limits is not None)
        ):
            if isinstance(share, bool) or not isinstance(share, Real) or not 0 < float(share) < 1:
                raise SettingError(
                    "{--max-errors} cannot be {}. Give a share, as in 0.02 or 2%.", share
                )
