"""The places that a source's files can be kept in."""

from collections.abc import Iterator
from contextlib import contextmanager

from logpond.base.errors import SettingsError, suggest
from logpond.config.project import HasSettings, Source
from logpond.config.remote import SCHEMES
from logpond.storage.local import LocalStore
from logpond.storage.source_files import FileStore


@contextmanager
def open_store(project: HasSettings, source: Source) -> Iterator[FileStore]:
    settings = source.settings
    if settings.address:
        from logpond.storage.addresses import open_remote

        with open_remote(project, settings.address, settings.remote) as store:
            store.max_expansion = settings.max_expansion
            yield store
    elif "://" in settings.path:
        scheme = settings.path.partition("://")[0]
        raise SettingsError(
            f"Source '{source.name}': {scheme}:// is not a kind of path to read. "
            f"{suggest(scheme, SCHEMES)}"
        )
    else:
        local = LocalStore(project.root, settings.path, project.root / project.settings.warehouse)
        local.max_expansion = settings.max_expansion
        yield local
