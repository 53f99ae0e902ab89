import threading
import time
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from logpond.base.bundled import PACKAGE
from logpond.base.errors import LogpondError, SettingsError
from logpond.catalog import schema
from logpond.catalog.database import Catalog, put
from logpond.catalog.leases import lease


@pytest.fixture
def catalog(tmp_path):
    return Catalog(tmp_path / "catalog.db")


def test_the_migrations_make_the_declared_tables(catalog):
    for file in PACKAGE.glob("*/schema.py"):
        import_module(f"logpond.{file.parent.name}.schema")
    with catalog.read() as db:
        context = MigrationContext.configure(db, opts={"version_table": "logpond_revision"})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_catalog_from_a_newer_release_is_refused(catalog, tmp_path):
    with catalog.write() as db:
        db.execute(text("update logpond_revision set version_num = '9999'"))
    with pytest.raises(SettingsError, match="Upgrade Logpond"):
        Catalog(tmp_path / "catalog.db")


def test_a_lease_has_one_holder_at_a_time(catalog):
    events = []

    def work():
        with lease(catalog, "x"):
            events.append("in")
            time.sleep(0.02)
            events.append("out")

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert events == ["in", "out"] * 4


def test_another_hosts_lease_is_taken_only_when_it_expires_and_its_holder_is_fenced(catalog):
    expiry = time.time() + 0.3
    with lease(catalog, "x") as stalled:
        with catalog.write() as db:
            holder = {"host": "elsewhere", "pid": 2**30, "started": 0}
            put(db, schema.leases, [vars(stalled) | {"holder": holder, "expires_at": expiry}])
        with lease(catalog, "x"), catalog.write() as db:
            assert time.time() >= expiry
            with pytest.raises(LogpondError, match="took over"):
                stalled.confirm(db)
