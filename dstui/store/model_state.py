"""A catalogue model's state as JSON and NumPy arrays.

skops does this for any model, but takes longer to import than a prediction takes in all.
"""

import json
from collections.abc import Iterable
from io import BytesIO
from pkgutil import resolve_name
from typing import Any

import numpy as np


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
