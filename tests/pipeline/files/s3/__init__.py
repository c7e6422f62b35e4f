"""Every test that uses `bucket` runs where there is only loopback: see tests/conftest.py."""
