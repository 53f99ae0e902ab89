"""A web server's own log setting, compiled to a format."""
