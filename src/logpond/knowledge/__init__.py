"""The knowledge base that says what a URL is about."""
