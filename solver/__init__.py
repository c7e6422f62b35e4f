"""Othello's rules and the three searches. Nothing here knows of Ray, pandas or files."""
