"""Real PostgreSQL and MariaDB servers, started at most once by each test process.

Import `postgres_url` or `mariadb_url` into a test module: each test gets an empty database.
"""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from uuid import uuid4

import pytest
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import OperationalError

from tests.services.needs import free_port, need_module, need_program

PASSWORD = "pond-s3cret"
START_SECONDS = 120


def postgres_database():
    return _fresh_database(_postgres(), "create database {}")


@pytest.fixture
def postgres_url():
    return postgres_database()


@pytest.fixture
def mariadb_url():
    """Its defaults are an old server's: Latin-1, and blind to letter case."""
    return _fresh_database(_mariadb(), "create database {} character set latin1")


def _fresh_database(admin, statement):
    name = f"test_{uuid4().hex[:12]}"
    with admin.connect() as db:
        db.exec_driver_sql(statement.format(name))
    return admin.url.set(database=name).render_as_string(hide_password=False)


@cache
def _postgres():
    need_module("psycopg")
    versions = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = Path(need_program("initdb", os.pathsep.join([*versions, os.environ["PATH"]])))
    folder, account = _folder_for("postgres")
    (folder / "password").write_text(PASSWORD)
    (folder / "password").chmod(0o644)
    setup = [initdb, "-D", "data", "-U", "logpond", "--pwfile=password", "--auth=scram-sha-256"]
    _prepare([*setup, "--encoding=UTF8", "--no-locale", "--no-sync"], folder, account)
    port = free_port()
    server = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port]
    url = f"postgresql+psycopg://logpond:{PASSWORD}@127.0.0.1:{port}/postgres"
    return serve([*server, "-k", "", "-F"], folder, account, url, signal.SIGINT)


@cache
def _mariadb():
    need_module("pymysql")
    search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    mariadbd, install = (need_program(name, search) for name in ("mariadbd", "mariadb-install-db"))
    folder, account = _folder_for("mysql")
    shared = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=16M"]
    shared += [f"--tmpdir={folder}"]
    _prepare([install, *shared, "--skip-test-db"], folder, account)
    (folder / "start.sql").write_text(
        f"create user logpond@'127.0.0.1' identified by '{PASSWORD}';\n"
        "grant all on *.* to logpond@'127.0.0.1';\n"
    )
    (folder / "start.sql").chmod(0o644)
    port = free_port()
    server = [mariadbd, *shared, "--bind-address=127.0.0.1", f"--port={port}"]
    server += [f"--socket={folder}/socket", f"--init-file={folder}/start.sql"]
    server += ["--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0"]
    url = f"mysql+pymysql://logpond:{PASSWORD}@127.0.0.1:{port}"
    return serve(server, folder, account, url, signal.SIGTERM)


def _folder_for(service_account):
    """Neither server runs as root, and their own accounts cannot enter pytest's folders."""
    folder = Path(tempfile.mkdtemp(prefix=f"logpond-{service_account}-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    account = service_account if os.geteuid() == 0 else None
    if account:
        shutil.chown(folder, account)
    return folder, account


def _prepare(command, folder, account):
    done = subprocess.run(command, cwd=folder, user=account, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def serve(command, folder, account, url, stop_signal):
    """Start a server, and return an engine for its administrator once it answers."""
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, user=account, stdout=log, stderr=log
        )
    atexit.register(lambda: (process.send_signal(stop_signal), process.wait()))
    admin = create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool)
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with admin.connect():
                return admin
        except OperationalError:
            time.sleep(0.1)
    pytest.fail(f"{command[0]} did not start:\n{(folder / 'log').read_text()}")
