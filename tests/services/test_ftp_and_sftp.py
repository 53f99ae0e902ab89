import gzip
import os
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import pytest

from logpond.landing.land import share_landing
from logpond.pipeline.run import land
from logpond.pipeline.selection import awaits_marker
from logpond.storage import session, stores
from tests.services.file_servers import (
    PASSWORD,
    Faults,
    certificate,
    ftp_server,
    relay,
    ssh_key,
    ssh_server,
)
from tests.services.needs import free_port
from tests.support import flow_lines, flow_project, logpond, rows

DAY = "2024-03-01"


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(session, "FIRST_PAUSE_SECONDS", 0)


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    with ssh_server(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@dataclass
class Site:
    """A served folder, and the settings that reach it."""

    files: Path
    url: str
    remote: dict
    faults: Faults
    denied: list = field(default_factory=list)

    def put(self, name, lines, *, old=True):
        data = "".join(f"{line}\n" for line in lines).encode()
        path = self.files / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        if old:
            os.utime(path, (1.7e9, 1.7e9))

    def project(self, below="", source=(), **changes):
        settings = {"path": self.url + below, "remote": self.remote | changes, **dict(source)}
        return flow_project(self.files.parent / "project", settings)


@contextmanager
def serve(kind, request, folder):
    files, faults = folder / "served", Faults()
    files.mkdir()
    if kind == "sftp":
        ssh = request.getfixturevalue("ssh")
        login = {"key_file": str(ssh.key_file), "password": PASSWORD, "host_key": ssh.host_key}
        with relay(ssh.port, faults) as port:
            yield Site(files, f"sftp://{ssh.user}@127.0.0.1:{port}{files}", login, faults)
        return
    ca_file, tls = certificate(folder) if kind == "ftps" else (None, None)
    without = ("MLSD", "MLST", "REST") if kind == "old ftp" else ()
    denied = []
    with ftp_server(files, faults, tls=tls, without=without, denied=denied) as port:
        url = f"{kind.split()[-1]}://gateway:{PASSWORD}@127.0.0.1:{port}"
        yield Site(files, url, {"ca_file": ca_file and str(ca_file)}, faults, denied)


@pytest.fixture(params=["ftp", "old ftp", "ftps", "sftp"])
def site(request, tmp_path):
    with serve(request.param, request, tmp_path) as served:
        yield served


def only(*kinds):
    return pytest.mark.parametrize("site", kinds, indirect=True)


def problems(project):
    return land(project).landings[0].problems


def phones(project):
    return [int(phone[3:]) for (phone,) in rows(project, "select subscriber from landed.http")]


def test_a_folder_lands_once_and_the_password_is_kept_nowhere(site):
    site.put("logs/2024-03-01/网关 1.log", [*flow_lines(DAY, 100), "broken"])
    site.put("logs/2024-03-01/[b].gz", flow_lines(DAY, 5, 100))
    site.put("logs/2024-03-01/_open", flow_lines(DAY, 1, 900))
    site.put("logs/2024-03-01/c.part", flow_lines(DAY, 1, 901), old=False)
    site.put("logs/empty", [])
    (site.files / "logs/nothing").mkdir()
    project = site.project("/logs")

    assert problems(project) == []
    assert land(project).landings[0].files == []
    site.put(
        "logs/2024-03-01/网关 1.log", [*flow_lines(DAY, 100), "broken", *flow_lines(DAY, 2, 105)]
    )
    assert problems(project) == []

    assert sorted(phones(project)) == list(range(107))
    scheme, _, rest = site.url.partition("://")
    shown = f"{scheme}://{rest.rpartition('@')[2]}/logs/2024-03-01/网关 1.log"
    assert rows(project, "select file, line_no from landed.rejects") == [(shown, 101)]
    kept = [path for path in project.state_dir.rglob("*") if path.is_file()]
    assert kept
    assert not any(PASSWORD.encode() in path.read_bytes() for path in kept)


@pytest.mark.parametrize(("below", "expected"), [("/a/1.log", [1]), ("/*/?.log", [1, 3])])
def test_a_path_may_be_a_file_or_a_glob(site, below, expected):
    for number, name in enumerate(["0.log", "a/1.log", "a/2.txt", "b/3.log"]):
        site.put(name, flow_lines(DAY, 1, number))
    project = site.project(below)
    assert problems(project) == []
    assert sorted(phones(project)) == expected


@pytest.mark.parametrize(
    ("site", "fault"),
    [
        ("ftp", "hang up"),
        *((kind, fault) for kind in ("ftp", "ftps") for fault in ("abort", "end early")),
        ("old ftp", "hang up"),
        ("sftp", "hang up"),
        ("sftp", "stall"),
    ],
    indirect=["site"],
)
# Paramiko sends its requests from a thread, which dies with the connection.
@pytest.mark.filterwarnings("ignore:Exception in thread .*_prefetch_thread")
def test_a_cut_transfer_loses_and_repeats_nothing(site, fault):
    site.put("big", flow_lines(DAY, 20_000))
    site.faults.after = 300_000
    # Over TLS, this server says nothing about a transfer that it aborts.
    silent = fault == "stall" or (fault == "abort" and site.url.startswith("ftps"))
    project = site.project(timeout="2s" if silent else "60s")
    # Plan first: the glance at a file's start must not use the faults up.
    share_landing(project, "gw")
    site.faults.waiting += [fault] * 2

    assert problems(project) == []

    assert site.faults.waiting == []
    assert sorted(phones(project)) == list(range(20_000))
    assert rows(project, "select count(*) from landed.rejects") == [(0,)]


@only("ftp")
def test_a_file_that_always_ends_early_is_not_landed_short(site):
    site.put("big", flow_lines(DAY, 5000))
    site.faults.after, site.faults.waiting = 0, ["end early"] * 4
    project = site.project()
    (problem,) = problems(project)
    assert "sent 0 of" in problem
    assert phones(project) == []

    assert problems(project) == []
    assert len(phones(project)) == 5000


def test_a_file_that_is_still_growing_waits(site, monkeypatch):
    site.put("done", flow_lines(DAY, 2), old=False)
    site.put("growing", flow_lines(DAY, 2, 2), old=False)

    def upload_more(_seconds):
        site.put("growing", flow_lines(DAY, 4, 2), old=False)

    project = site.project()
    monkeypatch.setattr(stores, "time", SimpleNamespace(time=stores.time.time, sleep=upload_more))
    assert problems(project) == []
    assert sorted(phones(project)) == [0, 1]

    monkeypatch.undo()
    assert problems(site.project(quiet="0.1s")) == []
    assert sorted(phones(project)) == list(range(6))


def test_a_marker_is_looked_for_on_the_server(site):
    site.put("logs/20240301/_SUCCESS", [])
    project = site.project("/logs", {"marker": "%Y%m%d/_SUCCESS"})
    assert not awaits_marker(project, project.source("gw"), DAY)
    assert awaits_marker(project, project.source("gw"), "2024-03-02")


def test_a_missing_folder_is_named(site):
    (problem,) = problems(site.project("/lgos"))
    assert "/lgos does not exist" in problem
    assert PASSWORD not in problem


@only("ftp", "sftp")
def test_a_looping_link_is_followed_only_once(site):
    site.put("logs/a", flow_lines(DAY, 2))
    (site.files / "logs/again").symlink_to(site.files / "logs")
    project = site.project("/logs")
    assert problems(project) == []
    assert sorted(phones(project)) == [0, 1]


@only("ftp", "old ftp", "sftp")
def test_a_name_that_is_not_utf8_is_reported_and_other_folders_land(site):
    site.put("good/a", flow_lines(DAY, 1))
    site.put(os.fsdecode("bad/网关".encode("gbk")), flow_lines(DAY, 1, 1))
    project = site.project()
    assert any("/bad/" in problem for problem in problems(project))
    assert phones(project) == [0]


@only("ftp")
def test_a_wrong_password_fails_the_command_and_is_not_shown(site):
    said = logpond(site.project(password="not-it-42").root, "land", status=1)
    assert "the login as gateway was refused" in said.stderr
    assert "not-it-42" not in said.stdout + said.stderr
    assert PASSWORD not in said.stdout + said.stderr


@pytest.mark.parametrize("scheme", ["ftp", "sftp"])
def test_a_server_that_is_down_is_one_problem(tmp_path, scheme):
    project = flow_project(tmp_path, {"path": f"{scheme}://u:secret@127.0.0.1:{free_port()}/x"})
    (problem,) = problems(project)
    assert "cannot be reached" in problem
    assert "secret" not in problem


@only("ftps")
def test_ftps_refuses_an_unknown_authority(site):
    (problem,) = problems(site.project(ca_file=None))
    assert "certificate is not trusted" in problem


def test_ftps_refuses_a_certificate_for_another_name(tmp_path):
    ca_file, tls = certificate(tmp_path, "gateway.example")
    with ftp_server(tmp_path, tls=tls) as port:
        source = {"path": f"ftps://127.0.0.1:{port}/", "remote": {"ca_file": str(ca_file)}}
        (problem,) = problems(flow_project(tmp_path / "project", source))
    assert "mismatch" in problem


@only("ftp")
def test_ftps_never_falls_back_to_plain_text(site):
    site.put("a", flow_lines(DAY, 1))
    site.url = site.url.replace("ftp:", "ftps:")
    (problem,) = problems(site.project())
    assert "was refused" in problem


@only("sftp")
def test_sftp_checks_the_host_key(site, ssh, tmp_path):
    site.put("a", flow_lines(DAY, 1))
    known = tmp_path / "known_hosts"
    known.write_text("# a comment\n@cert-authority * ssh-ed25519 AAAA\n")
    listed = {"host_key": None, "known_hosts": str(known)}

    assert "host key is not known" in problems(site.project(**listed))[0]
    assert "not the known" in problems(site.project(host_key=ssh_key(tmp_path / "other")))[0]

    port = site.url.split(":")[2].partition("/")[0]
    known.write_text(f"{known.read_text()}[127.0.0.1]:{port} {ssh.host_key}\n")
    assert problems(site.project(**listed)) == []
    assert phones(site.project()) == [0]


@only("sftp")
def test_sftp_names_a_wrong_key_or_passphrase(site, tmp_path):
    ssh_key(tmp_path / "other")
    assert "login was refused" in problems(site.project(key_file=str(tmp_path / "other")))[0]
    assert "passphrase" in problems(site.project(password="wrong"))[0]


@only("ftp", "old ftp")
@pytest.mark.parametrize("name", ["logs/b/1.log", "logs/b", "logs"])
def test_what_ftp_refuses_with_550_is_reported_and_lands_once_it_is_allowed(site, name):
    site.put("logs/a.log", flow_lines(DAY, 1))
    site.put("logs/b/1.log", flow_lines(DAY, 1, 1))
    site.denied.append(site.files / name)
    project = site.project("/logs")
    (problem,) = problems(project)
    assert f"/{name} cannot be read: 550" in problem.replace("/ cannot", " cannot")

    site.denied.clear()
    assert problems(project) == []
    assert sorted(phones(project)) == [0, 1]


@only("ftp")
def test_a_marker_that_ftp_refuses_is_reported(site, caplog):
    site.put("logs/20240301/_SUCCESS", [])
    site.denied.append(site.files / "logs/20240301")
    project = site.project("/logs", {"marker": "%Y%m%d/_SUCCESS"})
    assert awaits_marker(project, project.source("gw"), DAY)
    assert "Could not look for the marker" in caplog.text


@only("old ftp", "sftp")
def test_a_link_to_a_folder_that_is_not_mounted_is_reported(site):
    site.put("logs/here/a.log", flow_lines(DAY, 1))
    (site.files / "logs/nas").symlink_to(site.files / "nowhere")
    project = site.project("/logs/*/*.log")
    (problem,) = problems(project)
    assert "/logs/nas cannot be read" in problem
    assert phones(project) == [0]


@only("ftp", "sftp")
def test_a_folder_that_had_files_and_has_none_is_reported(site):
    site.put("logs/a", flow_lines(DAY, 1))
    assert problems(site.project("/logs")) == []
    (site.files / "logs/a").unlink()
    (problem,) = problems(site.project("/logs"))
    assert "had files before" in problem
    assert PASSWORD not in problem


@only("sftp")
@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("mark", ["@revoked * ", "  @revoked\t[127.0.0.1]:*\t"])
def test_sftp_refuses_a_revoked_host_key(site, ssh, tmp_path, mark, is_given):
    site.put("a", flow_lines(DAY, 1))
    port, known = site.url.split(":")[2].partition("/")[0], tmp_path / "known_hosts"
    known.write_text(f"[127.0.0.1]:{port} {ssh.host_key}\n{mark}{ssh.host_key}\n")
    project = site.project(known_hosts=str(known), host_key=ssh.host_key if is_given else None)
    (problem,) = problems(project)
    assert "@revoked" in problem
    assert phones(project) == []
