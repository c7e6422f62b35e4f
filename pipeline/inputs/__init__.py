"""Turn the INPUT arguments into the rows that they ask for."""
