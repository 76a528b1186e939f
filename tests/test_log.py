from dstui import log


def test_an_error_is_logged_with_its_traceback_where_the_sentence_says():
    try:
        {}["héight \udcff"]
    except KeyError as error:
        sentence = log.record("Reading failed", error)
    assert sentence == f"The details are in {log.log_path()}."
    text = log.log_path().read_text(encoding="utf-8")
    assert "Reading failed\nTraceback" in text
    assert "KeyError: 'héight" in text


def test_the_log_is_private_and_bounded():
    for number in range(30):
        log.record(f"error {number}", "x" * 200_000)
    folder = log.log_path().parent
    assert sum(file.stat().st_size for file in folder.iterdir()) < 2_600_000
    assert "error 29" in log.log_path().read_text()
    assert folder.stat().st_mode & 0o077 == 0


def test_an_unwritable_log_is_not_named(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "a file"))
    assert log.record("Reading failed", "why") == ""
