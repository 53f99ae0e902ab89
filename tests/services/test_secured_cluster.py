"""Hive 3.1.3 on YARN, with Kerberos, TLS and doAs."""

import json
import os
import subprocess
import time
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import trustme

from logpond.base.errors import EngineError, SettingsError
from logpond.pipeline.run import land, run
from services import kdc
from tests.services.equal_rows import MOMENTS, TEXTS, differences, tables_with_rows
from tests.services.places import changed, place_on
from tests.services.yarn import applications
from tests.support import deliver, flow_lines, flow_project, logpond, make_project, resettled, rows

pytestmark = pytest.mark.xdist_group("cluster")

TICKET_SECONDS = 20


@pytest.fixture(scope="module")
def place():
    with place_on("secured") as settings:
        yield changed(settings, reader_group="analysts")


def lookups(*moments):
    lines = (
        f"{moment}\t10.0.0.{n}\t{text[0]}.cn" for moment in moments for n, text in enumerate(TEXTS)
    )
    return ["#fields\tts\tid.orig_h\tquery", *lines]


def build_lookups(folder, **settings):
    """DNS has the fewest models, and on YARN each takes many seconds."""
    project = make_project(
        folder, sources={"dns": {"format": "zeek_dns", "path": "logs"}}, **settings
    )
    deliver(project, "logs/first", lookups(*(f"{utc.replace(' ', 'T')}Z" for utc, _ in MOMENTS)))
    logpond(folder, "run")
    return project


@pytest.fixture(scope="module")
def project(place, tmp_path_factory):
    """Its build outlasts several tickets."""
    kdc.kadmin(f"modprinc -maxlife {TICKET_SECONDS}s logpond")
    try:
        yield build_lookups(tmp_path_factory.mktemp("secured"), **place)
    finally:
        kdc.kadmin("modprinc -maxlife 1d logpond")


def doctors_findings(folder, settings):
    flow_project(folder, **settings)
    checks = json.loads(logpond(folder, "doctor", "--json", status=1).stdout)["checks"]
    found = (f for c in checks if c["check"] in ("engine", "cluster") for f in c["findings"])
    return " ".join(f"{finding['what']} {finding['remedy']}" for finding in found)


def test_every_table_is_equal_to_duckdbs(project, tmp_path):
    embedded = build_lookups(tmp_path)
    assert differences(embedded, project, tables_with_rows(embedded)) == {}


def test_the_models_share_a_few_applications_in_the_queue_as_logponds_account(project):
    ours = [app for app in applications() if app["startedTime"] / 1000 > began(project)]
    assert {(app["user"], app["queue"]) for app in ours} == {("logpond", "root.logs")}
    assert len(ours) <= project.settings.dbt.threads


def began(project):
    return (project.root / "logs/first").stat().st_mtime


def test_an_analyst_reads_the_marts_and_a_stranger_does_not(project, place, tmp_path):
    def names_for(user):
        theirs = changed(place, keytab=str(kdc.keytab(user)))
        return flow_project(tmp_path / user, **theirs).storage.names("_versions")

    assert "marts" in names_for("analyst")
    with pytest.raises(EngineError, match="Permission denied: user=stranger"):
        names_for("stranger")


def test_a_source_on_the_cluster_is_read_with_the_keytab(place, tmp_path):
    with flow_project(tmp_path / "writer", **place).storage.writing("logs") as local:
        deliver(SimpleNamespace(root=local), "a.log", flow_lines("2024-03-01", 3))
    path = f"swebhdfs://localhost:9971{place['hive']['location']}/logs"
    source = {"path": path, "remote": {"kerberos": True, "ca_file": place["hive"]["ca_file"]}}
    project = flow_project(tmp_path, source, hive={"keytab": place["hive"]["keytab"]})
    assert land(project).ok
    assert len(rows(project, "select dt from landed.http")) == 3


def test_an_expired_ticket_is_named(place, tmp_path):
    cache = {"KRB5CCNAME": f"FILE:{tmp_path}/cache"}
    with patch.dict(os.environ, cache):
        subprocess.run(["kinit", "-l", "3s", "-kt", kdc.keytab("logpond"), "logpond"], check=True)
        engine = flow_project(tmp_path, **changed(place, keytab=None)).engine
        engine.ping()
        time.sleep(3)
        for step in (engine.ping, lambda: engine.storage.names("")):
            with pytest.raises(SettingsError, match=r"(?i)expired.*kinit.*hive\.keytab"):
                step()


def test_a_wrong_certificate_is_named(place, tmp_path):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    said = doctors_findings(tmp_path, changed(place, ca_file=str(other)))
    assert "certificate of HiveServer2 at localhost:10004 is not trusted" in said


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"queue": "nowhere"}, "YARN has no such queue"),
        ({"queue": "closed"}, "let this account submit"),
        ({"location": "/elsewhere"}, "let this account write in /elsewhere"),
    ],
)
def test_the_doctor_says_what_to_ask_for(place, tmp_path, change, cause):
    assert cause in doctors_findings(tmp_path, changed(place, **change))


def test_a_full_queue_leaves_the_day_stale_and_its_marts_as_they_were(project, place):
    before = rows(project, "select * from marts.subscriber_dns")
    deliver(project, "logs/late", lookups("2024-02-10T12:00:00Z"))
    land(project)
    (report,) = run(resettled(project, **changed(place, queue="full"))).builds
    assert "The YARN queue is full" in str(report.errors)
    assert rows(project, "select state from marts.day_status where dt = '2024-02-10'") == [
        ("stale",)
    ]
    assert rows(project, "select * from marts.subscriber_dns") == before
