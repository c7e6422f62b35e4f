import pytest

pytest.register_assert_rewrite("tests.support", "tests.oracle")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
