"""The rules of Othello, which every search shares."""
