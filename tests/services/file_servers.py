"""Real FTP, FTPS and OpenSSH servers on the loopback address, and ways to cut their transfers."""

import getpass
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.services.needs import free_port, need_module, need_program

PASSWORD = "p@ss:w#rd?"


@dataclass
class Faults:
    """Each entry spoils one long transfer, once it has carried `after` bytes."""

    waiting: list[str] = field(default_factory=list)
    after: int = 100_000

    def take(self, sent):
        return self.waiting.pop(0) if self.waiting and sent >= self.after else None


def certificate(folder, name="127.0.0.1"):
    """Files with a new authority's certificate, and a server's key and certificate from it."""
    authority = need_module("trustme").CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder / "ca.pem", folder / "server.pem"


class _FaultyFile:
    def __init__(self, file, faults, control):
        self._file, self._faults, self._control = file, faults, control
        self._sent = 0

    def __getattr__(self, name):
        return getattr(self._file, name)

    def read(self, count):
        fault = self._faults.take(self._sent)
        if fault == "hang up":
            self._control.socket.shutdown(socket.SHUT_RDWR)
        if fault in ("hang up", "abort"):
            raise OSError("the transfer was cut")
        # The server then reports success.
        data = b"" if fault == "end early" else self._file.read(count)
        self._sent += len(data)
        return data


@contextmanager
def ftp_server(root, faults=None, *, tls=None, without=(), denied=()):
    """Yields the port. `without` names commands that the server does not have.

    `denied` is a list, which may change, of the paths that the user may see listed but not use.
    """
    need_module("pyftpdlib")
    from pyftpdlib import authorizers, filesystems, handlers, ioloop, servers

    class Files(filesystems.AbstractedFS):
        def open(self, name, mode):
            return _FaultyFile(super().open(name, mode), faults or Faults(), self.cmd_channel)

    base = handlers.TLS_FTPHandler if tls else handlers.FTPHandler

    class Authorizer(authorizers.DummyAuthorizer):
        def has_perm(self, username, perm, path=None):
            return not any(Path(path).is_relative_to(each) for each in denied if path)

    class Handler(base):
        authorizer = Authorizer()
        abstracted_fs = Files
        use_sendfile = False
        auth_failed_timeout = 0
        certfile = tls and str(tls)
        tls_control_required = tls_data_required = bool(tls)
        proto_cmds = {k: v for k, v in base.proto_cmds.items() if k not in without}  # noqa: RUF012

    Handler.authorizer.add_user("gateway", PASSWORD, str(root), perm="elr")
    server = servers.FTPServer(("127.0.0.1", 0), Handler, ioloop=ioloop.IOLoop())
    stopped = threading.Event()

    def serve():
        while not stopped.is_set():
            server.ioloop.loop(timeout=0.02, blocking=False)
        server.close_all()

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield server.address[1]
    finally:
        stopped.set()
        thread.join()


@dataclass(frozen=True)
class Ssh:
    port: int
    user: str
    key_file: Path
    host_key: str


def ssh_key(path, passphrase=""):
    keygen = need_program("ssh-keygen")
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path.with_suffix(".pub").read_text().strip()


@contextmanager
def ssh_server(folder):
    """It serves SFTP and nothing else, to the current user, for one key made here."""
    need_module("paramiko")
    sshd = need_program("sshd", os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    host_key, port = ssh_key(folder / "host"), free_port()
    ssh_key(folder / "client", PASSWORD)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "client.pub",
        "PidFile": "none",
        "StrictModes": "no",
        "PasswordAuthentication": "no",
        "KbdInteractiveAuthentication": "no",
        "DisableForwarding": "yes",
        "Subsystem": "sftp internal-sftp",
        "ForceCommand": "internal-sftp -R",
    }
    (folder / "config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    if os.geteuid() == 0:
        # The service's own start-up makes this folder, which sshd needs when it runs as root.
        Path("/run/sshd").mkdir(exist_ok=True)
    log = folder / "log"
    with subprocess.Popen([sshd, "-D", "-f", folder / "config", "-E", log]) as process:
        try:
            while not (log.exists() and "listening" in log.read_text()):
                if process.poll() is not None:
                    pytest.fail(f"sshd did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield Ssh(port, getpass.getuser(), folder / "client", host_key)
        finally:
            process.terminate()


@contextmanager
def relay(port, faults):
    """Yields a port that leads to `port`. A fault hangs up, or falls silent."""

    def copy(source, target, spoilt):
        sent, fault = 0, None
        with suppress(OSError):
            while not fault and (data := source.recv(16384)):
                target.sendall(data)
                sent += len(data)
                fault = spoilt and faults.take(sent)
        if fault != "stall":
            for each in (source, target):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def serve(client):
        with client, socket.create_connection(("127.0.0.1", port)) as server:
            threading.Thread(target=copy, args=(server, client, True), daemon=True).start()
            copy(client, server, False)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)
