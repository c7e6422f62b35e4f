"""The titles, comments and notes around the records, which may give a board its side or N."""
