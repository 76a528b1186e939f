"""A cache of compiled code only ever saves time."""

import errno
import runpy

import pytest

from dstui.compiling import kernel


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    path = str(tmp_path / "doubling.py")
    return lambda: kernel(runpy.run_path(path, run_name=__name__)["double"])


@pytest.mark.parametrize("kept", [0, 30])
@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_an_empty_or_cut_file_is_replaced(files, kept, fresh, tmp_path):
    assert fresh()(21) == 42
    [path] = tmp_path.rglob(files)
    path.write_bytes(path.read_bytes()[:kept])
    mending, later = fresh(), fresh()
    assert (mending(21), later(21)) == (42, 42)
    assert (len(mending.stats.cache_hits), len(later.stats.cache_hits)) == (0, 1)


@pytest.mark.parametrize("damaged", [False, True])
def test_a_full_disk_costs_only_the_cache(damaged, fresh, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if damaged:
        fresh()(21)
        next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._open_for_write", full)
    assert fresh()(21) == 42
