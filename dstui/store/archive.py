"""The container of a saved run or an export: a zip of one JSON document, arrays and models.

Reading it makes only `stored` types.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dstui.arrays import Floats
from dstui.errors import DstuiError
from dstui.files import replacing
from dstui.stored import STORED

RUN, EXPORT = "dstui-run", "dstui-export"
VERSION = 4
_VERSIONS = {RUN: VERSION, EXPORT: 1}
MAX_RUN_BYTES = 8 * 1024**3
_DOCUMENT = "run.json"


class Unreadable(DstuiError):
    """A sound file that this dstui will not open."""


@dataclass(frozen=True)
class Archive:
    document: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    blobs: dict[str, bytes]


def member_name(kind: str, name: str, suffix: str) -> str:
    """For a "model" or a "learner", by the name that it has in the pool."""
    return f"{kind}s/{quote(name, safe=' ')}.{suffix}"


def write_archive(kind: str, archive: Archive, path: str | Path) -> None:
    document = {"format": kind, "version": _VERSIONS[kind], **archive.document}
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as packed:
        packed.writestr(_DOCUMENT, json.dumps(document, indent=1, default=_plain))
        for name, array in archive.arrays.items():
            with packed.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        for name, blob in archive.blobs.items():
            packed.writestr(name, blob, ZIP_STORED)


@contextmanager
def opening(path: str | Path) -> Iterator[Archive]:
    """Whatever fails while its parts are put together is taken for damage."""
    file, cure = Path(path).expanduser(), "or make one with dstui build TABLE -o NAME.dstui."
    try:
        file.open("rb").close()
    except OSError as error:
        raise DstuiError(
            f"Cannot open the run {path}: {error.strerror}. Check the path, {cure}"
        ) from error
    try:
        yield read_archive(file)
    except Unreadable:
        raise
    except Exception as error:
        raise DstuiError(
            f"{file.name} is damaged, or is not a saved run. Copy it again, {cure}"
        ) from error


def read_archive(path: Path) -> Archive:
    with ZipFile(path) as packed:
        _check_size(packed)
        document = json.loads(packed.read(_DOCUMENT))
        if document["version"] < 1:
            raise ValueError("not a run")
        if document["version"] > (latest := _VERSIONS[document["format"]]):
            raise Unreadable(
                f"{path.name} was saved by a newer dstui, in format version {document['version']}; "
                f"this one reads up to version {latest}. Upgrade dstui to open it."
            )
        arrays, blobs = {}, {}
        for member in packed.namelist():
            name, _, suffix = member.rpartition(".")
            if suffix == "npy":
                # Reading the member whole checks its CRC.
                arrays[name] = np.load(BytesIO(packed.read(member)), allow_pickle=False)
            elif suffix in ("npz", "skops"):
                blobs[member] = packed.read(member)
                with ZipFile(BytesIO(blobs[member])) as inner:
                    _check_size(inner)
    return Archive(document, arrays, blobs)


def _check_size(packed: ZipFile) -> None:
    if sum(member.file_size for member in packed.infolist()) > MAX_RUN_BYTES:
        raise Unreadable(
            f"The run unpacks to more than {MAX_RUN_BYTES / 1024**3:g} GiB, which is the limit. "
            "Build it again on fewer rows."
        )


def _plain(value: Any) -> Any:
    """NumPy's numbers, and the dates that TOML allows in a learner's parameters."""
    return value.item() if isinstance(value, np.generic) else str(value)


_LONG_TABLE = 50_000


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


def table_arrays(values: Floats) -> dict[str, Any]:
    """A long column with repeated values packs far smaller as those values and their positions."""
    if len(values) < _LONG_TABLE:
        return {"table": values}
    arrays = {}
    for i, column in enumerate(values.T):
        positions, distinct = pd.factorize(column, use_na_sentinel=False)
        arrays[f"table/{i}"] = column
        if 3 * len(distinct) < len(column):
            arrays[f"table/{i}"] = distinct
            arrays[f"table/{i} positions"] = positions.astype(np.min_scalar_type(len(distinct)))
    return arrays or {"table": values}


def table_values(arrays: Mapping[str, Any], n_columns: int) -> Floats:
    if "table" in arrays:
        return np.asarray(arrays["table"])
    places = (arrays.get(f"table/{i} positions", slice(None)) for i in range(n_columns))
    return np.column_stack([arrays[f"table/{i}"][at] for i, at in enumerate(places)])
