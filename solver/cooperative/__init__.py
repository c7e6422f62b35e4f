"""The search in which both sides cooperate. See docs/search.md."""
