"""Leases: named locks in the catalog that a crashed holder cannot keep."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self
from uuid import uuid4

import psutil
from sqlalchemy import Connection, select

from logpond.base.errors import LogpondError
from logpond.catalog.database import Catalog, put
from logpond.catalog.schema import leases

log = logging.getLogger(__name__)

LEASE_SECONDS = 120.0
LONGEST_PAUSE_SECONDS = 1.0

# Tokens that this process is done with and could not give back, as when the disk is full. Its next
# step must not wait for them to expire.
_unreturned: set[str] = set()


@dataclass(frozen=True)
class Holder:
    """A process. Its start time tells it from a later one with the same id."""

    host: str
    pid: int
    started: float
    # Containers and cloned machines can share a host name, but not this.
    process_table: str | None = None

    @classmethod
    def current(cls) -> Self:
        process = psutil.Process()
        return cls(socket.gethostname(), process.pid, _started(process), _process_table())

    def is_dead(self) -> bool:
        """True only when that is certain, which it never is for a process that we cannot see."""
        if self.host != socket.gethostname() or self.process_table not in (None, _process_table()):
            return False
        try:
            process = psutil.Process(self.pid)
            reused = abs(_started(process) - self.started) > 1
            return reused or process.status() == psutil.STATUS_ZOMBIE
        except psutil.AccessDenied:
            return False
        except psutil.NoSuchProcess:
            return _is_gone(self.pid)


def _is_gone(pid: int) -> bool:
    """/proc may hide other users' processes, but the null signal still finds them."""
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _process_table() -> str | None:
    """On Linux, this boot of the kernel and the namespace that gives processes their ids."""
    if not psutil.LINUX:
        return None
    boot = Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()
    return f"{boot} {Path('/proc/self/ns/pid').readlink()}"


def _started(process: psutil.Process) -> float:
    # Counted from boot, so that setting the clock does not change it.
    return process.create_time() - psutil.boot_time()


@dataclass(frozen=True)
class Lease:
    name: str
    token: str

    def confirm(self, db: Connection) -> None:
        """Stop the transaction if this process stalled for so long that another took over."""
        if db.scalar(select(leases.c.token).where(leases.c.name == self.name)) != self.token:
            raise LogpondError(
                f"Another process took over the lease on {self.name}. Nothing is lost: run again."
            )


@contextmanager
def lease(catalog: Catalog, name: str) -> Iterator[Lease]:
    """Wait for the lease, and keep renewing it until the block ends."""
    held = Lease(name, uuid4().hex)
    pause, announced = 0.01, False
    while holder := _try_to_take(catalog, held):
        if pause == LONGEST_PAUSE_SECONDS and not announced:
            log.info("Waiting for process %d on %s, which holds %s.", holder.pid, holder.host, name)
            announced = True
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    ours = (leases.c.name == name) & (leases.c.token == held.token)
    released = threading.Event()

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 4):
            try:
                with catalog.write() as db:
                    expiry = time.time() + LEASE_SECONDS
                    db.execute(leases.update().where(ours).values(expires_at=expiry))
            except LogpondError as error:
                log.warning("Could not renew the lease on %s: %s", name, error)

    threading.Thread(target=renew, name=f"renew {name}", daemon=True).start()
    try:
        yield held
    finally:
        released.set()
        _unreturned.add(held.token)
        with catalog.write() as db:
            db.execute(leases.delete().where(ours))
        _unreturned.remove(held.token)


def _try_to_take(catalog: Catalog, wanted: Lease) -> Holder | None:
    """Take the lease, or return who has it."""
    with catalog.write() as db:
        row = db.execute(select(leases).where(leases.c.name == wanted.name)).first()
        is_held = row and row.expires_at > time.time() and row.token not in _unreturned
        if row and is_held and not Holder(**row.holder).is_dead():
            return Holder(**row.holder)
        term = {"holder": asdict(Holder.current()), "expires_at": time.time() + LEASE_SECONDS}
        put(db, leases, [asdict(wanted) | term])
        return None
