"""The learners that dstui knows by name. Plain data: listing them imports no science."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dstui.errors import DstuiError

Value = bool | int | float | str | None


@dataclass(frozen=True)
class Parameter:
    """One of `choices`, or else a number from `low` to `high`: whole if `low` is an int."""

    default: Value
    meaning: str
    low: float = 1
    high: float = math.inf
    choices: tuple[Value, ...] = ()

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(spelled(choice) for choice in self.choices)
        kind = "a whole number" if isinstance(self.low, int) else "a number"
        upper = "up" if self.high == math.inf else f"to {self.high:,.10g}"
        return f"{kind} from {self.low:g} {upper}" + (", or none" if self.default is None else "")

    def checked(self, name: str, given: object) -> Value:
        """The value that was typed, or read from a file."""
        text = spelled(given).strip().lower()
        for choice in self.choices:
            if text == spelled(choice):
                return choice
        if self.default is None and text in {"none", ""}:
            return None
        try:
            number = type(self.low)(text)
        except ValueError:
            number = math.nan
        if self.choices or not (self.low <= number <= self.high and number != math.inf):
            raise DstuiError(f"{name} cannot be '{spelled(given)}'. Give {self.allowed}.")
        return number


def spelled(value: object) -> str:
    """A value as users type it."""
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


MEDIUM_TABLE_ROWS = 2_500
LARGE_TABLE_ROWS = 10_000
# The oblique tree's kernels know these by position.
CRITERIA = ("twoing", "gini", "information_gain", "max_minority", "sum_minority", "variance")


@dataclass(frozen=True)
class Entry:
    """How to make a learner.

    `medium` replaces defaults on a table of more than MEDIUM_TABLE_ROWS, and `large` replaces
    those in turn. `max_rows` caps the rows of one fit, for learners whose cost grows faster than
    the rows. `grown` has what replaces all these if a trial shows that the learner is worth more
    time, by the rows beyond which each applies. `view` is the form of the columns that it takes
    (see `Inputs.form`). `cost` is a rough guide to the time of a fit: seconds to start, per
    thousand rows fitted, and per thousand rows answered. One that `keeps_rows` cannot be exported.
    """

    title: str
    description: str
    path: str
    cost: tuple[float, float, float]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    fixed: Mapping[str, object] = field(default_factory=dict)
    medium: Mapping[str, object] = field(default_factory=dict)
    large: Mapping[str, object] = field(default_factory=dict)
    max_rows: int | None = None
    grown: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    view: str = "prepared"
    keeps_rows: bool = False

    def defaults(self, n_rows: int, *, grown: bool = False) -> dict[str, Any]:
        """The parameters, and `max_rows`."""
        defaults = {
            "max_rows": self.max_rows,
            **{name: parameter.default for name, parameter in self.parameters.items()},
            **(self.medium if n_rows > MEDIUM_TABLE_ROWS else {}),
            **(self.large if n_rows > LARGE_TABLE_ROWS else {}),
        }
        for beyond, changes in self.grown.items():
            if grown and n_rows > beyond:
                defaults |= changes
        return defaults


_LINEAR_ROWS = 200_000  # more would cost memory, and hardly move so few weights
_TREE = {
    "max_depth": Parameter(None, "Most questions from root to leaf"),
    "min_samples_leaf": Parameter(1, "Fewest rows in a leaf"),
}
_C = "Higher fits the rows more closely"
_SOLVER_STEPS = Parameter(300, "Most steps of the solver", high=100_000)
_YES_OR_NO = (True, False)


def _tree(criterion: str, title: str) -> Entry:
    return Entry(
        f"{title} tree",
        f"Asks about one column at a time, chosen by {title}",
        "sklearn.tree.DecisionTreeClassifier",
        (0.002, 0.03, 0.0002),
        _TREE,
        fixed={"criterion": criterion},
        large={"min_samples_leaf": 10},
        max_rows=50_000,
        view="plain",
    )


def _forest(title: str, description: str, name: str, cost: tuple[float, float, float]) -> Entry:
    return Entry(
        title,
        description,
        f"dstui.learners.forests.{name}",
        cost,
        {"n_estimators": Parameter(80, "Trees", high=5000), **_TREE},
        medium={"n_estimators": 40, "min_samples_leaf": 3},
        max_rows=20_000,
        grown={
            MEDIUM_TABLE_ROWS: {"n_estimators": 100, "min_samples_leaf": 1},
            # Leaves of one row would be most of a saved run.
            40_000: {"n_estimators": 60, "min_samples_leaf": 5, "max_rows": 100_000},
        },
        view="plain",
    )


CATALOGUE = {
    "gini_tree": _tree("gini", "Gini"),
    "entropy_tree": _tree("entropy", "entropy"),
    "knn": Entry(
        "k-NN",
        "Lets the most similar rows vote",
        "sklearn.neighbors.KNeighborsClassifier",
        (0.005, 0.001, 0.04),
        {
            "n_neighbors": Parameter(5, "Rows that vote", high=1000),
            "weights": Parameter(
                "distance", "Whether nearer rows count more", choices=("uniform", "distance")
            ),
            "p": Parameter(1, "1 for city-block distance, 2 for straight-line", high=2),
        },
        fixed={"algorithm": "brute"},
        medium={"n_neighbors": 15, "p": 2},  # straight-line distance is a fast matrix product
        max_rows=10_000,
        keeps_rows=True,
    ),
    "naive_bayes": Entry(
        "naive Bayes",
        "Treats each column as independent evidence",
        "sklearn.naive_bayes.GaussianNB",
        (0.002, 0.001, 0.0005),
        {"var_smoothing": Parameter(0.001, "Spread added to every column", low=1e-12, high=1)},
        max_rows=_LINEAR_ROWS,
    ),
    "logistic": Entry(
        "logistic",
        "Logistic regression: a weighted sum of the columns",
        "dstui.learners.logistic.Logistic",
        (0.01, 0.004, 0.0001),
        {"C": Parameter(1.0, _C, low=1e-6, high=1e6), "max_iter": _SOLVER_STEPS},
        max_rows=_LINEAR_ROWS,
    ),
    "spline_logistic": Entry(
        "spline logistic",
        "Logistic regression with a curve for each column",
        "dstui.learners.logistic.SplineLogistic",
        (0.015, 0.015, 0.001),
        {
            "n_pieces": Parameter(8, "Most straight pieces in a curve", high=100),
            "C": Parameter(0.5, _C, low=1e-6, high=1e6),
            "max_iter": _SOLVER_STEPS,
        },
        max_rows=20_000,
        grown={20_000: {"max_rows": 100_000}},
    ),
    "lda": Entry(
        "LDA",
        "Linear discriminants: a bell curve for each class",
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        (0.003, 0.001, 0.0001),
        {"shrinkage": Parameter(0.01, "Pull towards uncorrelated columns", low=0.0, high=1)},
        fixed={"solver": "lsqr"},
        max_rows=_LINEAR_ROWS,
    ),
    "svm": Entry(
        "SVM",
        "Support vectors: the widest margin between classes",
        "sklearn.svm.SVC",
        (0.005, 0.08, 0.09),
        {
            "C": Parameter(10.0, _C, low=1e-6, high=1e6),
            "kernel": Parameter("rbf", "Shape of the boundary", choices=("rbf", "linear", "poly")),
        },
        fixed={"break_ties": True},
        medium={"C": 1.0},  # a closer fit is slower
        max_rows=2_000,
        grown={MEDIUM_TABLE_ROWS: {"C": 10.0, "max_rows": 4_000}},
        keeps_rows=True,
    ),
    "kernel_ridge": Entry(
        "kernel ridge",
        "Weighs all rows by a likeness that it learns",
        "dstui.learners.kernel_ridge.KernelRidge",
        (0.005, 0.12, 0.015),
        {"bandwidth": Parameter(2.0, "How far likeness reaches", low=0.01, high=100)},
        max_rows=1_500,
        grown={MEDIUM_TABLE_ROWS: {"max_rows": 4_000}},
        keeps_rows=True,
    ),
    "random_forest": _forest(
        "random forest", "Averages trees grown on resampled rows", "RandomForest", (0.03, 0.1, 0.01)
    ),
    "extra_trees": _forest(
        "extra trees", "Averages trees that cut at random", "ExtraTrees", (0.03, 0.06, 0.01)
    ),
    "boosting": Entry(
        "boosting",
        "Gradient boosting: each tree mends the last",
        "dstui.learners.boosting.BoostedTrees",
        (0.01, 0.04, 0.01),
        {
            "max_iter": Parameter(100, "Most rounds", high=5000),
            "max_trees": Parameter(2000, "Most trees, with many classes", high=1_000_000),
            "learning_rate": Parameter(0.1, "Step taken by each round", low=1e-4, high=1),
            "max_leaf_nodes": Parameter(8, "Most leaves in a tree", low=2),
            "early_stopping": Parameter(
                False, "Whether to stop when gains end", choices=_YES_OR_NO
            ),
            "max_set_aside": Parameter(10_000, "Most rows set aside to see when gains end"),
            "random_cuts": Parameter(True, "Whether to cut at random", choices=_YES_OR_NO),
            "class_shares": Parameter(
                True, "Whether rare values are also read by their classes", choices=_YES_OR_NO
            ),
        },
        medium={
            "max_iter": 400,
            "max_trees": 6000,
            "learning_rate": 0.06,
            "early_stopping": True,
            "random_cuts": False,
        },
        large={"max_iter": 200, "learning_rate": 0.1, "max_leaf_nodes": 24},
        grown={
            LARGE_TABLE_ROWS: {"max_iter": 600},
            40_000: {"max_iter": 1000, "learning_rate": 0.15, "max_leaf_nodes": 40},
            300_000: {
                "max_iter": 2000,
                "learning_rate": 0.25,
                "max_leaf_nodes": 63,
                "max_set_aside": 30_000,
            },
        },
        view="coded",
    ),
    "neural_network": Entry(
        "neural network",
        "Hidden layers, trained by backpropagation",
        "dstui.learners.network.Network",
        (0.04, 0.02, 0.0005),
        {
            "hidden_layer_sizes": Parameter(50, "Units in a hidden layer", high=2000),
            "n_layers": Parameter(1, "Hidden layers", high=10),
            "alpha": Parameter(0.3, "Penalty on large weights", low=0.0, high=1000),
            "learning_rate_init": Parameter(0.02, "Size of the first step", low=1e-6, high=1),
            "max_iter": Parameter(80, "Passes over the rows", high=10_000),
        },
        medium={"max_iter": 25},
        large={"alpha": 0.05, "learning_rate_init": 0.01},
        max_rows=50_000,
        grown={
            0: {
                "hidden_layer_sizes": 128,
                "n_layers": 2,
                "alpha": 0.03,
                "learning_rate_init": 0.01,
                "max_iter": 40,
            },
            40_000: {"max_iter": 25, "max_rows": 1_000_000},
            300_000: {"max_iter": 12, "alpha": 0.01, "learning_rate_init": 0.005},
        },
    ),
    "oblique_tree": Entry(
        "oblique tree",
        "Cuts along slanted lines, after OC1",
        "dstui.learners.oblique.ObliqueTreeClassifier",
        (0.002, 0.5, 0.001),
        {
            "criterion": Parameter("twoing", "Measure of impurity", choices=CRITERIA),
            "oblique": Parameter(True, "Whether cuts may slant", choices=_YES_OR_NO),
            "prune_fraction": Parameter(0.0, "Share of rows kept for pruning", low=0.0, high=0.9),
            "n_restarts": Parameter(20, "Searches at each node", high=1000),
            "n_jumps": Parameter(5, "Random tries to leave a dead end", low=0, high=1000),
        },
        max_rows=3_000,
        view="plain",
    ),
    "vdm_neighbours": Entry(
        "VDM neighbours",
        "Neighbours by value difference, as in PEBLS",
        "dstui.learners.value_difference.ValueDifferenceNeighbours",
        (0.005, 0.002, 0.1),
        {
            "n_neighbors": Parameter(5, "Rows that vote", high=1000),
            "n_bins": Parameter(10, "Ranges that a numeric column is cut into", low=2, high=100),
        },
        max_rows=5_000,
        view="coded",
        keeps_rows=True,
    ),
    "rule_list": Entry(
        "rule list",
        "Ordered if-then rules, as in CN2",
        "dstui.learners.rule_list.RuleListClassifier",
        (0.02, 0.3, 0.001),
        {
            "beam_width": Parameter(5, "Rules kept while searching", high=100),
            "max_conditions": Parameter(5, "Most conditions in a rule", high=20),
            "min_rows": Parameter(3, "Fewest rows that a rule covers"),
        },
        max_rows=5_000,
        view="coded",
    ),
    "hybrid_tree": Entry(
        "hybrid tree",
        "Each node picks its kind of test, after MCS",
        "dstui.learners.hybrid.HybridTreeClassifier",
        (0.03, 0.6, 0.15),
        {
            "tests": Parameter(
                "all",
                "Kinds of test that a node may use",
                choices=("all", "column", "linear", "neighbours"),
            )
        },
        max_rows=5_000,
        keeps_rows=True,
    ),
    "class_mixture": Entry(
        "class mixture",
        "A mixture model per class, in AUTOCLASS's place",
        "dstui.learners.mixture.ClassMixtureClassifier",
        (0.02, 0.03, 0.003),
        {"n_components": Parameter(3, "Clusters in each class", high=50)},
        max_rows=50_000,
        view="coded",
    ),
}


TEXT_LEARNERS = {
    "word_logistic": Entry(
        "logistic",
        "Logistic regression on words and runs of characters",
        "dstui.learners.words.WordLogistic",
        (0.02, 0.1, 0.02),
        {
            "C": Parameter(10.0, _C, low=1e-6, high=1e6),
            "max_iter": Parameter(18, "Steps of the solver"),
        },
        large={"C": 3.0, "max_iter": 40},
        max_rows=_LINEAR_ROWS,
        view="words",
    ),
    "word_svm": Entry(
        "linear SVM",
        "The widest margin, on words and runs of characters",
        "dstui.learners.words.WordSVM",
        (0.02, 0.05, 0.02),
        {"C": Parameter(0.3, _C, low=1e-6, high=1e6)},
        max_rows=_LINEAR_ROWS,
        view="words",
    ),
    "word_bayes": Entry(
        "naive Bayes",
        "Treats each word as independent evidence",
        "dstui.learners.words.WordBayes",
        (0.01, 0.02, 0.02),
        {"alpha": Parameter(0.1, "Added to every count", low=1e-6, high=100)},
        max_rows=_LINEAR_ROWS,
        view="words",
    ),
    "encoder_logistic": replace(CATALOGUE["logistic"], title="encoder logistic", view="encoded"),
    "encoder_lda": replace(
        CATALOGUE["lda"],
        title="encoder LDA",
        parameters={"shrinkage": replace(CATALOGUE["lda"].parameters["shrinkage"], default=0.5)},
        view="encoded",
    ),
}
"""A table with text gets these in place of, or beside, those of its pool."""
KNOWN_LEARNERS = CATALOGUE | TEXT_LEARNERS
