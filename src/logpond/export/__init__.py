"""Sending published marts to other databases, and to files."""
