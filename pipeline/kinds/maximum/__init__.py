"""The most discs that a player can have after its Nth move, with both sides cooperating."""
