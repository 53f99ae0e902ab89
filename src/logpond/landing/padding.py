"""Contents that the ledger knows with the NULs at their end, as Logpond once recorded them.

Each is given the identity of its text alone when its file is next seen, grown or not. Otherwise
that file would look new.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from xxhash import xxh3_128

from logpond.base.errors import SourceError
from logpond.catalog import ledger
from logpond.catalog.database import HasCatalog, counter, mark, set_mark
from logpond.catalog.ledger import Content
from logpond.landing.identity import Sighting, heads_of
from logpond.landing.parts import HEAD_LENGTHS
from logpond.landing.reading import FileChangedError, nuls, read_blocks
from logpond.storage.source_files import FileStore

_MARK = "last file that may be padded"


def unpad_contents(
    project: HasCatalog, source: str, store: FileStore, sightings: Sequence[Sighting]
) -> None:
    with project.catalog.write() as db:
        if (last := mark(db, _MARK)) is None:
            set_mark(db, _MARK, last := str(counter(db, "file")))
        # The NULs were a last line with no newline, and so are unsettled.
        padded = ledger.unsettled_contents(db, source, int(last))
    by_path, by_head = defaultdict(list), defaultdict(list)
    for content in padded:
        by_path[content.path].append(content)
        by_head[content.head].append(content)
    for seen in sightings if padded else ():
        # Reading it for the landing reports what is wrong with it.
        with suppress(FileChangedError, SourceError):
            start = b"".join(read_blocks(store, seen.file.path, HEAD_LENGTHS[-1]))
            # A text that is shorter than the longest head has NULs in its head.
            lines = start.count(b"\n") + 1
            short = (each for each in by_path[seen.file.path] if _last_line(each) <= lines)
            heads = heads_of(start.ljust(HEAD_LENGTHS[-1], b"\0"))
            alike = (each for head in heads for each in by_head[head])
            for content in {each.file_id: each for each in (*short, *alike)}.values():
                blocks = read_blocks(store, seen.file.path, content.length)
                if text := _text_before_nuls(blocks, content):
                    with project.catalog.write() as db:
                        head = heads_of(start[: text[0]])[-1]
                        ledger.set_identity(db, content.file_id, head, *text)


def _last_line(content: Content) -> int:
    ending = content.ending
    return ending.unsettled_from + sum(tally.records_read for tally in ending.unsettled) - 1


def _text_before_nuls(blocks: Iterable[bytes], content: Content) -> tuple[int, str] | None:
    for length, digester in _possible_ends(blocks, _last_line(content)):
        padded = digester.copy()
        for block in nuls(content.length - length):
            padded.update(block)
        if 0 < length < content.length and padded.hexdigest() == content.digest:
            return length, digester.hexdigest()
    return None


def _possible_ends(blocks: Iterable[bytes], line_no: int) -> Iterator[tuple[int, xxh3_128]]:
    """The length and digest of the text before this line, and up to each of its first bytes."""
    digester, length, before, tries = xxh3_128(), 0, line_no - 1, HEAD_LENGTHS[-1]
    for block in blocks:
        *whole_lines, rest = block.split(b"\n", before)
        before -= len(whole_lines)
        done = len(block) if before else len(block) - len(rest)
        digester.update(block[:done])
        length += done
        for at in range(done, len(block)):
            yield length, digester
            if not (tries := tries - 1) or block[at : at + 1] == b"\n":
                return
            digester.update(block[at : at + 1])
            length += 1
    yield length, digester
