"""Boards that a caller in Python passes. They are read as the rows of a table in a file would be."""
