"""What the DAGs and the plugin need beyond the pipeline's own functions."""
