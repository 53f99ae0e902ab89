"""Connections that go only to checked addresses, and end at a deadline."""

import socket
import ssl
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

import httpcore

from logpond.knowledge.crawl.guard import Network, RefusedError, is_permitted, literal_address

Resolver = Callable[[str], Sequence[str]]
"""Gives the addresses of a host name, or raises `OSError`."""


def system_resolver(host: str) -> list[str]:
    """Ask the operating system."""
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class AddressBook:
    """Turns hosts into the addresses that may be connected to."""

    resolver: Resolver
    allow_networks: Sequence[Network]

    def resolve(self, host: str) -> Sequence[str]:
        """All of a host's addresses, unchecked."""
        addresses = [host] if literal_address(host) is not None else self.resolver(host)
        if not addresses:
            raise OSError(f"{host} has no address")
        return addresses

    def permitted(self, host: str) -> Sequence[str]:
        """The host's addresses that pass the guard. A host with none is refused."""
        addresses = self.resolve(host)
        if permitted := [address for address in addresses if self._permits(address)]:
            return permitted
        raise _not_public(host, addresses[0])

    def check_all(self, host: str) -> None:
        """Refuse a host unless every address passes: a proxy may pick any of them."""
        for address in self.resolve(host):
            if not self._permits(address):
                raise _not_public(host, address)

    def _permits(self, address: str) -> bool:
        return is_permitted(ip_address(address), self.allow_networks)


def _not_public(host: str, address: str) -> RefusedError:
    return RefusedError(
        f"{host} is at {address}, which is not public; list it in crawl.allow_networks to fetch it"
    )


@dataclass(frozen=True)
class Deadline:
    """A moment on the monotonic clock."""

    at: float

    def left(self) -> float:
        """The seconds until then. Raises once there are none."""
        seconds = self.at - time.monotonic()
        if seconds <= 0:
            raise httpcore.TimeoutException
        return seconds


@dataclass(frozen=True)
class PinnedBackend(httpcore.NetworkBackend):
    """Connects by number to what `addresses_of` gives, so a second lookup cannot change it."""

    addresses_of: Resolver
    deadline: Deadline

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        *others, last = self.addresses_of(host)
        for address in others:
            try:
                # A share of the time only, so that a dead address leaves some for the next.
                return self._connect(address, port, self.deadline.left() / 3)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return self._connect(last, port, self.deadline.left())

    def _connect(self, address: str, port: int, timeout: float) -> httpcore.NetworkStream:
        stream = httpcore.SyncBackend().connect_tcp(address, port, timeout)
        return _TimedStream(stream, self.deadline)


@dataclass(frozen=True)
class _TimedStream(httpcore.NetworkStream):
    """httpcore's timeouts restart at each read, so a trickle of bytes would never trip them."""

    stream: httpcore.NetworkStream
    deadline: Deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.stream.read(max_bytes, self.deadline.left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.stream.write(buffer, self.deadline.left())

    def close(self) -> None:
        self.stream.close()

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        secured = self.stream.start_tls(ssl_context, server_hostname, self.deadline.left())
        return _TimedStream(secured, self.deadline)

    def get_extra_info(self, info: str) -> Any:
        return self.stream.get_extra_info(info)
