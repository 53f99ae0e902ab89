"""The manual's commands for a catalog on a database server."""

import pytest
from sqlalchemy import make_url

from logpond.api.project import Project
from logpond.pipeline.run import land
from tests.maintenance.phone_calls import (
    call_lines,
    call_project,
    findings,
    follow_manual,
    linked_rows,
)
from tests.services.databases import mariadb_url, postgres_url  # noqa: F401
from tests.support import deliver


def logins(url, folder):
    """Where each server's own client looks for them."""
    options = f"host={url.host}\nport={url.port}\nuser={url.username}\npassword={url.password}\n"
    (folder / "my.cnf").write_text(f"[client]\nprotocol=tcp\n{options}")
    postgres = {"HOST": url.host, "PORT": url.port, "USER": url.username, "PASSWORD": url.password}
    return {"MYSQL_HOME": folder, **{f"PG{name}": value for name, value in postgres.items()}}


@pytest.mark.parametrize(
    ("server", "fixture"), [("PostgreSQL", "postgres_url"), ("MariaDB", "mariadb_url")]
)
def test_a_backup_taken_beside_a_landing_restores_in_place(server, fixture, request, tmp_path):
    address = request.getfixturevalue(fixture)
    project, url = call_project(tmp_path / "project", catalog=address), make_url(address)
    (tmp_path / "backup").mkdir()
    shell = logins(url, tmp_path) | {"BACKUP": tmp_path / "backup", "DATABASE": url.database}

    def land_wave(wave):
        deliver(project, f"logs/通话-{wave}", call_lines(wave, 5))
        assert land(project).ok

    land_wave(1)
    follow_manual(project, f"Back up {server}", **shell)
    land_wave(2)
    follow_manual(project, "Back up the warehouse", **shell)
    land_wave(3)

    for title in (f"Restore {server}", "Restore the warehouse", "Repair and check"):
        follow_manual(project, title, **shell)
    restored = Project(project.root)
    assert linked_rows(restored, "landed.call") == 15
    assert land(restored).ok
    assert linked_rows(restored, "landed.call") == 45
    assert findings(restored) == []
