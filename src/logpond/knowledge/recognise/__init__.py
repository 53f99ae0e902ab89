"""Recognises what a page is about: by a site's template, or by a text classifier."""
