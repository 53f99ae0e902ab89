"""Collecting records from pages with templates, and publishing them as a mart."""
