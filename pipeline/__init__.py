"""The batch job: folders of boards in, Parquet tables out."""
