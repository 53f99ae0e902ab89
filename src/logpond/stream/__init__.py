"""Kafka sources: landing each record exactly once, and publishing live events."""
