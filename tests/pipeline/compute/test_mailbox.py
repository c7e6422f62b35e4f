"""Which dead workers are put down to a lack of memory."""

from types import SimpleNamespace

from discmax.pipeline.compute import mailbox


def test_a_kill_for_memory_is_logged_and_accounts_for_one_death_while_it_is_recent(monkeypatch, capsys):
    now = [0]
    monkeypatch.setattr(mailbox, "time", SimpleNamespace(monotonic=lambda: now[0]))
    box = mailbox.Mailbox()
    box.note_kills("node", "host", 7)
    assert not box.match_a_kill()
    box.note_kills("node", "host", 8)
    box.note_kills("node", "host", 8)
    assert [box.match_a_kill(), box.match_a_kill()] == [True, False]
    assert capsys.readouterr().err.count("The kernel on host ran out of memory, and killed 1 ") == 1
    box.note_kills("node", "host", 9)
    now[0] = 600
    assert not box.match_a_kill()
