"""Keeping the settings' secrets out of text that leaves the machine."""

import re
from collections.abc import Iterable, Iterator

from pydantic import BaseModel, SecretStr

# Hiding anything shorter would garble ordinary words.
SHORTEST_SECRET = 5
_PASSWORD_IN_URL = re.compile(r"://[^/:@]*:([^/]+)@")


def without_secrets(settings: BaseModel, text: str) -> str:
    return hide(_secrets(settings), text)


def hide(secrets: Iterable[str], text: str) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "***")
    return text


def _secrets(value: object) -> Iterator[str]:
    match value:
        case SecretStr():
            yield value.get_secret_value()
            yield from _secrets(value.get_secret_value())
        case str():
            yield from _PASSWORD_IN_URL.findall(value)
        case BaseModel():
            yield from _secrets(vars(value))
        case dict():
            yield from _secrets(list(value.values()))
        case list() | tuple():
            for each in value:
                yield from _secrets(each)
