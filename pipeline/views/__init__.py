"""Results for people to look at: in a terminal, as a picture, or as a report."""
