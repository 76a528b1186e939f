"""A job as it travels to another process."""

import pickle
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from io import BytesIO
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

from dstui.workers.base import Failure

_opened: WeakKeyDictionary[BytesIO, Any] = WeakKeyDictionary()
_opening = Lock()


class Parcel:
    """Runs a job under the scikit-learn settings of the thread that sent it."""

    def __init__(self, job: Callable[[Any], Any]) -> None:
        self._job = job
        self._config = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}

    def __call__(self, task: Any) -> Any:
        config = self._config
        try:
            with import_module("sklearn").config_context(**config) if config else nullcontext():
                return self._job(task)
        except (Exception, SystemExit) as error:
            return Failure.of(error)


def run_pickled(parcel: BytesIO, task: bytes) -> Any:
    """On Dask, a parcel is unpickled once a worker, and kept for as long as its bytes are."""
    with _opening:
        if parcel not in _opened:
            try:
                _opened[parcel] = pickle.loads(parcel.getvalue())
            except SystemExit as error:  # from a learner's module, as it was imported
                return Failure.of(error)
    return _opened[parcel](pickle.loads(task))
