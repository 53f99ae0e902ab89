"""SFTP. The server must show a host key that we already know. It needs the `sftp` extra."""

import logging
import posixpath
import socket
import stat
from collections.abc import Container, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from logpond.base.errors import SettingsError
from logpond.storage.filesystem import FileSystem, Info, Login, RefusedError

try:
    import paramiko
    from fsspec.implementations.sftp import SFTPFileSystem
    from paramiko.hostkeys import HostKeyEntry, InvalidHostKey
    from paramiko.pkey import UnknownKeyType
except ImportError:
    raise SettingsError("sftp:// needs another library. Install logpond[sftp].") from None

# It prints a traceback for each dropped connection, which we report ourselves.
logging.getLogger("paramiko").addHandler(logging.NullHandler())

# Requests for one window are all sent at once. The first is small, as most reads are a glance.
FIRST_WINDOW_BYTES = 32 * 1024
LARGEST_WINDOW_BYTES = 4 * 1024**2


class _RefuseUnknown(paramiko.MissingHostKeyPolicy):
    def __init__(self, revoked: Container[str]) -> None:
        self._revoked = revoked

    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        if key.get_base64() in self._revoked:
            raise RefusedError(
                f"its host key ({key.get_name()} {key.fingerprint}) is marked @revoked in "
                "known_hosts. Ask the server's owner for a new one."
            )
        raise RefusedError(
            f"its host key is not known ({key.get_name()} {key.fingerprint}). Check that with the "
            "server's owner, then add it to ~/.ssh/known_hosts or give it as 'remote.host_key'."
        )


class SftpFileSystem(FileSystem, SFTPFileSystem):  # type: ignore[misc]
    """fsspec's own trusts any host key, waits for ever, and does not follow links."""

    def __init__(self, login: Login) -> None:
        super(SFTPFileSystem, self).__init__()  # Its own would connect at once.
        self._login = login
        self.client = paramiko.SSHClient()
        self.ftp: paramiko.SFTPClient | None = None

    def info(self, path: str, **_: Any) -> Info:
        with self._connected() as sftp:
            info = _described(path, sftp.stat(path))
            if info["type"] == "directory":
                info["identity"] = sftp.normalize(path)
            return info

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Any]:
        with self._connected() as sftp:
            listed = {posixpath.join(path, each.filename): each for each in sftp.listdir_attr(path)}
            if not listed:
                # OpenSSH lists a folder as empty if its names may be read but not looked up.
                sftp.stat(posixpath.join(path, "."))
        return [self._followed(*each) for each in listed.items()] if detail else list(listed)

    def read(self, path: str, offset: int) -> Generator[bytes]:
        with self._connected() as sftp, sftp.open(path, "rb") as file:
            size, window = file.stat().st_size or 0, FIRST_WINDOW_BYTES
            while offset < size:
                (piece,) = file.readv([(offset, min(window, size - offset))])
                if not piece:
                    return
                yield piece
                offset, window = offset + len(piece), min(window * 4, LARGEST_WINDOW_BYTES)

    def close(self) -> None:
        self.client.close()
        self.ftp = None

    def _followed(self, path: str, found: paramiko.SFTPAttributes) -> Info:
        try:
            return self.info(path) if stat.S_ISLNK(found.st_mode or 0) else _described(path, found)
        except (FileNotFoundError, PermissionError) as error:
            return {"name": path, "type": "link", "problem": f"it is a link ({error.strerror})"}

    @contextmanager
    def _connected(self) -> Iterator[paramiko.SFTPClient]:
        try:
            yield self.ftp or self._connect()
        except UnicodeDecodeError:
            raise OSError("a name in it is not UTF-8, and must be changed") from None
        except (OSError, EOFError, paramiko.SSHException, paramiko.SFTPError) as error:
            # The server's own refusals are OSErrors too, but they leave the channel open.
            channel = self.ftp and self.ftp.get_channel()
            answered = isinstance(error, OSError) and not isinstance(error, TimeoutError)
            if answered and channel and not channel.closed:
                raise
            self.close()
            raise ConnectionError(str(error) or "the server stopped answering") from None

    def _connect(self) -> paramiko.SFTPClient:
        login, port = self._login, self._login.port or 22
        self.client = _trusting(login, login.host if port == 22 else f"[{login.host}]:{port}")
        key = _private_key(login)
        own_keys = not (login.password or key)
        try:
            self.client.connect(
                login.host,
                port,
                login.user,
                login.password,
                pkey=key,
                allow_agent=own_keys,
                look_for_keys=own_keys,
                timeout=login.timeout,
                banner_timeout=login.timeout,
                auth_timeout=login.timeout,
                channel_timeout=login.timeout,
            )
        except paramiko.BadHostKeyException as error:
            raise RefusedError(
                f"its host key is {error.key.fingerprint}, not the known "
                f"{error.expected_key.fingerprint}. Ask the server's owner whether it was changed."
            ) from None
        except paramiko.AuthenticationException as error:
            raise RefusedError(
                f"the login was refused ({error}). Check the user, and the password or key."
            ) from None
        transport = self.client.get_transport()
        assert transport
        # Small requests would otherwise each wait for the last one's acknowledgement.
        if isinstance(transport.sock, socket.socket):
            transport.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        channel = transport.open_session(timeout=login.timeout)
        channel.settimeout(login.timeout)
        channel.invoke_subsystem("sftp")
        self.ftp = paramiko.SFTPClient(channel)
        return self.ftp


