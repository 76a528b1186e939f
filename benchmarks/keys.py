"""How soon the next row appears while labelling, in a real terminal, and the app's memory.

    python benchmarks/keys.py [--rows 10000 100000] [--labels 150]

The table is the example of tickets, at each size. A key comes every third of a second.
"""

# Short form: --rows 300 --labels 2

import argparse
import os
import re
import sys
import tempfile
import time
from contextlib import suppress

import numpy as np
import pexpect
import psutil
import pyte

from dstui.experiments.domains import tickets


def waits(folder: str, truth: list[int], labels: int, flags: list[str]) -> tuple[list[float], int]:
    home = {f"XDG_{kind}_HOME": folder for kind in ("CACHE", "CONFIG")}
    env = {**os.environ, **home, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    words = [
        "-m",
        "dstui",
        f"{folder}/t.csv",
        "--jobs",
        "1",
        "--labels",
        f"{folder}/{len(flags)}.csv",
    ]
    app = pexpect.spawn(sys.executable, [*words, *flags], env=env, dimensions=(24, 80))
    app.delaybeforesend = None
    stream, found = pyte.ByteStream(screen := pyte.Screen(80, 24)), []

    def until(pattern: str, unlike: str = "") -> re.Match[str]:
        while not (seen := re.search(pattern, "".join(screen.display))) or seen[0] == unlike:
            with suppress(pexpect.TIMEOUT):
                stream.feed(app.read_nonblocking(65536, 0.005))
        return seen

    for sign in "Enter asks you", "should your labels settle":
        until(sign)
        app.send("\r")
    shown = until(row := r"Line ([\d,]+):|Settled|Finished")
    while shown[1] and len(found) < labels:
        time.sleep(1 / 3)
        app.send(str(truth[int(shown[1].replace(",", "")) - 2]))
        start, shown = time.monotonic(), until(row, shown[0])
        found.append(1_000 * (time.monotonic() - start))
    memory = psutil.Process(app.pid).memory_info().rss >> 20
    app.close(force=True)
    return found, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--labels", type=int, default=150)
    args = parser.parse_args()
    for rows in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            (table := tickets(rows)).assign(label="").to_csv(f"{folder}/t.csv", index=False)
            truth = (np.unique(table["label"], return_inverse=True)[1] + 1).tolist()
            for job, flags in ("which is best", []), ("finishing", ["--max-errors", "0.01"]):
                found, memory = waits(folder, truth, args.labels, flags)
                middle, slow, worst = np.percentile(found, [50, 95, 100])
                print(f"{rows:,} rows, {job}: {len(found)} keys, median {middle:.0f} ms, ", end="")
                print(f"95% under {slow:.0f}, worst {worst:.0f}; {memory} MB", flush=True)


if __name__ == "__main__":
    main()
