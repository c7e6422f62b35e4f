"""Readers of tables and arrays, whose columns have roles."""
