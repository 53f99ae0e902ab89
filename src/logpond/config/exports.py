"""A database that published marts are sent to."""

from logpond.config.section import Section


class ExportSettings(Section):
    pass
