"""Fitted models as members of a file, without pickle.

A catalogue model is stored as JSON and arrays. skops does that for any model, but takes longer to
import than a prediction takes in all.
"""

import inspect
import json
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from pkgutil import resolve_name
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from dstui.errors import DstuiError
from dstui.learners.catalogue import KNOWN_LEARNERS
from dstui.learners.learner import Learner
from dstui.learners.model import Model
from dstui.learners.pools import PYTHON_OBJECT, LearnerSpec
from dstui.store.archive import member_name


def dump_state(value: Any, allowed: Iterable[str]) -> bytes:
    """An .npz file. Raises TypeError for an object whose class is not among the `allowed` paths."""
    paths = {path.rpartition(".")[2]: path for path in allowed}
    names: dict[int, str] = {}
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is np.ndarray and value.dtype == object:
            return {"objects": plain(value.ravel().tolist()), "shape": value.shape}
        if kind is np.ndarray or isinstance(value, np.generic):
            name = names.setdefault(id(value), str(len(names)))  # an SVM has one array twice
            arrays[name] = value
            return {"array" if kind is np.ndarray else "scalar": name}
        if kind is list:
            return [plain(item) for item in value]
        if kind is tuple:
            return {"tuple": plain(list(value))}
        if kind is dict:
            return {"dict": [[plain(key), plain(item)] for key, item in value.items()]}
        if kind is np.random.RandomState:
            return {"random": plain(value.get_state(legacy=False))}
        if kind.__name__ not in paths or resolve_name(paths[kind.__name__]) is not kind:
            raise TypeError(f"{kind.__name__} is not a class that may be stored")
        maker, arguments, state = value.__reduce_ex__(2)[:3]
        arguments = plain(arguments) if maker is kind else None  # only a compiled class needs any
        return {"class": paths[kind.__name__], "arguments": arguments, "state": plain(state)}

    document, file = json.dumps(plain(value)).encode(), BytesIO()
    np.savez_compressed(file, state=np.frombuffer(document, np.uint8), **arrays)
    return file.getvalue()


def load_state(blob: bytes, allowed: Iterable[str]) -> Any:
    """Nothing is imported or made but the `allowed` classes, arrays and plain values."""
    paths, arrays = set(allowed), np.load(BytesIO(blob), allow_pickle=False)

    def revived(saved: Any) -> Any:
        match saved:
            case list():
                return [revived(item) for item in saved]
            case {"objects": items, "shape": shape}:
                return np.fromiter(revived(items), object).reshape(shape)
            case {"array": name}:
                return arrays[name]
            case {"scalar": name}:
                return arrays[name][()]
            case {"tuple": items}:
                return tuple(revived(items))
            case {"dict": pairs}:
                return dict(revived(pairs))
            case {"random": state}:
                generator = np.random.RandomState()
                generator.set_state(revived(state))
                return generator
            case {"class": path, "arguments": arguments, "state": state} if path in paths:
                return _made(resolve_name(path), revived(arguments), revived(state))
            case dict():
                raise TypeError("the file names a class that may not be loaded")
        return saved

    return revived(json.loads(arrays["state"].tobytes()))


def _made(kind: Any, arguments: tuple[Any, ...] | None, state: Any) -> Any:
    made = kind.__new__(kind) if arguments is None else kind(*arguments)
    if hasattr(made, "__setstate__"):
        made.__setstate__(state)
    else:
        vars(made).update(state or {})
    return made


ALLOWED_TYPES = [
    "sklearn.dummy.DummyClassifier",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.preprocessing.LabelBinarizer",
    "sklearn.tree._tree.Tree",
    "dstui.learners.plain_forms.Gaussians",
    *(entry.path for entry in KNOWN_LEARNERS.values()),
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
