"""The keyed hash that can stand in for subscriber ids, device ids and client addresses."""

import hmac
import re
from collections.abc import Collection
from dataclasses import dataclass, field

HASH_BYTES = 16
_HASH = re.compile(f"[0-9a-f]{{{2 * HASH_BYTES}}}")


@dataclass(frozen=True)
class Pseudonyms:
    """With no key, every id stands for itself."""

    key: bytes | None = field(default=None, repr=False)

    def of(self, value: str) -> str:
        if self.key is None:
            return value
        return hmac.digest(self.key, value.encode(), "sha256")[:HASH_BYTES].hex()

    def as_stored(self, spellings: Collection[str]) -> set[str]:
        """What tables hold for an id that someone typed, who may have copied it from one."""
        return {*map(self.of, spellings), *filter(_HASH.fullmatch, spellings)}
