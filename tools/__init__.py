"""Programs for developing Logpond. They are not part of the installed package."""
