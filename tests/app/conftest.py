import pytest

from dstui.app.state import jobs
from dstui.app.state.runs import Reranker
from dstui.workers.base import InProcess


@pytest.fixture(autouse=True)
def _no_worker_processes(here, monkeypatch):
    """Starting them is slow. The tests in a real terminal have real ones."""
    monkeypatch.setattr(jobs, "start_workers", lambda *_: InProcess())


@pytest.fixture(autouse=True)
def _no_measuring(request, monkeypatch):
    """It takes seconds after every ranking, so only the tests that are about it have it."""
    if not request.module.__name__.endswith(("test_subsets", "test_random_keys")):
        monkeypatch.setattr(Reranker, "measure", lambda self: None)
