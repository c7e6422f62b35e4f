"""What only the command line does. `cli.py` declares the arguments."""
