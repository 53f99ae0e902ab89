import gzip
import json
import logging
import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import cache
from urllib.parse import parse_qs, urlsplit

import pytest

from logpond.api.detection import detect_format
from logpond.config.connections import Connection
from logpond.maintenance.doctor.setup import check_sources
from logpond.pipeline.run import land
from logpond.pipeline.selection import awaits_marker
from tests.services.file_servers import certificate
from tests.services.needs import free_port, need_module
from tests.services.s3_server import SECRET, Seaweed, proxy_to
from tests.support import command, deliver, flow_lines, logpond, make_project, rows

pytestmark = pytest.mark.xdist_group("s3")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The AWS libraries find no settings of this machine's, and no endpoint but a local one."""
    folder = tmp_path_factory.mktemp("seaweed")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
            patch.setenv(name, str(folder / "none"))
        server = Seaweed(folder)
        # Each session would read S3's API description again, which is half of a short test.
        sessions = need_module("botocore.session")
        patch.setattr(sessions, "create_loader", cache(sessions.create_loader))
        patch.setenv("AWS_ENDPOINT_URL", server.url)
        server.start()
        yield server
        server.kill()


@pytest.fixture
def proxy(server):
    with proxy_to(server.port) as proxy:
        yield proxy


def text(number, count=1):
    return "".join(f"{line}\n" for line in flow_lines("2024-03-01", count, number)).encode()


def project_on(folder, proxy, prefix, remote=(), others=(), **settings):
    login = {"endpoint_url": proxy.url, "user": "reader", "password": SECRET, "retries": 0}
    source = {"format": "operator_flow", "path": f"s3://{prefix}", "dedupe": False, **settings}
    return make_project(
        folder,
        sources={"gw": {**source, "remote": login | dict(remote)}, **dict(others)},
        landing_batch_size="40KB",
    )


def landed(project):
    found = rows(project, "select subscriber from landed.http")
    return sorted(int(subscriber[3:]) for (subscriber,) in found)


def problems(project):
    return [problem for report in land(project).landings for problem in report.problems]


@pytest.fixture(scope="module")
def cloudfront(server):
    """2,500 objects with no folders, ten a day from 1 January 2023. Each has one line."""

    def put(number):
        day = date(2023, 1, 1) + timedelta(days=number // 10)
        server.put(f"cdn/E2AB.{day}-{number % 10:02d}.{number:08x}.gz", gzip.compress(text(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, range(2500)))
    return "logs/cdn"


def test_2500_objects_land_once_through_a_kill_and_the_servers_loss(
    tmp_path, server, proxy, cloudfront
):
    project, reached = project_on(tmp_path, proxy, cloudfront), threading.Event()

    def hold(path):
        # Planning looks into each object once, and the batches come after that.
        if len(proxy.requests) >= 2500 + 1100:
            reached.set()
            landing.wait()

    proxy.before = hold
    with subprocess.Popen(command(tmp_path, "land")) as landing:
        while not reached.wait(0.1):
            assert landing.poll() is None
        landing.kill()
    assert landed(project) == []

    proxy.requests.clear()
    proxy.before = lambda path: server.kill() if len(proxy.requests) == 700 else None
    try:
        assert "s3://logs cannot be reached" in " ".join(problems(project))
        # More than this run has read: the killed one's finished batches were kept.
        assert 700 < len(landed(project)) < 2500
        assert len(proxy.requests) < 720
    finally:
        server.kill()
        server.start()

    proxy.before = lambda path: None
    project = project_on(tmp_path, proxy, cloudfront, {"retries": 5})
    assert problems(project) == []
    assert landed(project) == list(range(2500))

    proxy.requests.clear()
    logpond(tmp_path, "land")
    assert proxy.reads == []
    # One shows that it is a folder, and three pages list it.
    assert len(proxy.requests) == 4
    assert landed(project) == list(range(2500))


def test_since_leaps_over_pages_of_early_keys(tmp_path, proxy, cloudfront):
    project = project_on(tmp_path, proxy, cloudfront, since=date(2023, 1, 1) + timedelta(days=248))
    assert problems(project) == []
    assert landed(project) == list(range(2480, 2500))
    assert len(proxy.requests) - len(proxy.reads) == 3


def test_since_leaves_early_folders_unlisted_and_test_files_unread(tmp_path, server, proxy):
    server.put("alb/AWSLogs/1/ELBAccessLogTestFile", b"Enable AccessLog for ELB")
    for day in (1, 2, 3):
        server.put(f"alb/AWSLogs/1/2024/03/0{day}/lb_2024030{day}T0005Z_20130412.log", text(day))
    project = project_on(tmp_path, proxy, "logs/alb/", since=date(2024, 3, 2))
    assert problems(project) == []
    assert landed(project) == [2, 3]
    assert not [path for path in proxy.requests if "03%2F01" in path or "TestFile" in path]


def test_keys_with_odd_characters_land_and_folder_markers_do_not(tmp_path, server, proxy):
    names = ["a b", "a+b", "a%20b", "日志", "a?versionId=1", "a#b", "a&b=<c>", "x@y/[1]", "é /*"]
    for number, name in enumerate(names):
        server.put(f"odd @%41/{name}", text(number))
    server.put("odd @%41/empty/", b"")
    project = project_on(tmp_path, proxy, "logs/odd @%41")
    assert problems(project) == []
    assert landed(project) == list(range(len(names)))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("web", [0]),
        ("web-1.log", [2]),
        ("web-", [2, 3]),
        ("web*/*.log", [0, 1]),
        ("**/*.txt", [3]),
    ],
)
def test_a_path_is_a_folder_an_object_the_start_of_names_or_a_glob(
    tmp_path, server, proxy, path, expected
):
    for number, key in enumerate(["web/a.log", "web-old/a.log", "web-1.log", "web-2.txt"]):
        server.put(f"paths/{key}", text(number))
    project = project_on(tmp_path, proxy, f"logs/paths/{path}")
    assert problems(project) == []
    assert landed(project) == expected


