"""The warehouse's files on HDFS."""

from collections.abc import Callable
from functools import cached_property

from logpond.base.retries import Result
from logpond.storage import hdfs
from logpond.storage.remote_warehouse import RemoteStorage
from logpond.storage.warehouse_files import BUILDS, STAGING


class HdfsStorage(RemoteStorage):
    _server, _address = "HDFS", "hive.webhdfs"
    _is_restricted = False

    @cached_property
    def _files(self) -> hdfs.HdfsFileSystem:  # type: ignore[override]
        return hdfs.HdfsFileSystem(self._connect, ("hive.ca_file", "hive.auth"))

    def restrict(self) -> None:
        """Let only the reader group into the warehouse, and keep it out of work in progress.

        On HDFS, whatever is created in a folder takes that folder's group.
        """
        group = self._settings().reader_group
        if self._is_restricted or not group:
            return

        def close(full: str) -> None:
            self._files.mkdir(full)
            self._files.chown(full, group=group)
            self._files.chmod(full, "750" if full == self._full("") else "700")

        for folder in ("", STAGING, BUILDS):
            self._call("set the group of", folder, close)
        self._is_restricted = True

    def call(self, verb: str, path: str, action: Callable[[hdfs.Client, str], Result]) -> Result:
        """Run `action` with the bare client, on a path in the warehouse or an absolute one."""

        def with_client(full: str) -> Result:
            with self._files.connected(to_write=True) as client:
                return action(client, full)

        return self._call(verb, path, with_client)

    def _connect(self) -> hdfs.Client:
        hive = self._settings()
        transport = hdfs.Transport(hive.timeout.total_seconds(), 0, hive.ca_file)
        if conn_id := hive.webhdfs_connection:
            return hdfs.client_for_connection(conn_id, self._state_dir, transport=transport)
        return hdfs.client_for_url(
            hive.webhdfs, hive.user, kerberos=hive.auth == "KERBEROS", transport=transport
        )
