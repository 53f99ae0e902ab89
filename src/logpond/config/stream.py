"""The `stream:` block."""

from logpond.config.section import Section


class StreamSettings(Section):
    pass
