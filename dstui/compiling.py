"""Compiling hot loops with numba, which keeps the result for later processes where it can."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):
    """numba's own raises on a damaged file or a full disk, though it could compile again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()  # so that what is compiled now replaces it
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # saving reads the index too, which may still be damaged
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    compiled: Any = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # numba found no folder that it can write its cache to
        compiled._cache = _OptionalCache(function)  # where `cache=True` puts numba's own
    return compiled
