"""Pages for people: the report, and the documentation sites."""
