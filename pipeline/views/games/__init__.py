"""The games behind the rows, for every view: their players, their results, and how well they were played."""
