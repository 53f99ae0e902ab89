"""What a build of calls reads besides the logs."""

from sqlalchemy import Connection

from logpond.calls.contacts import read_contacts
from logpond.config.project import HasSettings
from logpond.pipeline.plugins import ProvidesReferences, Reference, ReferenceSet, input_table


def _contacts(project: HasSettings, _: Connection) -> list[dict[str, str]]:
    files = project.settings.reference
    if files.contacts is None:
        return []
    names = read_contacts(project.root / files.contacts, files.encoding, project.numbering)
    stored = project.pseudonyms.of
    return [{"phone": stored(phone), "name": name} for phone, name in names.items()]


REFERENCES = ReferenceSet(
    "call", tables=(Reference(input_table("contacts", "phone", "name"), _contacts),)
)


class Contacts(ProvidesReferences):
    def references(self) -> ReferenceSet:
        return REFERENCES
