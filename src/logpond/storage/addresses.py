"""From a source's address and `remote` settings to a store. Nothing connects until it is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from logpond.base.errors import SettingsError
from logpond.config.connections import Connection, airflow_connection
from logpond.config.project import HasSettings
from logpond.config.remote import HDFS_SCHEMES, Address, RemoteSettings
from logpond.storage.remote import RemoteStore
from logpond.storage.server import Login, Server
from logpond.storage.session import Session

QUIET_SECONDS = 3.0


@contextmanager
def open_remote(
    project: HasSettings, address: Address, remote: RemoteSettings
) -> Iterator[RemoteStore]:
    connection = Connection("")
    if remote.connection:
        connection = airflow_connection(remote.connection, project.state_dir)
    login = _login(project, address, remote, connection)
    if not address.host:
        address = replace(address, host=login.host, port=login.port)
    # HDFS lists no growth until a file is closed, so looking twice would show nothing.
    usual = 0 if address.scheme in HDFS_SCHEMES else QUIET_SECONDS
    quiet = usual if remote.quiet is None else remote.quiet.total_seconds()
    with closing(_server(project, address, remote, login)) as server:
        session = Session(server, address.server, remote.retries)
        yield RemoteStore(session, address.server, address.path, quiet)


def _login(
    project: HasSettings, address: Address, remote: RemoteSettings, connection: Connection
) -> Login:
    def file(name: str) -> Path | None:
        if not (given := getattr(remote, name) or connection.extra.get(name)):
            return None
        if not (path := project.root / Path(given).expanduser()).is_file():
            raise SettingsError(f"'remote.{name}' is {path}, which is not a file. Mend it.")
        return path

    if remote.connection and not (connection.host or address.host):
        raise SettingsError(f"The connection '{remote.connection}' has no host. Give it one.")
    password = remote.password.get_secret_value() if remote.password else address.password
    return Login(
        host=connection.host or address.host,
        port=connection.port or address.port,
        user=connection.login or remote.user or address.user,
        password=connection.password or password,
        timeout=remote.timeout.total_seconds(),
        ca_file=file("ca_file"),
        key_file=file("key_file"),
        known_hosts=file("known_hosts"),
        host_key=remote.host_key or connection.extra.get("host_key"),
    )


def _server(project: HasSettings, address: Address, remote: RemoteSettings, login: Login) -> Server:
    if address.scheme == "sftp":
        from logpond.storage.sftp import SftpServer

        return SftpServer(login)
    if address.scheme in ("ftp", "ftps"):
        from logpond.storage.ftp import FtpServer

        return FtpServer(login, secure=address.scheme == "ftps")
    from logpond.storage import webhdfs
    from logpond.storage.hdfs_source import HdfsServer

    # The session does the retrying.
    transport = webhdfs.Transport(login.timeout, 0, str(login.ca_file) if login.ca_file else None)
    if conn_id := remote.connection:
        return HdfsServer(
            lambda: webhdfs.client_for_connection(conn_id, project.state_dir, transport=transport)
        )
    url = remote.webhdfs_url or _webhdfs_url(address)
    return HdfsServer(
        lambda: webhdfs.client_for_url(
            url, login.user, kerberos=remote.kerberos, transport=transport
        )
    )


def _webhdfs_url(address: Address) -> str:
    scheme, usual = ("https", 9871) if address.scheme == "swebhdfs" else ("http", 9870)
    # The port in an hdfs:// address is for Hadoop's own protocol.
    port = usual if address.scheme == "hdfs" else address.port or usual
    return f"{scheme}://{replace(address, port=port).netloc}"
