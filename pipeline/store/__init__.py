"""The store, which keeps every answer ever found, and the sorted files that it is made of."""
