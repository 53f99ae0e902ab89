"""The database of record: files seen, day states, check results and the knowledge base."""
