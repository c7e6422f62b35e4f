from types import SimpleNamespace

import pytest

from discmax.pipeline.files import lease, s3, s3_requests
from tests.support.fake_s3 import fake_s3


@pytest.fixture(scope="package")
def bucket():
    with fake_s3() as bucket:
        yield bucket


@pytest.fixture
def clock(monkeypatch):
    """It moves only when somebody sleeps."""
    clock = SimpleNamespace(now=1e9)
    clock.monotonic = clock.time = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    for module in (s3_requests, lease):
        monkeypatch.setattr(module, "time", clock)
    s3.bucket_of.cache_clear()
    yield clock
    s3.bucket_of.cache_clear()
