"""FTP, and FTPS in its explicit form (AUTH TLS)."""

import ftplib
import posixpath
import socket
import ssl
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from fsspec.implementations.ftp import FTPFileSystem

from logpond.storage.filesystem import PIECE_BYTES, FileSystem, Info, Login, RefusedError

# The replies of a server that does not have a command.
UNKNOWN_COMMAND = ("500", "502", "504")


class _SessionKeepingFtp(ftplib.FTP_TLS):
    """vsftpd and FileZilla take only data connections that resume the control's TLS session."""

    def ntransfercmd(self, cmd: str, rest: Any = None) -> tuple[socket.socket, int | None]:
        data, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        session = self.sock.session
        return self.context.wrap_socket(data, server_hostname=self.host, session=session), size


class FtpFileSystem(FileSystem, FTPFileSystem):  # type: ignore[misc]
    """fsspec's own checks no certificate, and takes every refusal for "no such file"."""

    def __init__(self, login: Login, *, secure: bool) -> None:
        super(FTPFileSystem, self).__init__()  # Its own would connect at once.
        self._login = login
        self._secure = secure
        self._has_mlsd = True
        self.ftp: ftplib.FTP | None = None

    def info(self, path: str, **_: Any) -> Info:
        """FTP says 550 both for "no such file" and for "no access", so the folder is asked."""
        with self._connected() as ftp:
            info = _look_up(ftp, path)
        if "problem" not in info:
            return info
        folder, name = posixpath.split(path)
        if folder == path or (self.isdir(folder) and name in self.names(folder)):
            raise OSError(info["problem"])
        raise FileNotFoundError(path)

    def ls(self, path: str, detail: bool = True, **_: Any) -> list[Any]:
        with self._connected() as ftp:
            # Listing from inside keeps the server from reading a folder's name as a glob.
            ftp.cwd(_to_wire(path))
            if detail and self._has_mlsd:
                try:
                    return [_listed(ftp, path, *line) for line in ftp.mlsd()]
                except ftplib.error_perm as error:
                    if not str(error).startswith(UNKNOWN_COMMAND):
                        raise
                    self._has_mlsd = False
            paths = [posixpath.join(path, name) for name in _names(ftp)]
            return [_look_up(ftp, each) for each in paths] if detail else paths

    def read(self, path: str, offset: int) -> Generator[bytes]:
        with self._connected() as ftp:
            data, surplus = _retrieve(ftp, path, offset)
            try:
                with data:
                    while piece := data.recv(PIECE_BYTES):
                        piece, surplus = piece[surplus:], max(surplus - len(piece), 0)
                        yield piece
                    if isinstance(data, ssl.SSLSocket):
                        with suppress(OSError):
                            data.unwrap()
            except GeneratorExit:
                self._skip_replies(ftp)
                raise
            ftp.voidresp()

    def close(self) -> None:
        if self.ftp:
            self.ftp.close()
            self.ftp = None

    __del__ = close

    def _skip_replies(self, ftp: ftplib.FTP) -> None:
        """Servers differ in how many replies an abandoned transfer gets, and in their order."""
        try:
            ftp.getmultiline()
            if not ftp.sendcmd("NOOP").startswith("200"):
                self.close()
        except ftplib.all_errors:
            self.close()

    @contextmanager
    def _connected(self) -> Iterator[ftplib.FTP]:
        try:
            yield self.ftp or self._connect()
        except ftplib.error_perm as error:
            raise OSError(_from_wire(str(error))) from None
        except ssl.SSLCertVerificationError as error:
            raise RefusedError(
                f"its certificate is not trusted: {error.verify_message}. Use the name that it was "
                "issued for, and give its authority's certificate as 'remote.ca_file'."
            ) from None
        except ftplib.all_errors as error:
            self.close()
            raise ConnectionError(str(error) or "the connection was closed") from None

    def _connect(self) -> ftplib.FTP:
        login = self._login
        # Latin-1 carries any byte, so that one name that is not UTF-8 spoils no listing.
        if self._secure:
            context = ssl.create_default_context(cafile=login.ca_file)
            ftp: ftplib.FTP = _SessionKeepingFtp(context=context, encoding="latin-1")
        else:
            ftp = ftplib.FTP(encoding="latin-1")
        self.ftp = ftp
        try:
            ftp.connect(login.host, login.port or ftplib.FTP_PORT, login.timeout)
            ftp.login(_to_wire(login.user or ""), _to_wire(login.password or ""))
            if isinstance(ftp, ftplib.FTP_TLS):
                ftp.prot_p()
        except (ftplib.error_perm, ValueError) as error:
            if isinstance(error, ssl.SSLError):
                raise
            reply = _from_wire(str(error))
            reply = reply.replace(login.password, "***") if login.password else reply
            raise RefusedError(
                f"the login as {login.user or 'anonymous'} was refused ({reply}). Check the user, "
                "the password, and whether the server wants ftp:// or ftps://."
            ) from None
        with suppress(ftplib.error_perm):
            ftp.sendcmd("OPTS UTF8 ON")
        return ftp


