"""A seeded sample project."""
