"""The places that a source's files can be kept in."""

from collections.abc import Iterator
from contextlib import contextmanager

from logpond.errors import SettingsError
from logpond.landing.files import FileStore
from logpond.landing.stores.local import LocalStore
from logpond.project import Project, Source


@contextmanager
def open_store(project: Project, source: Source) -> Iterator[FileStore]:
    scheme, is_address, _ = source.settings.path.partition("://")
    if is_address:
        raise SettingsError(f"Source '{source.name}': {scheme}:// is not a kind of path to read.")
    yield LocalStore(project.root, source.settings.path, project.root / project.settings.warehouse)
