"""A job as it travels to another process."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from typing import Any

from dstui.workers.base import Failure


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
