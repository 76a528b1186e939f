"""Pools as plain data: the named ones, and the TOML files that users write."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli_w

from dstui.errors import DstuiError, unknown
from dstui.examples import locate
from dstui.files import read_toml, replacing
from dstui.learners.catalogue import (
    CATALOGUE,
    CRITERIA,
    KNOWN_LEARNERS,
    MEDIUM_TABLE_ROWS,
    Entry,
    Parameter,
    spelled,
)
from dstui.limits import MAX_MODELS

POOL_FILE_VERSION = 1
PYTHON_OBJECT = "python.object"
"""The kind of a learner that was passed as an estimator."""

_ON_WORDS = {"logistic": "word_logistic", "naive_bayes": "word_bayes"}
MAX_ROWS = Parameter(None, "Most rows in one fit", low=2)


@dataclass(frozen=True)
class LearnerSpec:
    """A learning bias: a catalogue key or an import path, its parameters, and its columns.

    With `subset`, the columns are PBE's subset of that rank, chosen anew inside every fold;
    `columns` then binds the final fit alone.
    """

    name: str
    kind: str
    params: Mapping[str, Any] = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    max_rows: int | None = None
    subset: int | None = None

    @property
    def entry(self) -> Entry | None:
        return KNOWN_LEARNERS.get(self.kind)

    def sized(self, n_rows: int, *, grown: bool = False) -> "LearnerSpec":
        """The same learner with every default filled in, as it would be for so many rows."""
        if self.entry is None:
            return self
        defaults = self.entry.defaults(n_rows, grown=grown)
        max_rows = defaults.pop("max_rows")
        return replace(self, params={**defaults, **self.params}, max_rows=self.max_rows or max_rows)

    def can_grow(self, n_rows: int) -> bool:
        """On a small table every learner is already as full as pays."""
        return n_rows > MEDIUM_TABLE_ROWS and self.sized(n_rows, grown=True) != self.sized(n_rows)


@dataclass(frozen=True)
class Pool:
    description: str
    learners: tuple[LearnerSpec, ...]
    n_repeats: int | None = None


def from_catalogue(*kinds: str) -> tuple[LearnerSpec, ...]:
    return tuple(LearnerSpec(KNOWN_LEARNERS[kind].title, kind) for kind in kinds)


def _merz_trees() -> tuple[LearnerSpec, ...]:
    short = ("twoing", "Gini", "gain", "maxmin", "summin", "variance")
    return tuple(
        LearnerSpec(
            f"{name} {'oblique' if oblique else 'axis'}{' pruned' if pruned else ''}",
            "oblique_tree",
            {"criterion": criterion, "oblique": oblique, "prune_fraction": pruned},
        )
        for name, criterion in zip(short, CRITERIA, strict=True)
        for oblique in (False, True)
        for pruned in (0.0, 0.2)
    )


POOLS = {
    "default": Pool(
        "Twelve varied learners; the most accurate",
        from_catalogue(
            "gini_tree",
            "knn",
            "naive_bayes",
            "logistic",
            "lda",
            "svm",
            "random_forest",
            "extra_trees",
            "boosting",
            "neural_network",
            "spline_logistic",
            "kernel_ridge",
        ),
    ),
    "quick": Pool(
        "Four fast learners, for a first look",
        from_catalogue("gini_tree", "knn", "naive_bayes", "logistic"),
    ),
    "classic": Pool(
        "Five kinds that Merz's Section 8 asks for",
        from_catalogue(
            "entropy_tree", "neural_network", "vdm_neighbours", "rule_list", "class_mixture"
        ),
    ),
    "merz": Pool("The paper's 24 trees, with 10 repeats", _merz_trees(), n_repeats=10),
}


def for_text(
    learners: Sequence[LearnerSpec], texts: Sequence[str], others: Sequence[str], *, embed: bool
) -> tuple[LearnerSpec, ...]:
    """The pool for a table with these columns of text, and these others.

    Its linear learners read the words. In a named pool that has some, the rest get only the other
    columns. Any other learner reads a text by its topics.
    """
    if not texts:
        return tuple(learners)
    is_named = any(tuple(learners) == POOLS[name].learners for name in ("default", "quick"))
    found = []
    for spec in learners:
        if spec.kind in _ON_WORDS and not spec.params:
            found.append(replace(spec, kind=_ON_WORDS[spec.kind]))
        elif not is_named:
            found.append(spec)
        elif others:
            found.append(replace(spec, columns=tuple(others)))
    added = ["word_svm"] * is_named + ["encoder_logistic", "encoder_lda"] * embed
    kinds = {spec.kind for spec in found}
    return distinct_names([*found, *from_catalogue(*(k for k in added if k not in kinds))])


def find_pool(source: str | Path) -> Pool:
    """A named pool, or the one in a TOML file."""
    name = str(source).lower()
    if name in POOLS:
        return POOLS[name]
    path = locate(source)
    if not path.exists() and not path.suffix:
        raise DstuiError(f"{unknown('pool', source, POOLS)} Or give a .toml file.")
    return Pool(path.name, _parsed(read_toml(source, "pool")))


def save_pool(learners: Iterable[LearnerSpec], path: Path) -> None:
    document = {"version": POOL_FILE_VERSION, "learner": [to_entry(spec) for spec in learners]}
    with replacing(path) as file:
        tomli_w.dump(document, file)


def to_entry(spec: LearnerSpec) -> dict[str, Any]:
    """A learner as pool files and saved runs hold it."""
    # TOML has no null.
    params = {key: spelled(value) if value is None else value for key, value in spec.params.items()}
    entry = {**vars(spec), "params": params, "columns": list(spec.columns)}
    return {key: value for key, value in entry.items() if value}


def from_entry(entry: Any) -> LearnerSpec:
    """The inverse of `to_entry`, checked. Nothing is imported."""
    if not isinstance(entry, dict) or not isinstance(entry.get("kind"), str):
        raise DstuiError(
            'A learner has no kind. Add a line such as kind = "random_forest" or '
            'kind = "sklearn.linear_model.RidgeClassifier".'
        )
    kind, params, columns = entry["kind"], entry.get("params", {}), entry.get("columns", [])
    if "." not in kind:
        kind = kind.strip().lower()
        if kind not in KNOWN_LEARNERS:
            raise unknown("kind of learner", kind, CATALOGUE)
    known = KNOWN_LEARNERS.get(kind)
    name = str(entry.get("name") or (known.title if known else kind.rpartition(".")[2]))
    try:
        for key in entry.keys() - LearnerSpec.__dataclass_fields__.keys():
            cure = "Parameters go inside params = { ... }."
            raise DstuiError(f"{unknown('key', key, LearnerSpec.__dataclass_fields__)} {cure}")
        if not isinstance(params, dict) or not isinstance(columns, list):
            raise DstuiError('Write params = { name = value } and columns = ["name"].')
        if known:
            for key in params.keys() - known.parameters.keys():
                raise unknown("parameter", key, known.parameters)
            params = {key: known.parameters[key].checked(key, params[key]) for key in params}
        max_rows: Any = MAX_ROWS.checked("max_rows", entry.get("max_rows"))
        subset: Any = Parameter(None, "").checked("subset", entry.get("subset"))
    except DstuiError as error:
        raise DstuiError(f"Learner '{name}': {error}") from error
    return LearnerSpec(name, kind, params, tuple(map(str, columns)), max_rows, subset)


def distinct_names(learners: Iterable[LearnerSpec]) -> tuple[LearnerSpec, ...]:
    """Number the learners that share a name: "k-NN", "k-NN 2"."""
    named: dict[str, LearnerSpec] = {}
    for spec in learners:
        name, number = spec.name, 1
        while name in named:
            number += 1
            name = f"{spec.name} {number}"
        named[name] = replace(spec, name=name)
    return tuple(named.values())


def check_size(learners: Sequence[object]) -> None:
    if not 1 <= len(learners) <= MAX_MODELS:
        raise DstuiError(
            f"The pool has {len(learners)} learners. Choose from 1 to {MAX_MODELS} of them."
        )


def _parsed(document: dict[str, Any]) -> tuple[LearnerSpec, ...]:
    if document.get("version", POOL_FILE_VERSION) != POOL_FILE_VERSION:
        raise DstuiError(
            f"The pool file has version {document['version']}, and this dstui reads version "
            f"{POOL_FILE_VERSION}. Upgrade dstui."
        )
    for key in document.keys() - {"version", "learner"}:
        raise unknown("pool file key", key, ["version", "learner"])
    entries = document.get("learner")
    if not isinstance(entries, list):
        raise DstuiError("The pool file lists no learners. Start each with a line [[learner]].")
    check_size(entries)
    return distinct_names(from_entry(entry) for entry in entries)
