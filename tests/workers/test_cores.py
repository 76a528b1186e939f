import os

import pytest

from dstui.workers import choice
from dstui.workers.choice import job_count

V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "20000 100000\n"}, 1),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/", {"cpu.max": "9900000 100000\n"}, 64),
        ("0::/a/b", {"a/cpu.max": "300000 100000\n", "a/b/cpu.max": "500000 100000\n"}, 3),
        ("0::/a", {"other/cpu.max": "100000 100000\n"}, 64),
        ("4:cpu,cpuacct:/docker/x", {**V1, "cpu/cpu.cfs_quota_us": "400000\n"}, 4),
        ("4:cpu,cpuacct:/", {**V1, "cpu/cpu.cfs_quota_us": "-1\n"}, 64),
        ("", {}, 64),
    ],
)
def test_a_cpu_quota_limits_the_jobs(memberships, files, expected, tmp_path, monkeypatch):
    for name, text in {"memberships": memberships, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(choice, "_GROUPS", tmp_path)
    monkeypatch.setattr(choice, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert (job_count(-1), job_count(None), job_count(12)) == (expected, min(expected, 8), 12)
