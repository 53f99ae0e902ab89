"""Real web servers on the loopback address, each run until it has logged every visit."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template

from tests.services.needs import free_port, need_program
from tests.services.web_servers.visits import BODY, PATIENCE, VISITS, Visit, running_app, send


class _Configuration(Template):
    """`@name` is filled in, since `$` and `%` are the servers' own."""

    delimiter = "@"


@dataclass(frozen=True)
class Server:
    command: str
    configuration: str
    has_proxy_protocol: bool = True
    # Go's HTTP library answers what is not HTTP itself, and tells the server nothing.
    logs_tls: bool = True
    # Apache only finds that the client has left when it has an answer to send.
    sees_client_leave: bool = True


SERVERS = {
    "nginx": Server("nginx -e stderr -p . -c", "nginx.conf"),
    "apache": Server(
        f"apache2 -X {'-D ROOT' * (os.getuid() == 0)} -f", "apache.conf", sees_client_leave=False
    ),
    "haproxy": Server("haproxy -db -f", "haproxy.cfg"),
    "caddy": Server("caddy run --config", "Caddyfile", has_proxy_protocol=False, logs_tls=False),
    "traefik": Server("traefik --configFile", "traefik.yml", logs_tls=False),
}


def visit_all(name, folder, settings=""):
    """Each logged visit's answer, in the order of the lines in the folder's `*.log` files."""
    server, answers = SERVERS[name], {}
    with running_app() as app, _running(name, folder, settings, app) as (port, wait_until):
        if name == "traefik":
            wait_until(lambda: _has_routes(port, app), "read its routes")
            (folder / "traefik.log").write_bytes(b"")
        for key, visit in VISITS.items():
            answer = send(visit, port, app, proxy_protocol=server.has_proxy_protocol)
            if key == "dropped" and not server.sees_client_leave:
                app.may_answer.set()
            if key != "tls" or server.logs_tls:
                answers[key] = answer
                wait_until(lambda: _lines(folder) >= len(answers), f"log the visit '{key}'")
    return answers


def _has_routes(port, app):
    """Traefik listens before it has any, and may never answer a request that comes so soon."""
    with suppress(OSError):
        return send(Visit(b"/ready"), port, app, proxy_protocol=True, timeout=1).endswith(BODY)


def _lines(folder):
    return min((log.read_bytes().count(b"\n") for log in folder.glob("*.log")), default=0)


@contextmanager
def _running(name, folder, settings, app):
    server, port = SERVERS[name], free_port()
    program, *arguments = server.command.split()
    program = need_program(program, f"{os.environ['PATH']}:/usr/sbin")
    output = folder / "output.txt"
    # A port that is bound and not listened on refuses connections, and nobody else can take it.
    with socket.socket() as dead, output.open("wb") as errors:
        dead.bind(("127.0.0.1", 0))
        template = _Configuration((Path(__file__).parent / server.configuration).read_text())
        (folder / server.configuration).write_text(
            template.substitute(
                folder=folder,
                port=port,
                app_port=app.server_address[1],
                dead_port=dead.getsockname()[1],
                settings=settings,
            )
        )
        with (folder / "haproxy.log" if name == "haproxy" else output).open("ab") as printed:
            process = subprocess.Popen(
                [program, *arguments, folder / server.configuration],
                cwd=folder,
                env={"HOME": str(folder), "TZ": "Asia/Tokyo"},
                stdout=printed,
                stderr=errors,
            )

        def wait_until(is_done, what):
            deadline = time.monotonic() + PATIENCE
            while not is_done():
                is_alive = process.poll() is None and time.monotonic() < deadline
                assert is_alive, f"{name} did not {what}:\n{output.read_text(errors='replace')}"
                time.sleep(0.005)

        try:
            wait_until(lambda: _is_listening(port), "start")
            yield port, wait_until
        finally:
            process.kill()
            process.wait()


def _is_listening(port):
    """Read from the kernel's table, since a server may log a connection that only knocks."""
    return f"0100007F:{port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text()
