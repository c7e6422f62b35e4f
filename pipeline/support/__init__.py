"""Helpers that know nothing of Othello."""
