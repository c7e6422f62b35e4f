"""The options of a run: their names, their parsers, and the checked `Settings`."""
