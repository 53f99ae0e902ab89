"""Personal data: keyed hashes in place of ids, and erasing a person."""
