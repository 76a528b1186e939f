"""The one writer: what it never replaces, who may read what it writes, and what it leaves."""

import gzip
import os
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from dstui import build_run, engine, read_table
from dstui.cli.main import main
from dstui.selection.build.building import BuildContext
from dstui.workers.choice import start_workers
from tests.made import parts, write_parts

HALF_WRITTEN = """
import os, signal, sys
from dstui.files import replacing
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup would have it ignored
with replacing("out.csv") as file:
    file.write(b"private")
    os.kill(os.getpid(), int(sys.argv[1]))
"""


@pytest.fixture
def run(here):
    build_run(write_parts("t.csv"), learners="quick", n_repeats=1).save("r.dstui")
    return here / "r.dstui"


@pytest.mark.parametrize("flag", ["--costs", "--knowledge"])
def test_learned_knowledge_never_replaces_a_file_that_it_came_from(flag, here, capsys):
    text = "size = 3" if flag == "--costs" else "outcome_values = 2\n[attributes]\nsize = 2\n"
    Path("mine.toml").write_text(text)
    assert (
        main(["rank", write_parts("t.csv"), flag, "mine.toml", "--write-knowledge", "./mine.toml"])
        == 2
    )
    assert "one of the inputs" in capsys.readouterr().err
    assert Path("mine.toml").read_text() == text


def test_scored_rows_are_what_their_name_says_or_are_refused(run, capsys):
    parts(30, seed=1).to_csv("new.csv", index=False)
    readers = {
        "s.csv": pd.read_csv,
        "s.TSV": lambda name: pd.read_csv(name, sep="\t"),
        "s.csv.gz": lambda name: pd.read_csv(gzip.open(name)),  # noqa: SIM115
        "s.parquet": pd.read_parquet,
    }
    for name, read in readers.items():
        assert main(["predict", "r.dstui", "new.csv", "-o", name]) == 0
        columns = ["prediction", "confidence", "broad_region"]
        pd.testing.assert_frame_equal(
            read(name)[columns], pd.read_csv("s.csv")[columns], check_dtype=False, atol=1e-6
        )
    before = run.read_bytes()
    for name in "r.dstui", "other.dstui", "s.xlsx", "s.json", "s.parquet.gz", "new.csv":
        assert main(["predict", "r.dstui", "new.csv", "-o", name]) == 2
    assert capsys.readouterr().err.count("End the name in .csv") == 5
    assert run.read_bytes() == before


def test_what_is_written_is_no_more_readable_than_the_table(here):
    os.chmod(write_parts("t.csv"), 0o600)
    write_parts("new.csv", seed=1)
    build_run(read_table("t.csv"), learners="quick", n_repeats=1).save("r.dstui")
    main(["report", "r.dstui", "-o", "r.html"])
    main(["predict", "r.dstui", "new.csv", "-o", "s.csv"])
    assert [os.stat(name).st_mode & 0o777 for name in ("r.dstui", "r.html", "s.csv")] == [0o600] * 3
    build_run("new.csv", learners="quick", n_repeats=1).save("open.dstui")
    assert os.stat("open.dstui").st_mode == os.stat("new.csv").st_mode


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_hidden_copy(number, here):
    ended = subprocess.run([sys.executable, "-c", HALF_WRITTEN, str(int(number))], check=False)
    assert (ended.returncode, os.listdir()) == (-number, [])


def test_a_saved_run_keeps_no_learners_error_since_one_may_quote_a_row(here):
    kinds = "tests.made.Broken", "logistic"
    (here / "pool.toml").write_text("".join(f'[[learner]]\nkind = "{kind}"\n' for kind in kinds))
    run = build_run(write_parts("t.csv"), learners="pool.toml", n_repeats=1)
    with closing(start_workers(1, None)) as workers:
        comparison = engine.compare(run.dataset, run.plan, BuildContext(workers), quick=True)
    assert "Broken failed, and is left out." in comparison.warnings
    run.with_comparison(comparison, 1).save("r.dstui")
    with zipfile.ZipFile("r.dstui") as saved:
        everything = b"".join(map(saved.read, saved.namelist()))
    assert b"Broken failed, and is left out." in everything
    assert b"no good" not in everything
