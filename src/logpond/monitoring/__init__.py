"""Watching a project: its sources' freshness, notices to people, and metrics for Prometheus."""
