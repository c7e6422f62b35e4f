"""A second witness: the rules of Othello as a formula, for a SAT solver. See docs/proofs.md."""
