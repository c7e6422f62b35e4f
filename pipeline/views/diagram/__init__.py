"""One result as text or as a picture."""
