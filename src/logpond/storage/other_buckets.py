"""Google Cloud Storage and Azure, through fsspec's own back ends and their own settings."""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import fsspec

from logpond.base.errors import SettingsError
from logpond.storage.filesystem import FileSystem, Info

PACKAGES = {"gs": "gcsfs", "abfs": "adlfs"}


class OtherBucket(FileSystem):
    """A path is a key with a `/` before it."""

    def __init__(self, scheme: str, bucket: str) -> None:
        super().__init__()
        try:
            self._class = fsspec.get_filesystem_class(scheme)
        except ImportError:
            raise SettingsError(
                f"{scheme}:// needs another library. Install {PACKAGES[scheme]}."
            ) from None
        # Azure's may be container@account.dfs.core.windows.net.
        self._bucket = bucket.partition("@")[0]
        self._options = self._class._get_kwargs_from_urls(f"{scheme}://{bucket}/")

    @cached_property
    def _files(self) -> Any:
        return self._class(**self._options, skip_instance_cache=True, use_listings_cache=False)

    def info(self, path: str, **_: Any) -> Info:
        with _as_os_errors():
            return self._ours(self._files.info(self._bucket + path))

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Any]:
        with _as_os_errors():
            listed = list(map(self._ours, self._files.ls(self._bucket + path, detail=True)))
        return listed if detail else [info["name"] for info in listed]

    def read(self, path: str, offset: int) -> Generator[bytes]:
        with _as_os_errors():
            yield from super().read(path, offset)

    def _open(self, path: str, **_: Any) -> Any:
        return self._files.open(self._bucket + path)

    def _ours(self, info: Info) -> Info:
        ours = {**info, "name": info["name"].strip("/").removeprefix(self._bucket)}
        if info["type"] == "file":
            # gcsfs lists the first of these, and adlfs the second.
            time = info.get("mtime") or info.get("last_modified")
            ours["mtime"] = (time or self._files.modified(info["name"])).timestamp()
        return ours


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """Each library has errors of its own. A URL in one may have a signature in its query."""
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:
        said = re.sub(r"\?\S+", "", str(error).partition("\n")[0]) or type(error).__name__
        raise (ConnectionError if isinstance(error, ConnectionError) else OSError)(said) from None
