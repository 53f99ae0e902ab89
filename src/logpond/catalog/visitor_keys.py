"""The keys behind the hashes in the site marts. Without one, trying every address undoes them."""

import hmac
import secrets
from collections.abc import Collection
from hashlib import sha256

from logpond.catalog.database import HasCatalog, mark, set_mark

_MARK = "visitor keys"
HEX_DIGITS = 32


def visitor_key(project: HasCatalog) -> str:
    """One that follows from the settings, or else the last one used, or else a random one.

    The catalog keeps them all, so that an erasure reaches days that were built with an older one.
    """
    secret = project.settings.site.visitor_key or project.settings.privacy.hash_key
    with project.catalog.write() as db:
        used = (mark(db, _MARK) or "").split()
        if secret:
            # The catalog must not hold the key that hides the landed ids.
            digest = hmac.digest(secret.get_secret_value().encode(), b"\0visitors", "sha256")
            key = digest.hex()[:HEX_DIGITS]
        else:
            key = used[-1] if used else secrets.token_hex(HEX_DIGITS // 2)
        if used[-1:] != [key]:
            set_mark(db, _MARK, " ".join([*(each for each in used if each != key), key]))
    return key


def subscriber_hashes(project: HasCatalog, subscribers: Collection[str]) -> set[str]:
    """What `subscriber_hash` may hold for them. The model `page_views` says the same in SQL."""
    with project.catalog.read() as db:
        keys = (mark(db, _MARK) or "").split()
    return {
        sha256((key + subscriber).encode()).hexdigest()[:HEX_DIGITS]
        for key in keys
        for subscriber in subscribers
    }
