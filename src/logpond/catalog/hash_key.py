"""A warehouse keeps the hash key that it began with. Under two keys, one person would be two."""

from sqlalchemy import Connection

from logpond.base.errors import SettingsError
from logpond.catalog.database import Catalog, counter, mark, set_mark
from logpond.config.subscriber_ids import SubscriberIds

_MARK = "hash key"
_NO_KEY = "none"


def refuse_another_key(catalog: Catalog, numbering: SubscriberIds) -> None:
    # A number is hashed as `country` spells it, so under a key the country cannot change either.
    given = numbering.pseudonyms.of(f"+{numbering.code}") if numbering.pseudonyms.key else _NO_KEY
    with catalog.read() as db:
        if _in_use(db) == given:
            return
    with catalog.write() as db:
        if not (counter(db, "file") or counter(db, "erasure")):
            set_mark(db, _MARK, given)
        elif _in_use(db) != given:
            began = "no key" if _in_use(db) == _NO_KEY else "another key, or another 'country'"
            raise SettingsError(
                f"'privacy.hash_key' does not fit this warehouse, which began with {began}. "
                "Put the setting back, or land the logs again in a new project."
            )


def _in_use(db: Connection) -> str:
    return mark(db, _MARK) or _NO_KEY
