"""Compiling hot loops with numba, which keeps the result for later processes where it can."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # numba found no folder that it can write its cache to
        return njit(function, nogil=True, error_model="numpy")
