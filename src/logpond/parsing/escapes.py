"""Seeing through the ways that logs spell a character: escapes, and other scripts' digits."""

import html
import re
import unicodedata
from functools import lru_cache

# A byte as a URL spells it, once or several times over, or as a web server's log does.
_BYTE = r"(?:%(?:25)*|\\x)"
_NEXT = rf"(?:{_BYTE}[89ab][0-9a-f])"
_SPELLED = (
    rf"{_BYTE}(?:[cd][0-9a-f]{_NEXT}|e[0-9a-f]{_NEXT}{{2}}|[0-9a-f]{{2}})"
    r"|[\\%]u[0-9a-f]{4}|\\[/nrt]|&(?:amp;)?#?[0-9a-z]{2,8};|[^\x00-\x7f]"
)
_IN_JSON = {"/": "/", "n": "\n", "r": "\r", "t": "\t"}
_ONE_SPELLED = re.compile(_SPELLED, re.IGNORECASE | re.ASCII)
_ANY = re.compile(f"{_SPELLED}|.", re.IGNORECASE | re.ASCII | re.DOTALL)


def spellings(text: str) -> list[str]:
    """`text` in pieces that each spell one character."""
    return _ANY.findall(text)


def decoded(text: str) -> str:
    """One plain character for each of the text's `spellings`."""
    return _ONE_SPELLED.sub(lambda found: _plain(found[0]), text)


@lru_cache(maxsize=20_000)
def _plain(spelling: str) -> str:
    if spelling[0] not in "%\\":
        text = html.unescape(spelling.replace("&amp;", "&"))
    elif len(spelling) == 2:
        text = _IN_JSON.get(spelling[1], "")
    elif spelling[1] in "uU":
        text = bytes.fromhex(spelling[2:]).decode("utf-16-be", "replace")
    else:
        pairs = (byte[-2:] for byte in re.split(r"[%\\]", spelling))
        text = bytes.fromhex("".join(pairs)).decode(errors="replace")
    if len(text := unicodedata.normalize("NFKC", text)) != 1:
        return "\ufffd"
    return str(int(text)) if text.isdecimal() else text
