"""Readers of game records."""
