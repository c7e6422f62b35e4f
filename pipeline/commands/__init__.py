"""One file for each command that is not a view or a check."""
