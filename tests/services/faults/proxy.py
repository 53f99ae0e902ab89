"""A proxy before the real name node and data node, which fails the requests that it is told to."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import services

DENIED = {"RemoteException": {"exception": "AccessControlException", "message": "Not allowed"}}
# Answers that never reach HDFS.
ANSWERS = {
    "403": (403, json.dumps(DENIED)),
    "404 from a gateway": (404, "<html>No such route</html>"),
    "500": (500, '{"error": "internal"}'),
    "502": (502, "Bad Gateway"),
    "503": (503, ""),
    "504": (504, "<html>Gateway Timeout</html>"),
}
# HDFS does the work, and the client gets half of its reply.
TORN = "torn reply"


class _Handler(BaseHTTPRequestHandler):
    def forward(self):
        server, _, path = self.path.removeprefix("/via/").partition("/")
        body = self._body()
        way = self.server.way_to_fail(parse_qs(urlsplit(self.path).query)["op"][0])
        if way in ANSWERS:
            status, text = ANSWERS[way]
            self._reply(status, text.encode())
            return
        with closing(HTTPConnection(server)) as hdfs:
            hdfs.request(
                self.command, f"/{path}", body, {"Content-Type": "application/octet-stream"}
            )
            reply = hdfs.getresponse()
            content, location = reply.read(), reply.getheader("Location")
        if way != TORN or content:
            self._reply(reply.status, content, location, sent=len(content) // 2 if way else None)

    do_GET = do_PUT = do_DELETE = forward  # noqa: N815

    def _body(self):
        if "Content-Length" in self.headers or "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().strip() or "0", 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _reply(self, status, content, location=None, sent=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        if location:
            self.send_header("Location", _through(self.server, location))
        self.end_headers()
        self.wfile.write(content[:sent])

    def log_message(self, *_):
        pass


def _through(proxy, url):
    return f"http://127.0.0.1:{proxy.server_port}/via/{url.partition('://')[2]}"


@contextmanager
def webhdfs_proxy(way_to_fail):
    """Gives its address. `way_to_fail` gets each request's operation, and names a fault or None."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.way_to_fail = way_to_fail
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield _through(proxy, services.WEBHDFS_URL)
        finally:
            proxy.shutdown()
