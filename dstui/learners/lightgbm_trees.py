"""LightGBM's boosted trees, kept as their own text so that saving takes no pickle.

The learner, the judges of routes and every stand-in grow theirs here.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.learners.prepare import MIN_GAPS, filled, medians_of
from dstui.stored import stored

PATIENCE = 20
"""Rounds without a gain on the rows set aside, after which the search for the rounds ends."""
_ROUNDS_BETWEEN_CHECKS = 5
_MORE_ROUNDS = 1.15  # all the rows bear more rounds than four fifths of them
_MAX_REFITTED_ROWS = 20_000
_SMALL_TREES, _SMALL_ROUNDS = 100, (12, 50)
# What LightGBM writes of each tree and never reads to predict. It is half of the text.
_STATISTICS = re.compile(
    r"^(tree_sizes|split_gain|leaf_(weight|count)|internal_(value|weight|count))=.*\n", re.MULTILINE
)
_ALWAYS = {
    "min_data_per_group": 20,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}


@stored
class Trees:
    """`medians` stand in for gaps, which LightGBM reads as 0 in a column that had none.

    They are NaN for a nominal column, and for one whose gaps the trees have learned. `gains`
    says how much each column helped.
    """

    text: str
    medians: Floats
    gains: Floats | None = None

    @classmethod
    def grown(
        cls,
        X: Floats,
        y: Any,
        n_classes: int | None,
        nominal: Sequence[int],
        rounds: int,
        aside: Integers | None = None,
        **settings: Any,
    ) -> "Trees":
        """Without classes, a regression. Rows that are set `aside` choose how many rounds pay."""
        lightgbm, medians = _lightgbm(), medians_of(X, nominal, MIN_GAPS)
        if n_classes and n_classes > 2:
            settings |= {"objective": "multiclass", "num_class": n_classes}
        settings = {"objective": "binary" if n_classes else "regression", **_ALWAYS, **settings}
        rows = lightgbm.Dataset(
            filled(X, medians), y, categorical_feature=list(map(int, nominal)), params=settings
        )
        if aside is not None and len(aside):
            booster = lightgbm.Booster(settings, rows.subset(np.delete(np.arange(len(X)), aside)))
            booster.add_valid(rows.subset(aside), "aside")
            best = _best_rounds(booster, rounds)
            if len(X) > _MAX_REFITTED_ROWS:
                return cls(_STATISTICS.sub("", booster.model_to_string(best)), medians)
            rounds = min(rounds, round(best * _MORE_ROUNDS))
        booster = lightgbm.Booster(settings, rows)
        for _ in range(rounds):
            booster.update()
        text = _STATISTICS.sub("", booster.model_to_string())
        return cls(text, medians, booster.feature_importance("gain"))

    @classmethod
    def small(cls, X: Floats, y: Any, n_classes: int | None, nominal: Mask) -> "Trees":
        """A few trees that take a moment, for work that needs many fits or only a rough one."""
        each_round = n_classes if n_classes and n_classes > 2 else 2
        rounds = int(np.clip(_SMALL_TREES // each_round, *_SMALL_ROUNDS))
        return cls.grown(
            X,
            y,
            n_classes,
            np.flatnonzero(nominal).tolist(),
            rounds,
            learning_rate=min(0.4, 7 / rounds),
            num_leaves=8,
            min_data_in_leaf=int(np.clip(len(y) // 40, 3, 10)),
            lambda_l2=3.0,
            max_delta_step=4.0,
        )

    def scores(self, X: Floats) -> Floats:
        """Rows × classes, in log odds. The last column has a regression's values."""
        found = _booster(self.text).predict(filled(X, self.medians), raw_score=True, num_threads=1)
        return np.asarray(np.column_stack([0 * found, found]) if found.ndim == 1 else found)

    @property
    def values(self) -> set[tuple[int, int]]:
        """The category codes that some tree names, each after its column."""
        nodes = [t["tree_structure"] for t in _booster(self.text).dump_model()["tree_info"]]
        found = set()
        for node in nodes:
            nodes += [node[side] for side in ("left_child", "right_child") if side in node]
            if node.get("decision_type") == "==":
                found |= {(node["split_feature"], int(v)) for v in node["threshold"].split("||")}
        return found

    @property
    def rounds(self) -> int:
        return int(_booster(self.text).current_iteration())


def _best_rounds(booster: Any, most: int) -> int:
    best, least = most, np.inf
    for done in range(1, most + 1):
        booster.update()
        if done % _ROUNDS_BETWEEN_CHECKS == 0:
            if (loss := booster.eval_valid()[0][2]) < least - 1e-4:
                best, least = done, loss
            elif done - best >= PATIENCE:
                break
    return best


@lru_cache(maxsize=16)
def _booster(text: str) -> Any:
    return _lightgbm().Booster(model_str=text)


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise DstuiError(
            "LightGBM cannot load, most likely for lack of OpenMP. On macOS, run 'brew install "
            "libomp'; on Debian or Ubuntu, 'apt install libgomp1'."
        ) from error
    return lightgbm
