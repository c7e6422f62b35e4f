"""The fastest wipe-out: the smallest N at which the counted player can have every disc."""
