"""What the ways in call: a project with its features plugged in."""
