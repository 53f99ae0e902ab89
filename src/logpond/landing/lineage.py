"""Which of a source's contents are one file that grew, and what became of that file's path."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from logpond.catalog.ledger import contents_by_id
from logpond.catalog.schema import contents, deliveries
from logpond.catalog.withdrawals import WithdrawalRecord, load_withdrawals


@dataclass(frozen=True)
class GrownFile:
    source: str
    # Its contents, in the order that it grew in.
    file_ids: tuple[int, ...]
    # Where the last of them landed from, and every name that any was seen under.
    path: str
    paths: frozenset[str]
    withdrawal: WithdrawalRecord | None

    @property
    def file_id(self) -> int:
        """The last, since the earlier ones may turn out to be the start of another file."""
        return self.file_ids[-1]


class Lineage:
    """One source's files. It must not outlive the transaction."""

    def __init__(self, db: Connection, source: str) -> None:
        self._db, self._source = db, source
        self._withdrawals = load_withdrawals(db, source)
        columns = contents.c["file_id", "parent_id", "path", "length", "continued"]
        rows = db.execute(select(*columns).filter_by(source=source))
        self._contents = {row.file_id: row for row in rows}
        self._children: dict[int, list[int]] = defaultdict(list)
        for row in self._contents.values():
            if row.parent_id in self._contents:
                self._children[row.parent_id].append(row.file_id)
        self._names: dict[int, set[str]] = defaultdict(set)
        self._latest: dict[str, int] = {}
        for row in db.execute(select(deliveries).filter_by(source=source)):
            if row.file_id is not None:
                self._names[row.file_id].add(row.path)
                if not row.superseded:
                    self._latest[row.path] = row.file_id
        self._next = {
            parent: child for parent in self._children if (child := self._grew_into(parent))
        }

    def files(self) -> Iterator[GrownFile]:
        for first in sorted(self._contents.keys() - self._next.values()):
            ids = [first]
            while ids[-1] in self._next:
                ids.append(self._next[ids[-1]])
            withdrawal = self._withdrawals.get(first)
            paths = {name for n in ids for name in (self._contents[n].path, *self._names[n])}
            paths.update(withdrawal.paths if withdrawal else ())
            path = self._contents[ids[-1]].path
            yield GrownFile(self._source, tuple(ids), path, frozenset(paths), withdrawal)

    def is_replaced(self, file: GrownFile) -> bool:
        """One that was seen under another name too may have been rotated, and is not."""
        now = self._latest.get(file.path, file.file_id)
        if len(file.paths) > 1 or now == file.file_id:
            return False
        (content,) = contents_by_id(self._db, [now])
        # An archive that is written again holds its earlier self as a part, and has no parent.
        return not content.ending.joined and file.file_id not in self._ancestors(now)

    def is_cut_back(self, file: GrownFile) -> bool:
        """Whether its path holds one of its earlier versions again."""
        return self._latest.get(file.path) in file.file_ids[:-1]

    def own_ids(self, file: GrownFile) -> tuple[int, ...]:
        """Its contents, less the start that it shares with another file."""
        ids = file.file_ids
        shared = [at for at, n in enumerate(ids[:-1]) if len(self._growths(n)) > 1]
        return ids[max(shared, default=-1) + 1 :]

    def copies(self, file: GrownFile) -> set[int]:
        """Its earlier versions that were left behind under another name."""
        paths = {n: self._contents[n].path for n in file.file_ids[:-1]}
        return {n for n, path in paths.items() if path != file.path and self._latest.get(path) == n}

    def borrowers(self, file: GrownFile) -> set[str]:
        """The paths of the files that start with a part of it, and have only the lines after."""
        return {
            self._contents[child].path
            for n in self.own_ids(file)
            for child in self._children.get(n, ())
            if child not in self._growths(n) and child not in self._withdrawals
        }

    def _growths(self, file_id: int) -> list[int]:
        """A file that continues only a part of a content has that content as its parent too."""
        parent = self._contents[file_id]
        if file_id in self._withdrawals or not parent.continued:
            return []
        children = self._children.get(file_id, ())
        return [n for n in children if self._contents[n].length > parent.length]

    def _grew_into(self, file_id: int) -> int | None:
        path = self._contents[file_id].path
        growths = self._growths(file_id)
        return max(growths, key=lambda n: (self._contents[n].path == path, n), default=None)

    def _ancestors(self, file_id: int) -> Iterator[int]:
        while (file_id := self._contents[file_id].parent_id) in self._contents:
            yield file_id
