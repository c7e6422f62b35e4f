"""tests/test_s3.py runs these in a network namespace."""
