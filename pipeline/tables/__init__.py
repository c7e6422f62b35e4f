"""The output folder and its Parquet tables, which are a view of the store."""
