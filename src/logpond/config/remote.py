"""How to reach a source's server."""

from logpond.config.section import Section


class RemoteSettings(Section):
    pass
