"""How to reach a cluster."""

from logpond.config.section import Section


class HiveSettings(Section):
    pass
