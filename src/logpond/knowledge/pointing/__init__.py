"""Makes XPaths from what a person points at on a page, and suggests them unasked."""
