"""The keyed hash that can stand in for subscriber ids, device ids and client addresses."""

import hmac
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from pydantic import SecretStr

from logpond.config.phone_numbers import PhoneNumbering, phone_numbering

# Phone numbers are few enough to try them all, so only the key's length protects them.
SHORTEST_KEY = 16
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


@dataclass(frozen=True)
class SubscriberIds(PhoneNumbering):
    """From an id that someone typed to the one in the tables: one spelling, then the hash."""

    pseudonyms: Pseudonyms = field(default_factory=Pseudonyms)

    def stored_as(self, typed: str) -> set[str]:
        """Every value that tables may hold for a subscriber."""
        return self.pseudonyms.as_stored(self.all_spellings(typed))


def subscriber_ids(
    country: str | None, origin: object, hash_key: SecretStr | None = None
) -> SubscriberIds:
    phones = phone_numbering(country, origin)
    key = hash_key.get_secret_value().encode() if hash_key else None
    return SubscriberIds(phones.prefixed, phones.code, Pseudonyms(key))
