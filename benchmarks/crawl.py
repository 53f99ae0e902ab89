"""Pages a second over many hosts: `python benchmarks/crawl.py [--hosts N] [--pages N]`.

One server, in a process of its own on 127.0.0.1, plays every host; a stand-in resolver sends all
names to it. Politeness is as in production: robots.txt, and a second's rest between requests.
"""

import argparse
import asyncio
import gzip
import multiprocessing
import random
import socket
import time
from collections import Counter

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.crawl.crawler import Crawler
from logpond.knowledge.crawl.outcome import Result

TARGET = 200


def response(content_type: str, body: bytes) -> bytes:
    packed = gzip.compress(body)
    head = (
        f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nContent-Encoding: gzip\r\n"
        f"Content-Length: {len(packed)}\r\n\r\n"
    )
    return head.encode() + packed


async def serve(listener: socket.socket, latency: float) -> None:
    words = random.Random(0).choices([f"word{number}" for number in range(2_000)], k=6_000)
    page = response("text/html", f"<title>A page</title><p>{' '.join(words)}</p>".encode())
    robots = response("text/plain", b"User-agent: *\nDisallow: /private/\n")

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request = await reader.readuntil(b"\r\n\r\n")
        await asyncio.sleep(latency)
        writer.write(robots if request.startswith(b"GET /robots.txt") else page)
        writer.close()

    server = await asyncio.start_server(answer, sock=listener, backlog=1024)
    await server.serve_forever()


def run_server(listener: socket.socket, latency: float) -> None:
    asyncio.run(serve(listener, latency))


def measure(port: int, hosts: int, pages: int) -> bool:
    urls = [f"http://site{number % hosts}.test:{port}/{number}.html" for number in range(pages)]
    settings = CrawlSettings.parse(
        {"allow_networks": ["127.0.0.1/32"], "max_pages": pages}, "the benchmark"
    )
    started, cpu_started = time.perf_counter(), time.process_time()
    crawler = Crawler(urls, settings, resolver=lambda host: ["127.0.0.1"])
    results = Counter(outcome.result for outcome in crawler)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    fetched = results[Result.FETCHED]
    print(
        f"{fetched} of {pages} pages from {hosts} hosts in {seconds:.1f} s ({cpu:.1f} s of CPU): "
        f"{fetched / seconds:.0f} pages a second; the target is {TARGET}"
    )
    return fetched == pages and fetched / seconds >= TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=1_000)
    parser.add_argument("--pages", type=int, default=6_000)
    parser.add_argument("--latency", type=float, default=0.05, help="seconds before each reply")
    options = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        server = multiprocessing.Process(target=run_server, args=(listener, options.latency))
        server.start()
        try:
            return 0 if measure(listener.getsockname()[1], options.hosts, options.pages) else 1
        finally:
            server.terminate()
            server.join()


if __name__ == "__main__":
    raise SystemExit(main())
