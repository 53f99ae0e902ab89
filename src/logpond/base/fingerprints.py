"""Short, stable names for values, to notice when one changes."""

import json

from xxhash import xxh3_128_hexdigest


def hash_text(text: str) -> str:
    return xxh3_128_hexdigest(text.encode())


def fingerprint(*values: object) -> str:
    return hash_text(json.dumps(values, sort_keys=True, default=str))
