"""The output folder: its tables, and the answers behind them."""
