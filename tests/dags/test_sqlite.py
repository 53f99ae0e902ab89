import sqlite3

import pytest
from sqlalchemy import create_engine, text

from logpond.airflow.sqlite import CONNECT_ARGS


def test_no_writer_slips_in_between_a_savepoints_read_and_its_write(tmp_path):
    other = sqlite3.connect(tmp_path / "db", timeout=0, isolation_level=None)
    other.executescript("pragma journal_mode = wal; create table runs (id)")
    engine = create_engine(f"sqlite:///{tmp_path}/db", connect_args=CONNECT_ARGS)
    with engine.begin() as db, db.begin_nested():
        db.execute(text("select * from runs")).all()
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("insert into runs values (1)")
        db.execute(text("insert into runs values (2)"))
    assert other.execute("select * from runs").fetchall() == [(2,)]
