"""UTF-16 becomes UTF-8 as it is read, since landing finds lines and headers in bytes."""

import codecs
from collections.abc import Iterator
from functools import partial
from typing import IO

from logpond.base.byte_streams import as_file
from logpond.base.errors import SourceError
from logpond.config.formats import UNDECODED

PIECE_BYTES = 8192


def _mark_code_unit(error: UnicodeError) -> tuple[str, int]:
    """The mark makes its line a reject."""
    assert isinstance(error, UnicodeDecodeError)
    units = error.object[error.start : error.end]
    return UNDECODED + "".join(f"\\x{byte:02x}" for byte in units), error.end


codecs.register_error("logpond.mark_code_unit", _mark_code_unit)


def message_as_utf8(message: bytes, encoding: str) -> bytes:
    return message.decode(encoding, "logpond.mark_code_unit").encode()


def file_as_utf8(file: IO[bytes], encoding: str, path: str) -> IO[bytes]:
    return as_file(_pieces(file, encoding, path))


def _pieces(file: IO[bytes], encoding: str, path: str) -> Iterator[bytes]:
    # It is never flushed: half a character at the end waits for the file to grow.
    decoder = codecs.getincrementaldecoder(encoding)("logpond.mark_code_unit")
    for piece in iter(partial(file.read, PIECE_BYTES), b""):
        try:
            text = decoder.decode(piece)
        except UnicodeError:
            raise SourceError(
                f"{path} does not start with UTF-16's byte order mark. None of it was landed. "
                "Set the source's 'encoding' to utf-16-le, utf-16-be or whatever the file is in, "
                "or leave it out with 'exclude'."
            ) from None
        # Files that were joined keep their byte order marks, and must still be recognised.
        yield text.replace("\ufeff", "").encode()
