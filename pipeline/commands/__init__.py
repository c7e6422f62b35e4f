"""One file for each command that has more to it than a view."""