def _to_wire(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def _from_wire(text: str) -> str:
    return text.encode("latin-1").decode(errors="surrogateescape")


def _moment(text: str) -> float:
    """A time as MLSD and MDTM spell it, in UTC. 0 if the server has none."""
    try:
        return datetime.strptime(text[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()
    except ValueError:
        return 0


def _listed(ftp: ftplib.FTP, folder: str, name: str, facts: dict[str, str]) -> Info:
    path, kind = posixpath.join(folder, _from_wire(name)), facts.get("type", "").lower()
    if kind in ("dir", "cdir", "pdir"):
        kind = "directory" if kind == "dir" else "other"
        return {"name": path, "type": kind, "size": 0, "identity": facts.get("unique")}
    if kind == "file" and (size := facts.get("size", "")).isdecimal() and "modify" in facts:
        return {"name": path, "type": kind, "size": int(size), "mtime": _moment(facts["modify"])}
    return _look_up(ftp, path)


def _names(ftp: ftplib.FTP) -> list[str]:
    names: list[str] = []
    try:
        reply = ftp.retrlines("NLST", names.append)
    except (ftplib.error_perm, ftplib.error_temp) as error:
        # How some servers say that a folder is empty.
        if "no files" in str(error).lower():
            return []
        raise
    # vsftpd lists a folder that it may not read as empty, and says so only in passing.
    if "failed to open directory" in reply:
        raise ftplib.error_perm(reply)
    return [posixpath.basename(_from_wire(name)) for name in names]


def _look_up(ftp: ftplib.FTP, path: str) -> Info:
    wire = _to_wire(path)
    with suppress(ftplib.error_perm):
        ftp.cwd(wire)
        return {"name": path, "type": "directory", "size": 0}
    # A listing leaves the connection in text mode, where sizes are refused or wrong.
    ftp.voidcmd("TYPE I")
    try:
        size = ftp.size(wire)
    except ftplib.error_perm as error:
        if str(error).startswith("550"):
            return {"name": path, "type": "other", "problem": _from_wire(str(error))}
        raise
    modified = ""
    with suppress(ftplib.error_perm):
        modified = ftp.sendcmd(f"MDTM {wire}")[4:]
    return {"name": path, "type": "file", "size": size or 0, "mtime": _moment(modified)}


def _retrieve(ftp: ftplib.FTP, path: str, offset: int) -> tuple[socket.socket, int]:
    """A data connection, and how many of its first bytes come before `offset`."""
    ftp.voidcmd("TYPE I")
    command = f"RETR {_to_wire(path)}"
    try:
        return ftp.transfercmd(command, offset or None), 0
    except ftplib.error_perm as error:
        if not (offset and str(error).startswith(UNKNOWN_COMMAND)):
            raise
        return ftp.transfercmd(command), offset
