"""The search: from a board, the most discs that a player can have after N moves, both sides cooperating."""

from .answer import Answer, solve

__all__ = ["Answer", "solve"]
