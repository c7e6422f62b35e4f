"""The discs that a player ends the game with if both sides play their best."""
