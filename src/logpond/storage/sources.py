"""From a source's path and `remote` settings to a store. Nothing connects until it is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from logpond.base.errors import SettingsError, suggest
from logpond.config.connections import Connection, airflow_connection
from logpond.config.project import HasSettings, Source
from logpond.config.remote import HDFS_SCHEMES, SCHEMES, Address, RemoteSettings
from logpond.storage.buckets import BucketStore
from logpond.storage.filesystem import FileSystem, Login
from logpond.storage.local import LocalStore
from logpond.storage.session import Session
from logpond.storage.source_files import FileStore
from logpond.storage.stores import Store

QUIET_SECONDS = 3.0


@contextmanager
def open_store(project: HasSettings, source: Source) -> Iterator[FileStore]:
    with _store(project, source) as store:
        store.max_expansion = source.settings.max_expansion
        store.encoding = source.settings.encoding
        store.may_be_gone = source.is_retired
        yield store


@contextmanager
def _store(project: HasSettings, source: Source) -> Iterator[Store]:
    settings = source.settings
    if settings.address and settings.is_in_bucket:
        address, remote = settings.address, settings.remote
        session = Session(_bucket(project, address, remote), address.server, remote.retries)
        yield BucketStore(session, address, settings.since, may_be_empty=settings.may_be_empty)
    elif settings.address:
        with open_remote(project, settings.address, settings.remote) as store:
            yield store
    elif "://" in settings.path:
        scheme = settings.path.partition("://")[0]
        raise SettingsError(
            f"Source '{source.name}': {scheme}:// is not a kind of path to read. "
            f"{suggest(scheme, SCHEMES)}"
        )
    else:
        yield LocalStore(project.root, settings.path, project.root / project.settings.warehouse)


@contextmanager
def open_remote(project: HasSettings, address: Address, remote: RemoteSettings) -> Iterator[Store]:
    login = _login(project, address, remote, _connection(project, remote))
    if not address.host:
        address = replace(address, host=login.host, port=login.port)
    # HDFS lists no growth until a file is closed, so looking twice would show nothing.
    usual = 0 if address.scheme in HDFS_SCHEMES else QUIET_SECONDS
    quiet = usual if remote.quiet is None else remote.quiet.total_seconds()
    with closing(_file_system(project, address, remote, login)) as files:
        session = Session(files, address.server, remote.retries)
        yield Store(session, address.server, address.path, quiet)


def _bucket(project: HasSettings, address: Address, remote: RemoteSettings) -> FileSystem:
    if address.scheme != "s3":
        from logpond.storage.other_buckets import OtherBucket

        return OtherBucket(address.scheme, address.host)
    from logpond.storage import s3

    connection = _connection(project, remote)
    ca_file = _login(project, address, remote, connection).ca_file
    return s3.S3(address.host, **s3.client_options(remote, connection, ca_file))


def _connection(project: HasSettings, remote: RemoteSettings) -> Connection:
    conn_id = remote.connection
    return airflow_connection(conn_id, project.state_dir) if conn_id else Connection("")


def _login(
    project: HasSettings, address: Address, remote: RemoteSettings, connection: Connection
) -> Login:
    def file(name: str) -> Path | None:
        if not (given := getattr(remote, name) or connection.extra.get(name)):
            return None
        if not (path := project.root / Path(given).expanduser()).is_file():
            raise SettingsError(f"'remote.{name}' is {path}, which is not a file. Fix it.")
        return path

    conn_id = remote.connection
    if conn_id and not (connection.host or address.host):
        raise SettingsError(f"The connection '{conn_id}' has no host. Give it one.")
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


def _file_system(
    project: HasSettings, address: Address, remote: RemoteSettings, login: Login
) -> FileSystem:
    """One for each kind of server. Each is imported only when used, as most need an extra."""
    if address.scheme == "sftp":
        from logpond.storage.sftp import SftpFileSystem

        return SftpFileSystem(login)
    if address.scheme in ("ftp", "ftps"):
        from logpond.storage.ftp import FtpFileSystem

        return FtpFileSystem(login, secure=address.scheme == "ftps")
    from logpond.storage import hdfs

    # The session does the retrying.
    transport = hdfs.Transport(login.timeout, 0, str(login.ca_file) if login.ca_file else None)
    if remote.kerberos and (hive := project.settings.hive).keytab:
        keytab = str(project.root / Path(hive.keytab).expanduser())
        transport = replace(transport, login=hdfs.Negotiate(hdfs.Kerberos(keytab, hive.principal)))
    if remote.connection:
        connect = partial(hdfs.client_for_connection, remote.connection, project.state_dir)
    else:
        url = remote.webhdfs_url or _webhdfs_url(address)
        connect = partial(hdfs.client_for_url, url, login.user, kerberos=remote.kerberos)
    return hdfs.HdfsFileSystem(partial(connect, transport=transport))


def _webhdfs_url(address: Address) -> str:
    scheme, usual = ("https", 9871) if address.scheme == "swebhdfs" else ("http", 9870)
    # The port in an hdfs:// address is for Hadoop's own protocol.
    port = usual if address.scheme == "hdfs" else address.port or usual
    return f"{scheme}://{replace(address, port=port).netloc}"
