"""What the user asks of a build. Light to import: the first screen reads its defaults."""

from dataclasses import dataclass
from typing import Any, Literal

from dstui.arguments import one_of, whole_number
from dstui.miss_costs import MissCosts

RULES = ("dw", "ds", "sam", "cvm")
VIEWS = ("held-out", "paper")
GRANULARITIES = ("patterns", "leaves", "auto")
COPIES = ("auto", "once", "together", "keep")
MAX_SEED = 2**32 - 1
FILE_ORDER = "file-order"
"""In place of a time column."""
RUN_SUFFIX = ".dstui"
STEPS_A_FOLD = 3
"""With a time column, short steps take the place of repeats."""


@dataclass(frozen=True)
class BuildSettings:
    """`repeats=None` follows the pool and the table's size.

    `subset` confines every learner to PBE's subset of that rank, or to the named columns.
    `subset_learners` adds a tree for each of so many leading subsets. `predictions` names models
    whose answers are in the table, and `positive` the class that a lone probability is for.
    `id` is the column that names each row, `baseline` the model in use, and `by` the columns to
    give figures by. `spend` asks for a route, and is the most to pay for a row on average.

    A `group` or `time` of None is left to a look at the table, and False says that there is none.
    `copies` of a row count once, are held out together, or are kept as any other rows. `known`
    columns are known before the class is, so they stay inputs whatever they look like.
    """

    folds: int = 3
    repeats: int | None = None
    group: str | Literal[False] | None = None
    regions: str = "patterns"
    rule: str = "dw"
    sam_member: bool = False
    subset: int | tuple[str, ...] | None = None
    subset_learners: int = 0
    seed: int = 0
    time: str | Literal[False] | None = None
    predictions: tuple[str, ...] = ()
    positive: str | None = None
    miss_costs: MissCosts = None
    id: str | None = None
    baseline: str | None = None
    by: tuple[str, ...] = ()
    spend: float | Literal["auto"] | None = None
    copies: str = "auto"
    known: tuple[str, ...] = ()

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
