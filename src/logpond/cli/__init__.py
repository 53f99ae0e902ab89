"""The `logpond` command. Heavy libraries are imported inside commands, so that it starts fast."""
