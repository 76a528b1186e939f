"""Fitted models as members of a run's file, without pickle."""

import inspect
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from dstui.errors import DstuiError
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.learner import Learner
from dstui.learners.model import Model
from dstui.learners.pools import PYTHON_OBJECT, LearnerSpec
from dstui.store.archive import member_name
from dstui.store.model_state import dump_state, load_state

ALLOWED_TYPES = [
    "sklearn.dummy.DummyClassifier",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.preprocessing.LabelBinarizer",
    "sklearn.tree._tree.Tree",
    "dstui.learners.plain_forms.Gaussians",
    *(entry.path for entry in CATALOGUE.values()),
]
"""All that a catalogue model may be made of, beside arrays and plain values."""


def dumped(learner: Learner, model: Model) -> dict[str, bytes]:
    """The members for one model. One that cannot be stored is left out, to be refitted."""
    members = {}
    if learner.spec.kind == PYTHON_OBJECT:
        try:
            members[member_name("learner", learner.name, "skops")] = _to_skops(learner.estimator)
        except Exception as error:
            raise DstuiError(
                f"Learner '{learner.name}' cannot be stored without pickle. "
                "Name its class in a pool file instead."
            ) from error
    with suppress(TypeError):
        return members | model_member(learner.name, model)
    with suppress(Exception):
        members[member_name("model", learner.name, "skops")] = _to_skops(_parts(model))
    return members


def model_member(name: str, model: Model) -> dict[str, bytes]:
    """Raises TypeError unless it is made of `ALLOWED_TYPES`."""
    return {member_name("model", name, "npz"): dump_state(_parts(model), ALLOWED_TYPES)}


def _parts(model: Model) -> list[Any]:
    return [model.estimator, model.view, model.columns, model.positions, model.targets.tolist()]


def stored_model(
    spec: LearnerSpec, members: Mapping[str, bytes], *, same_scikit_learn: bool
) -> Model | None:
    """Only dstui's own models outlast the scikit-learn that they were fitted under."""
    if blob := members.get(member_name("model", spec.name, "npz")):
        ours = [path for path in ALLOWED_TYPES if path.startswith("dstui.")]
        parts = load_state(blob, ALLOWED_TYPES if same_scikit_learn else ours)
    elif same_scikit_learn and (blob := members.get(member_name("model", spec.name, "skops"))):
        parts = _from_skops(blob, anything=spec.entry is None)
    else:
        return None
    estimator, view, columns, positions, targets = parts
    return Model(estimator, view, columns, np.array(targets), positions)


def stored_learner(spec: LearnerSpec, members: Mapping[str, bytes]) -> Learner:
    """One that was passed from Python as an object."""
    try:
        blob = members[member_name("learner", spec.name, "skops")]
        with warnings.catch_warnings(action="ignore"):  # of another version, which is mended here
            return Learner(spec, _made_anew(_from_skops(blob, anything=True)))
    except Exception as error:
        raise DstuiError(
            f"Learner '{spec.name}' cannot be loaded ({error}). Install its package, in the "
            "version that the run was saved with."
        ) from error


def _made_anew(value: Any) -> Any:
    """By today's constructor, since another scikit-learn has other parameters than were stored."""
    if type(value) in (list, tuple):
        return type(value)(map(_made_anew, value))
    if not isinstance(value, BaseEstimator) or isinstance(value, FrozenEstimator):
        return value
    stored = vars(value)
    names = [name for name in inspect.signature(type(value)).parameters if name in stored]
    kept = (name for name in names if _is_valid(value, name, stored[name]))
    made = type(value)(**{name: _made_anew(stored[name]) for name in kept})
    vars(made).update({name: stored[name] for name in stored if name.startswith("_sklearn_output")})
    return made


def _is_valid(estimator: Any, name: str, value: Any) -> bool:
    """Another version's default, such as "deprecated", may be no value of this one's."""
    from sklearn.utils._param_validation import validate_parameter_constraints

    constraints = getattr(estimator, "_parameter_constraints", {})
    with suppress(ValueError):
        validate_parameter_constraints(constraints, {name: value}, "")
        return True
    return False


def _to_skops(value: Any) -> bytes:
    import skops.io  # slow to import

    return bytes(skops.io.dumps(value, compression=ZIP_DEFLATED, compresslevel=1))


def _from_skops(blob: bytes, *, anything: bool) -> Any:
    """skops trusts scikit-learn's estimators by itself."""
    import skops.io

    listed = ["numpy.dtype", *ALLOWED_TYPES]
    return skops.io.loads(
        blob, trusted=skops.io.get_untrusted_types(data=blob) if anything else listed
    )
