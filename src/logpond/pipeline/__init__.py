"""From landed days to published ones: pin, transform, validate, publish."""
