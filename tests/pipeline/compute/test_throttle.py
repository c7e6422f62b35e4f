"""The number of workers follows the memory that there is."""

from discmax.pipeline.compute.throttle import Throttle


def test_fewer_workers_are_used_while_memory_is_short_and_more_again_later(monkeypatch):
    now, throttle = [100.0], Throttle()
    monkeypatch.setattr("discmax.pipeline.compute.throttle.time.monotonic", lambda: now[0])
    seen = []
    for submitted, killed in ((99, 100), (99, 101), (99, 108), (101, 109)):
        now[0] = killed
        throttle.after_memory_ran_out(min(throttle.most, 90), submitted)
        seen.append(throttle.most)
    for succeeded in (114, 174):
        now[0] = succeeded
        throttle.after_success()
        seen.append(throttle.most)
    assert seen == [60, 60, 60, 40, 40, 46]
