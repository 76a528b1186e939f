"""What was learned, as JSON and named arrays. Only `stored` types are made when it is read."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from dstui.stored import STORED


class Packer:
    """`arrays` gains a member for each array in what is packed, and a shared one only once."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def pack(self, value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            name = self._names.setdefault(id(value), path)
            self.arrays[name] = value
            return {"array": name}
        kind = type(value).__name__
        if known := STORED.get(kind):
            names = getattr(value, "_fields", None) or [field.name for field in fields(known)]
            parts = {name: self.pack(getattr(value, name), f"{path}/{name}") for name in names}
            return {"type": kind, "fields": parts}
        if isinstance(value, Mapping):
            pairs = enumerate(value.items())
            return {"items": [[key, self.pack(item, f"{path}/{i}")] for i, (key, item) in pairs]}
        if isinstance(value, list | tuple):
            return [self.pack(item, f"{path}/{i}") for i, item in enumerate(value)]
        if value is None or isinstance(value, str | int | float | np.generic):
            return value
        raise TypeError(f"{kind} at {path} is no stored type")


def unpack(saved: Any, arrays: Mapping[str, Any]) -> Any:
    """Lists come back as tuples."""
    if isinstance(saved, list):
        return tuple(unpack(item, arrays) for item in saved)
    if not isinstance(saved, dict):
        return saved
    if "array" in saved:
        return arrays[saved["array"]]
    if "items" in saved:
        return {key: unpack(item, arrays) for key, item in saved["items"]}
    return STORED[saved["type"]](**{k: unpack(v, arrays) for k, v in saved["fields"].items()})
