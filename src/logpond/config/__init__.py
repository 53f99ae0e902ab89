"""The settings in `logpond.yml`."""
