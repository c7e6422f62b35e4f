"""The page of `discmax browse`, for looking through rows and games."""
