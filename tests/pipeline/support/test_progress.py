"""The progress display says how long is left."""

from types import SimpleNamespace

from discmax.pipeline.support.progress import Progress


def test_the_time_left_goes_by_what_this_run_has_done(monkeypatch, capsys):
    monkeypatch.setattr(
        "discmax.pipeline.support.progress.time",
        SimpleNamespace(monotonic=iter([0, 0, 60]).__next__, time=float),
    )
    progress = Progress(quiet=False)
    for done in (9000, 9500):
        progress.show("Searching", done, 10_000, "question")
    assert "about 0:01:00 left" in capsys.readouterr().err
