"""How far a source has landed in each partition. The catalog is the truth, not Kafka's group."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from logpond.base.errors import LogpondError
from logpond.catalog import schema
from logpond.catalog.database import insert

# An offset for each partition, by its number.
Offsets = dict[int, int]
# A stretch of offsets for each partition. Not every offset is a message.
Spans = dict[int, range]


class OffsetsMovedError(LogpondError):
    """The catalog's offset is not the one that a landing began from."""

    def __init__(self, partition: int) -> None:
        super().__init__(
            f"Another process moved the offset of partition {partition}. Nothing is lost or "
            "repeated: run again."
        )


@dataclass(frozen=True)
class LandedOffsets:
    """One source's offsets in one life of its topic."""

    source: str
    topic_id: str

    def load(self, db: Connection) -> Offsets:
        rows = db.execute(select(schema.kafka_offsets).filter_by(**vars(self)))
        return {row.partition_no: row.next_offset for row in rows}

    def open(self, db: Connection, starts: Offsets) -> None:
        rows = [
            vars(self) | {"partition_no": partition, "next_offset": offset, "lost": 0}
            for partition, offset in starts.items()
        ]
        insert(db, schema.kafka_offsets, rows)

    def move(self, db: Connection, partition: int, old: int, new: int, lost: int = 0) -> None:
        """Compare and set. If the offset is no longer `old`, the whole transaction is undone."""
        moved = db.execute(
            schema.kafka_offsets.update()
            .filter_by(**vars(self), partition_no=partition, next_offset=old)
            .values(next_offset=new, lost=schema.kafka_offsets.c.lost + lost)
        )
        if moved.rowcount != 1:
            raise OffsetsMovedError(partition)

    def note_landing(self, db: Connection, file_id: int, spans: Spans) -> None:
        starts = [[partition, span.start] for partition, span in spans.items()]
        insert(db, schema.kafka_landings, [vars(self) | {"file_id": file_id, "starts": starts}])

    def landings(self, db: Connection) -> dict[int, Offsets]:
        """Where each landing began, by its file id, oldest first."""
        query = select(schema.kafka_landings).filter_by(**vars(self)).order_by("file_id")
        return {row.file_id: dict(row.starts) for row in db.execute(query)}

    def follows_another_topic(self, db: Connection) -> bool:
        known = select(schema.kafka_offsets).filter_by(source=self.source)
        return (
            db.execute(known.where(schema.kafka_offsets.c.topic_id != self.topic_id)).first()
            is not None
        )


def lost_offsets(db: Connection, source: str) -> int:
    return int(
        db.scalar(select(func.sum(schema.kafka_offsets.c.lost)).filter_by(source=source)) or 0
    )


def rereadable(landings: Mapping[int, Offsets], held: Spans) -> tuple[list[int], Offsets]:
    """The newest landings that the topic still holds whole, and where the first of them began."""
    file_ids: list[int] = []
    earliest: Offsets = {}
    for file_id, starts in reversed(list(landings.items())):
        if any(offset < held[partition].start for partition, offset in starts.items()):
            break
        file_ids.append(file_id)
        earliest |= starts
    return file_ids, earliest
