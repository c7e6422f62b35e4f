"""What every search shares with its callers: questions, and what is known of them."""
