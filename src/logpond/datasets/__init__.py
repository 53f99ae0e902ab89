"""The built-in datasets' declarations, and the dbt models that belong to each dataset."""
