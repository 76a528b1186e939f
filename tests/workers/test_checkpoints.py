import errno
import os
import shutil
from dataclasses import replace

import pytest
import sklearn

from dstui import DstuiError, build_run
from dstui.files import replacing
from dstui.learners.catalogue import KNOWN_LEARNERS
from dstui.selection.build import fitting
from dstui.workers import software
from dstui.workers.checkpoints import Checkpoints
from tests.made import parts, pool_file, write_parts


def test_only_what_changed_is_fitted_again(tmp_path):
    table = write_parts(tmp_path / "t.csv")

    def reused(*entries, **options):
        return build_run(table, learners=pool_file(tmp_path / "p.toml", *entries), **options).reused

    assert reused("gini_tree") == 0
    assert reused("gini_tree") == 10
    assert reused("logistic", "gini_tree") == 10
    assert reused(("gini_tree", "params = { max_depth = 2 }")) == 0
    assert reused("gini_tree", random_state=1) == 0
    assert reused("gini_tree", n_folds=4) == 1  # the final fit
    for column, value in ("size", 99.0), ("result", "pass"):
        parts().assign(**{column: lambda f, c=column, v=value: f[c].mask(f.index < 9, v)}).to_csv(
            table, index=False
        )
        assert reused("gini_tree") == 0


def test_the_cache_is_private_and_bounded(tmp_path):
    cache = Checkpoints(tmp_path / "fits", max_bytes=200_000)
    for i in range(50):
        cache.put(str(i), bytes(20_000))
    files = list(cache.folder.iterdir())
    assert sum(file.stat().st_size for file in files) <= 200_000
    assert {path.stat().st_mode & 0o077 for path in [cache.folder, *files]} == {0}
    assert (cache.get("0"), cache.get("49")) == (None, bytes(20_000))


def test_a_damaged_entry_is_a_miss(tmp_path):
    cache = Checkpoints(tmp_path / "fits")
    cache.put("key", b"a" * 99)
    [file] = cache.folder.iterdir()
    file.write_bytes(file.read_bytes().replace(b"aaa", b"aab"))
    assert cache.get("key") is None


def test_an_unusable_cache_costs_only_a_warning(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", write_parts(tmp_path / "a file"))
    run = build_run("iris", learners="quick", n_repeats=1)
    assert "Set XDG_CACHE_HOME" in run.details[0]


def test_a_full_disk_leaves_the_earlier_file_and_the_run(tmp_path, monkeypatch):
    run, path = build_run("iris", learners="quick", n_repeats=1), tmp_path / "run.dstui"
    path.write_text("earlier")

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(DstuiError, match="No space left"):
            run.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
    run.save(tmp_path / "elsewhere.dstui")
    assert (tmp_path / "elsewhere.dstui").stat().st_size > 1000


@pytest.mark.parametrize("name", ["no/such/folder", "."])
def test_an_unwritable_path_is_named(here, name):
    with pytest.raises(DstuiError, match=f"Cannot write {name}"), replacing(name):
        pass


def test_help_text_is_no_part_of_a_fits_key_and_code_is(tmp_path, monkeypatch):
    copy = shutil.copytree(
        software._PACKAGE, tmp_path / "dstui", ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(software, "_PACKAGE", copy)
    monkeypatch.setattr(fitting, "source_digest", software.source_digest.__wrapped__)
    pool = pool_file(tmp_path / "p.toml", "gini_tree")

    def reused(path=None, old="", new=""):
        if path:
            assert old in (copy / path).read_text()
            (copy / path).write_text((copy / path).read_text().replace(old, new, 1))
        return build_run("iris", learners=pool, n_repeats=1).reused

    assert reused() == 0
    assert reused("cli/parser.py", "help=", 'help="Reworded. " + ') == 4
    assert reused("learners/catalogue.py", "Fewest rows", "Least rows") == 4
    assert reused("learners/model.py", '"""', '# A comment\n"""Reworded. ') == 4
    monkeypatch.setitem(
        KNOWN_LEARNERS, "gini_tree", replace(KNOWN_LEARNERS["gini_tree"], description="New")
    )
    assert reused() == 4
    assert reused("learners/model.py", "from dstui", "from  dstui") == 0
    monkeypatch.setitem(KNOWN_LEARNERS, "gini_tree", replace(KNOWN_LEARNERS["gini_tree"], fixed={}))
    assert reused() == 0
    with sklearn.config_context(assume_finite=True):
        assert reused() == 0
