"""The sheet of `discmax puzzles`."""
