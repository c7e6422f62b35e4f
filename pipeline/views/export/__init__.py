"""The files of `discmax export`, for other Othello programs."""
