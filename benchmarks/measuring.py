"""What a dstui command costs, run from this checkout or from an earlier version."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CHECKOUT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    """CPU seconds and peak resident bytes, both of the command and its workers together."""

    seconds: float
    memory: int


def source_of(version: str, scratch: Path) -> Path:
    """The folder that holds a version of dstui, which is given as one or as a git revision."""
    if Path(version, "dstui").is_dir():
        return Path(version).resolve()
    archive = subprocess.run(["git", "archive", version], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        sys.exit(f"{version} is neither a folder with dstui in it nor a git revision.")
    folder = Path(tempfile.mkdtemp(dir=scratch))
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def cost_of(source: Path, *words: object) -> Cost:
    """Each command starts with an empty cache of fits."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as errors:
        environment = {**os.environ, "PYTHONPATH": str(source), "XDG_CACHE_HOME": home}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed dstui is compiled
        before, peak = _childrens_seconds(), 0
        process = psutil.Popen(
            [sys.executable, "-P", "-m", "dstui", *map(str, words)],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
            time.sleep(0.1)
        if process.returncode and (words[0], process.returncode) != ("check", 1):  # an alarm
            errors.seek(0)
            sys.exit(f"dstui {words[0]} failed in {source}:\n{errors.read()}")
    return Cost(_childrens_seconds() - before, peak)


def _childrens_seconds() -> float:
    return sum(os.times()[2:4])
