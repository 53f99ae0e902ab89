"""Kafka as a source: each message lands exactly once."""
