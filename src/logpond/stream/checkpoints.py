"""How far live events have been published. These are the consumer group's own offsets."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True, order=True)
class Checkpoint:
    offset: int
    # Messages from here on are read again, unpublished, to restore what thinning remembers.
    recall_from: int

    def metadata(self, topic_id: str) -> str:
        return f"{topic_id} {self.recall_from}"

    @classmethod
    def committed(cls, offset: int, metadata: str | None, topic_id: str) -> Self | None:
        """None if it belongs to an earlier life of the topic. Kafka's tools write no metadata."""
        owner, _, recall_from = (metadata or "").partition(" ")
        if not recall_from.isdecimal():
            return cls(offset, offset)
        return cls(offset, int(recall_from)) if owner == topic_id else None

    def within(self, held: range) -> Self:
        offset = min(max(self.offset, held.start), held.stop)
        return type(self)(offset, min(max(self.recall_from, held.start), offset))
