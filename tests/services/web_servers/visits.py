"""The requests that every web server is sent, over a raw socket, and the app that answers them."""

import base64
import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer

PATIENCE = 60
BODY = b"hello\n" * 7
SLOW_MS = 120


@dataclass(frozen=True)
class Visit:
    target: bytes = b"/"
    method: str = "GET"
    host: str = "shop.example"
    agent: bytes | None = b"Mozilla/5.0 (X11; Linux x86_64)"
    referrer: bytes | None = None
    forwarded: str | None = None
    user: str | None = None
    body: bytes = b""
    # The address that the PROXY protocol gives.
    client: str = "203.0.113.5"

    def request(self):
        login = self.user and base64.b64encode(f"{self.user}:hunter2".encode()).decode()
        headers = {
            "Host": self.host,
            "User-Agent": self.agent,
            "Referer": self.referrer,
            "X-Forwarded-For": self.forwarded,
            "Authorization": login and f"Basic {login}",
            "Cookie": "session=hunter2",
            "Content-Length": str(len(self.body)) if self.body else None,
            "Connection": "close",
        }
        lines = [b"%s %s HTTP/1.1" % (self.method.encode(), self.target)]
        for name, value in headers.items():
            if value:
                lines.append(
                    f"{name}: ".encode() + (value.encode() if type(value) is str else value)
                )
        return b"\r\n".join([*lines, b"", self.body])


class TlsHello(Visit):
    def request(self):
        sent = ssl.MemoryBIO()
        client = ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), sent, False, self.host)
        with suppress(ssl.SSLWantReadError):
            client.do_handshake()
        # After its headers the hello is random, which a test's input must not be.
        hello = sent.read()
        return hello[:11].ljust(len(hello), b"\n")


VISITS = {
    "plain": Visit(b"/shoes?size=9&colour=red", referrer=b"https://search.example/?q=shoes"),
    "bare": Visit(agent=None),
    "post": Visit(b"/basket", "POST", body=b"item=7"),
    "missing": Visit(b"/missing"),
    "quotes": Visit(b'/say"hi"?q="x"', agent=b'Bot "quoted" 1.0', referrer=b'http://r.example/"a"'),
    "spaces": Visit(b"/two%20words?q=a+b%20c", agent=b"two  spaces\tand a tab", user="Ann Lee"),
    "backslashes": Visit(b"/a\\b?c=\\x41", agent=b"C:\\new\\x41 \\\\ ends in \\"),
    "utf-8": Visit("/café?q=日本".encode(), agent="Navigateur é 日本 🙂".encode()),
    "percents": Visit(b"/caf%c3%a9?q=100%25", agent=b"100% a+b %41 #41 {x|y}"),
    "latin-1": Visit(b"/caf\xe9", agent=b"caf\xe9 \xff"),
    "ipv6": Visit(b"/six", host="[2001:db8::80]:8080", client="2001:db8::5"),
    "forwarded": Visit(b"/proxied", forwarded="198.51.100.7, 2001:db8::7, 10.0.0.2"),
    "forged": Visit(
        b"/forged",
        agent=b'x" 500 9 "a" "b", "status": 500, "y": "',
        referrer=b'" 500 9 "} {|',
        user='x "GET /admin HTTP/1.1" 500 9',
    ),
    "slow": Visit(b"/slow"),
    "retried": Visit(b"/retried"),
    "dropped": Visit(b"/dropped"),
    "tls": TlsHello(),
}


class App(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.is_holding, self.may_answer = threading.Event(), threading.Event()


class _Answer(StreamRequestHandler):
    def handle(self):
        target = self.rfile.readline().split()[1]
        headers = dict(line.lower().split(b":", 1) for line in iter(self.rfile.readline, b"\r\n"))
        self.rfile.read(int(headers.get(b"content-length", 0)))
        if target == b"/slow":
            time.sleep(SLOW_MS / 1000)
        if target == b"/dropped":
            self.server.is_holding.set()
            self.server.may_answer.wait(PATIENCE)
        status = b"404 Not Found" if target == b"/missing" else b"200 OK"
        head = b"HTTP/1.1 %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
        with suppress(OSError):
            self.wfile.write(head % (status, len(BODY)) + BODY)


@contextmanager
def running_app():
    with App() as app:
        threading.Thread(target=app.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield app
        finally:
            app.may_answer.set()
            app.shutdown()


def send(visit, port, app, *, proxy_protocol, timeout=PATIENCE):
    """The answer's bytes. A client that drops the connection leaves while the app is at work."""
    with socket.create_connection(("127.0.0.1", port), timeout) as connection:
        if proxy_protocol:
            family, server = ("TCP6", "::1") if ":" in visit.client else ("TCP4", "127.0.0.1")
            connection.sendall(f"PROXY {family} {visit.client} {server} 50123 80\r\n".encode())
        connection.sendall(visit.request())
        if visit.target == b"/dropped":
            assert app.is_holding.wait(PATIENCE)
            return b""
        answer = b""
        with suppress(ConnectionResetError):
            while more := connection.recv(65536):
                answer += more
        return answer
