"""What the template editor does, apart from its web server and its page."""
