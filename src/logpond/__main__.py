"""`python -m logpond` is the `logpond` command."""

from logpond.cli.main import main

main()