def _trusting(login: Login, host: str) -> paramiko.SSHClient:
    client = paramiko.SSHClient()
    known_hosts = login.known_hosts or Path("~/.ssh/known_hosts").expanduser()
    try:
        lines = known_hosts.read_text("utf-8-sig", errors="replace").splitlines()
    except (FileNotFoundError, NotADirectoryError):
        lines = []
    except OSError as error:
        raise RefusedError(
            f"{known_hosts} cannot be read: {error.strerror}. Check its permissions, or name "
            "another file as 'remote.known_hosts'."
        ) from None
    # A key that is revoked for one host is trusted for none.
    revoked = {words[3] for words in map(str.split, lines) if words[3:] and words[0] == "@revoked"}
    client.set_missing_host_key_policy(_RefuseUnknown(revoked))
    if login.host_key:
        if not (entry := _known_host(f"{host} {login.host_key}")):
            raise RefusedError("'host_key' is not a public key such as 'ssh-ed25519 AAAAC3Nz...'.")
        entries = [entry]
    else:
        entries = list(filter(None, (_known_host(" ".join(line.split())) for line in lines)))
    for entry in (each for each in entries if each.key.get_base64() not in revoked):
        for name in entry.hostnames:
            client.get_host_keys().add(name, entry.key.get_name(), entry.key)
    return client


def _known_host(line: str) -> HostKeyEntry | None:
    """None for what paramiko cannot read, such as a line about a certificate authority."""
    try:
        return None if line.startswith(("#", "@")) else HostKeyEntry.from_line(line.strip())
    except (InvalidHostKey, paramiko.SSHException, ValueError):
        return None


def _private_key(login: Login) -> paramiko.PKey | None:
    if login.key_file is None:
        return None
    try:
        try:
            return paramiko.PKey.from_path(login.key_file)
        except TypeError:
            # Its annotation says text, but it hands this on to a library that takes only bytes.
            passphrase = (login.password or "").encode()
            return paramiko.PKey.from_path(login.key_file, passphrase)  # type: ignore[arg-type]
    except (OSError, TypeError, ValueError, paramiko.SSHException, UnknownKeyType):
        raise RefusedError(
            f"{login.key_file} cannot be read as a private key. If it has a passphrase, give "
            "that as the password."
        ) from None


def _described(path: str, found: paramiko.SFTPAttributes) -> Info:
    """A server may leave any of these out."""
    kinds = {stat.S_IFDIR: "directory", stat.S_IFREG: "file"}
    kind = kinds.get(stat.S_IFMT(found.st_mode or stat.S_IFREG), "other")
    return {"name": path, "type": kind, "size": found.st_size or 0, "mtime": found.st_mtime or 0}
