"""The characters and numbers that stand for squares, sides and moves."""
