"""A run, stage by stage. Start with `run.py`."""
