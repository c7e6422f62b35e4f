"""Readers of boards that are written as plain text."""
