"""What a fit needs from its process, safe for the threads of a Dask worker to ask for at once."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from threading import Lock, get_ident
from typing import Any

from threadpoolctl import ThreadpoolController

_pools = cache(ThreadpoolController)
_entering = Lock()
_shared = ExitStack()
_heard: dict[int, list[type[Warning]]] = {}


def one_thread() -> AbstractContextManager[object]:
    """Sums then come out the same to the last bit, in any worker and on any number of cores."""
    return _pools().limit(limits=1)


@contextmanager
def fitting_alone() -> Iterator[list[type[Warning]]]:
    """Compute on one thread, and collect the kinds of warning that this thread raises.

    Warning filters and BLAS's thread count belong to the whole process. So the first thread to
    come in sets them, and the last one to leave puts them back.
    """
    heard: list[type[Warning]] = []
    with _entering:
        if not _heard:
            _shared.enter_context(one_thread())
            _shared.enter_context(warnings.catch_warnings())
            _listen()
        warnings.simplefilter("always")
        _heard[get_ident()] = heard
    try:
        with one_thread():  # OpenMP's count is each thread's own
            yield heard
    finally:
        with _entering:
            del _heard[get_ident()]
            if not _heard:
                _shared.close()


def _listen() -> None:
    show = warnings.showwarning

    def route(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if (heard := _heard.get(get_ident())) is None:
            show(message, category, *where, **more)
        else:
            heard.append(category)

    warnings.showwarning = route
