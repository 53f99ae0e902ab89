"""How subscribers' interests are worked out."""

from logpond.config.section import Section


class InterestSettings(Section):
    pass
