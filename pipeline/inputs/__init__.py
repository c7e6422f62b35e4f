"""From the INPUT arguments to the rows that they ask for."""