def test_an_empty_prefix_is_a_problem_unless_it_may_be(tmp_path, proxy):
    [problem] = problems(project_on(tmp_path, proxy, "logs/nothing"))
    assert "There is no object in s3://logs/nothing" in problem
    assert problems(project_on(tmp_path, proxy, "logs/nothing", may_be_empty=True)) == []


def test_objects_that_change_after_the_listing_land_as_they_end_up(tmp_path, server, proxy):
    for number, name in enumerate("abc"):
        server.put(f"moving/{name}", text(number))

    def change(path):
        if len(proxy.reads) == 4:
            server.client.delete_object(Bucket="logs", Key="moving/a")
            server.put("moving/b", text(7))

    project, proxy.before = project_on(tmp_path, proxy, "logs/moving"), change
    assert problems(project) == []
    assert landed(project) == [2]
    assert problems(project) == []
    assert landed(project) == [2, 7]


def test_a_cut_transfer_resumes(tmp_path, server, proxy):
    server.put("long/a", text(0, 20_000))
    proxy.before = lambda path: "cut" if len(proxy.reads) in (2, 3) else None
    project = project_on(tmp_path, proxy, "logs/long", {"retries": 2})
    assert problems(project) == []
    assert landed(project) == list(range(20_000))
    assert len(proxy.reads) == 4


def test_a_marker_is_looked_for(tmp_path, server, proxy):
    server.put("marked/2024-03-01/_SUCCESS", b"")
    server.put("marked/2024-03-02/_SUCCESS.not", b"")
    for marker in ("%Y-%m-%d/_SUCCESS", "/marked/%Y-%m-%d/_SUCCESS"):
        project = project_on(tmp_path, proxy, "logs/marked", marker=marker)
        waits = [awaits_marker(project, project.source("gw"), f"2024-03-0{n}") for n in (1, 2)]
        assert waits == [False, True]


@pytest.mark.parametrize("way", ["environment", "profile", "connection"])
def test_credentials_come_from_the_usual_places(tmp_path, server, proxy, monkeypatch, way):
    server.put("login/a", text(1))
    remote = {"user": None, "password": None}
    if way == "environment":
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "reader")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    elif way == "profile":
        keys = tmp_path / "keys"
        keys.write_text(f"[logs]\naws_access_key_id=reader\naws_secret_access_key={SECRET}\n")
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(keys))
        remote["profile"] = "logs"
    else:
        extra = {"endpoint_url": proxy.url}
        connection = {"conn_type": "aws", "login": "reader", "password": SECRET, "extra": extra}
        monkeypatch.setenv("AIRFLOW_CONN_BUCKET", json.dumps(connection))
        remote |= {"connection": "bucket", "endpoint_url": None}
    project = project_on(tmp_path / "project", proxy, "logs/login", remote)

    if way == "connection":
        done = logpond(project.root, "--verbose", "land")
        assert SECRET not in done.stdout + done.stderr
    else:
        assert problems(project) == []

    assert landed(project) == [1]
    assert proxy.reads
    for file in project.root.rglob("*"):
        assert not (file.is_file() and SECRET.encode() in file.read_bytes())


