"""The page of `discmax report`, which sums up a run."""
