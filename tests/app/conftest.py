import pytest

from dstui.app.state import jobs
from dstui.workers.base import InProcess


@pytest.fixture(autouse=True)
def _no_worker_processes(here, monkeypatch):
    """Starting them is slow. The tests in a real terminal have real ones."""
    monkeypatch.setattr(jobs, "start_workers", lambda *_: InProcess())