def test_detect_reads_a_bucket_with_no_project(tmp_path, server, monkeypatch):
    server.put("unknown/2024/03/01/a.gz", gzip.compress(text(1, 3)))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "reader")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    found = detect_format("s3://logs/unknown", tmp_path)
    assert found.source() == {"format": "operator_flow", "path": "s3://logs/unknown"}


def test_a_connection_gives_its_region_and_session_token(tmp_path, proxy, monkeypatch):
    extra = {"region_name": "eu-west-1", "aws_session_token": "t0ken"}
    connection = {"conn_type": "aws", "login": "id", "password": SECRET, "extra": extra}
    found = Connection("bucket", **connection)
    monkeypatch.setattr("logpond.storage.sources.airflow_connection", lambda *_: found)
    proxy.before = lambda path: error(400, "ExpiredToken")
    assert problems(project_on(tmp_path, proxy, "logs/login", {"connection": "bucket"}))
    assert proxy.last_headers["X-Amz-Security-Token"] == "t0ken"
    assert re.search(r"Credential=id/\d+/eu-west-1/s3/", proxy.last_headers["Authorization"])


def test_tls_is_verified(tmp_path, server):
    server.put("tls/a", text(1))
    authority, own = certificate(tmp_path)
    with proxy_to(server.port, own) as proxy:
        [problem] = problems(project_on(tmp_path, proxy, "logs/tls"))
        assert "certificate is not trusted" in problem
        project = project_on(tmp_path, proxy, "logs/tls", {"ca_file": str(authority)})
        assert problems(project) == []
    assert landed(project) == [1]


def test_a_key_with_two_slashes_in_a_row_lands(tmp_path, proxy):
    """S3 keeps such keys and SeaweedFS does not, so the proxy answers."""
    listings = {
        "a/": "<CommonPrefixes><Prefix>a//</Prefix></CommonPrefixes>",
        "a//": "<Contents><Key>a//b</Key><Size>9</Size>"
        "<LastModified>2024-03-01T00:00:00Z</LastModified></Contents>",
    }

    def answer(path):
        if path == "/logs/a//b":
            return 200, text(4)
        listed = listings[parse_qs(urlsplit(path).query)["prefix"][0]]
        page = f"<ListBucketResult><IsTruncated>false</IsTruncated>{listed}</ListBucketResult>"
        return 200, page.encode()

    project, proxy.before = project_on(tmp_path, proxy, "logs/a"), answer
    assert problems(project) == []
    assert landed(project) == [4]


def error(status, code):
    return status, f"<Error><Code>{code}</Code><Message>{SECRET}</Message></Error>".encode()


FAILURES = {
    "wrong secret": ({"password": SECRET + "x"}, None, "credentials were refused"),
    "unknown key": ({"user": "nobody"}, None, "credentials were refused"),
    "line break": ({"user": f"{SECRET}\n"}, None, "stray character or line break"),
    "half a login": ({"password": None}, None, "Give both, or neither"),
    "no credentials": ({"user": None, "password": None}, None, "no credentials were found"),
    "no profile": ({"profile": "absent"}, None, "(absent) could not be found"),
    "no listing": ({"user": "blind"}, None, "need s3:ListBucket"),
    "no reading": ({"user": "lister"}, None, "need s3:GetObject"),
    "no bucket": ({}, None, "there is no such bucket"),
    "no server": ({}, None, "cannot be reached"),
    "silence": ({"timeout": "0.2s"}, None, "cannot be reached"),
    "expired": ({}, error(400, "ExpiredToken"), "credentials were refused (ExpiredToken)"),
    "busy": ({}, error(503, "SlowDown"), "HTTP 503 SlowDown"),
    "a web server's 404": ({}, (404, b"Not here"), "does not answer as S3 does"),
    "a web page": ({}, (200, b"<html><p>Hello</p></html>"), "does not answer as S3 does"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_is_its_sources_alone_and_never_means_no_files(
    tmp_path, server, proxy, caplog, failure
):
    remote, answer, expected = FAILURES[failure]
    server.put("failing/a", text(1))
    ended = threading.Event()
    proxy.before = lambda path: ended.wait() if failure == "silence" else answer
    if failure == "no server":
        remote = {"endpoint_url": f"http://127.0.0.1:{free_port()}"}
    path = "absent/failing" if failure == "no bucket" else "logs/failing"
    local = {"local": {"format": "operator_flow", "path": "logs"}}
    project = project_on(tmp_path, proxy, path, remote, local, may_be_empty=True)
    deliver(project, "logs/a", text(5))
    caplog.set_level(logging.DEBUG, "logpond")

    [problem] = problems(project)
    [finding] = check_sources(project)
    ended.set()

    assert expected in problem
    assert expected in str(finding)
    assert SECRET not in problem + caplog.text
    assert landed(project) == [5]
