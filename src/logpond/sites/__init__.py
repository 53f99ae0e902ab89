"""What the site marts need that SQL cannot work out: robots, browsers, campaigns, countries."""
