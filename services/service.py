"""What the life cycle needs to know about a service."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from services.process import Launch


@dataclass(frozen=True)
class Service:
    """One or more processes that are of use once `answers` says so.

    `launches` prepares the service's state and says how to run each of its processes on a port.
    `after_start` finishes whatever can only be done against the running service.
    """

    name: str
    processes: tuple[str, ...]
    default_port: Callable[[], int]
    fetch: Callable[[], object]
    launches: Callable[[int], Mapping[str, Launch]]
    answers: Callable[[int], bool]
    needs: tuple[str, ...] = ()
    movable: bool = False
    after_start: Callable[[int], None] = lambda _port: None
