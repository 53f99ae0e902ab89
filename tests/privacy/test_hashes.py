import hashlib
import hmac

import polars as pl
import pytest

from logpond.base.errors import SettingsError
from logpond.interests.context import read_users
from logpond.interests.subscribers import opted_out
from logpond.pipeline.run import land, run
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.support import deliver, flow_line, flow_project, logpond, make_project, resettled, rows

KEY = "correct horse battery staple"
KEYED = {"privacy": {"hash_key": KEY}}


def hashed(value):
    return hmac.new(KEY.encode(), value.encode(), hashlib.sha256).hexdigest()[:32]


def test_ids_land_as_their_keyed_hashes_and_rejects_keep_no_text(tmp_path):
    sources = {"web": {"format": "combined", "path": "logs"}}
    line = '10.1.2.3 - - [01/Mar/2024:12:00:00 +0000] "GET / HTTP/1.1" 200 5'
    plain, keyed = (
        make_project(tmp_path / "a", sources=sources),
        make_project(tmp_path / "b", sources=sources, **KEYED),
    )
    for project in (plain, keyed):
        deliver(project, "logs/a", [line, line, "10.1.2.3 - - [01/Ma"])
        land(project)
    ((line_hash,),) = rows(plain, "select distinct line_hash from landed.http")
    assert (
        rows(keyed, "select subscriber, client_ip, device_id, line_hash from landed.http")
        == [(hashed("10.1.2.3"), hashed("10.1.2.3"), None, hashed(line_hash))] * 2
    )
    assert rows(keyed, "select line, line_no from landed.rejects") == [(None, 3)]
    for file in (keyed.root / "warehouse/_versions").rglob("*.parquet"):
        assert "10.1.2.3" not in pl.read_parquet(file).write_csv()


def test_lists_match_by_hash_however_they_spell_a_subscriber(tmp_path):
    reference = {"opt_out": "out.csv", "users": "users.csv"}
    project = flow_project(tmp_path, reference=reference, **KEYED)
    deliver(project, "out.csv", ["subscriber", "+137 0000 0001", "Li", hashed("copied")])
    deliver(project, "users.csv", ["subscriber,age", "13700000001,30"])
    assert opted_out(project) >= {hashed("13700000001"), hashed("li"), hashed("copied")}
    assert hashed("13700000001") in {user["subscriber_key"] for user in read_users(project)}
    assert not any("13700000001" in user["subscriber_key"] for user in read_users(project))


def test_calls_are_found_and_named_by_the_plain_number(tmp_path):
    sources, reference = {"s": {"format": "call_record", "path": "logs"}}, {"contacts": "c.csv"}
    project = make_project(tmp_path, sources=sources, reference=reference, country="CN", **KEYED)
    deliver(project, "logs/a", ["+8613700000001,13700000002,20240301120000,60"])
    deliver(project, "c.csv", ["8613700000002,Wu"])
    assert run(project).ok
    listed = logpond(tmp_path, "calls", "13700000001", "--format", "csv").stdout
    assert f"{hashed('13700000002')},Wu,60" in listed


def test_a_person_is_forgotten_by_their_plain_id_which_is_not_kept(tmp_path):
    project = flow_project(tmp_path, **KEYED)
    deliver(project, "logs/a", [flow_line(phone="13700000001"), flow_line(phone="13700000002")])
    land(project)
    record_erasure(project, ids_of(project, "13700000001"))
    finish_erasures(project)
    deliver(project, "logs/b", [flow_line(phone="13700000001", up=9)])
    land(project)
    assert rows(project, "select subscriber from landed.http") == [(hashed("13700000002"),)]
    assert all(b"13700000001" not in f.read_bytes() for f in project.state_dir.glob("catalog.db*"))


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({}, KEYED),
        (KEYED, {"privacy": {}}),
        (KEYED, {"privacy": {"hash_key": KEY.upper()}}),
        (KEYED, {"country": "CN"}),
    ],
)
def test_a_changed_key_is_refused_once_something_has_landed(tmp_path, first, then):
    assert land(flow_project(tmp_path, **first | then)).ok
    project = flow_project(tmp_path, **first)
    deliver(project, "logs/a", [flow_line()])
    assert land(project).ok
    with pytest.raises(SettingsError, match="hash_key' does not fit") as refusal:
        resettled(project, **then).catalog  # noqa: B018
    assert "horse" not in str(refusal.value).lower()


def test_a_short_key_is_refused_without_being_shown(tmp_path):
    with pytest.raises(SettingsError, match=r"privacy\.hash_key") as refusal:
        flow_project(tmp_path, privacy={"hash_key": "hunter2"})
    assert "hunter2" not in str(refusal.value)
