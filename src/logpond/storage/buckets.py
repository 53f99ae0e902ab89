"""A source's objects in a bucket, where a folder is only what keys start with."""

import re
from datetime import date
from functools import cached_property
from posixpath import split

from logpond.base.errors import SourceError
from logpond.config.remote import Address
from logpond.storage.filesystem import Entry
from logpond.storage.session import Session
from logpond.storage.source_files import WILDCARD
from logpond.storage.stores import Globs, Store

# A load balancer writes these to check that it may.
NOT_LOGS = ("ELBAccessLogTestFile", "ELBConnectionLogTestFile")


class BucketStore(Store):
    def __init__(
        self, session: Session, address: Address, since: date | None, *, may_be_empty: bool
    ) -> None:
        # An object appears whole, so there is no upload to wait for.
        super().__init__(session, address.server, address.path, quiet_seconds=0)
        self._is_folder = address.path.endswith("/") or bool(self._glob)
        self._since = since
        self._may_be_empty = may_be_empty
        # So that `logs/web` never takes in the folder `logs/web-staging`.
        self._objects_only = False

    @cached_property
    def _layout(self) -> tuple[str, Globs, str | None]:
        """A path that is neither a folder nor an object is the start of objects' names."""
        folder, start = split(self._base)
        try:
            if found := self._session.stat(self._base):
                if not found.is_folder:
                    return folder.rstrip("/") + "/", frozenset([(start, *self._glob)]), None
            elif not self._is_folder and self._has_objects(folder, start):
                self._objects_only = True
                return folder.rstrip("/") + "/", frozenset([(f"{start}*",)]), None
            # A folder goes with its last object. A bucket does not.
            elif not (self.may_be_gone or (self._may_be_empty and self._session.stat("/"))):
                raise SourceError(self._missing())
        except OSError as error:
            raise SourceError(self._unreadable(self._base, error.strerror or error)) from None
        return self._base.rstrip("/") + "/", frozenset([self._glob]), None

    def _has_objects(self, folder: str, start: str) -> bool:
        try:
            entries = self._session.search(folder.rstrip("/") + "/", start, self._since)
        except FileNotFoundError:
            return False
        return any(not each.is_folder and each.name.startswith(start) for each in entries)

    def _list(self, folder: str, globs: Globs) -> list[Entry]:
        starts = {WILDCARD.split(glob[0])[0] if glob else "" for glob in globs}
        start = starts.pop() if len(starts) == 1 else ""
        return [
            entry
            for entry in self._session.search(folder, start, self._since)
            if entry.name not in NOT_LOGS and not (entry.is_folder and self._objects_only)
        ]

    def _is_garbled(self, folder: str, entry: Entry) -> bool:
        return bool(re.search("[\r\n]", entry.name))

    def _missing(self) -> str:
        return (
            f"There is no object in {self.root}. Fix the source's 'path', where a * stands for "
            "the rest of a folder's name. If its logs are yet to come, or are removed after "
            "landing, give the source 'may_be_empty: true'."
        )
