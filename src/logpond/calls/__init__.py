"""Call records: phone numbers, contacts and look-ups."""
