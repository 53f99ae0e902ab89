"""From log files to typed Parquet, partitioned by the day each record happened."""
