"""What needs no S3 server. `tests/services/test_s3_sources.py` has the rest."""

import sys
from datetime import date

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from logpond.base.days import date_in_key
from logpond.base.errors import SettingsError
from logpond.pipeline.run import land
from tests.support import flow_lines, flow_project, rows


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("E2AB.2024-03-02-10.20130412.gz", date(2024, 3, 2)),
        ("access-2024-03-02-10-00-00-AB12", date(2024, 3, 2)),
        ("1_elasticloadbalancing_lb_20240302T0005Z_10.0.0.1_x.log.gz", date(2024, 3, 2)),
        ("20130412-aaaa-4bbb.log", None),
        ("a.2024-13-02.log", None),
    ],
)
def test_only_a_plain_date_dates_an_object(name, day):
    assert date_in_key(name) == day


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"path": "s3://key:hunter2/x@bucket/logs"}, "with no login"),
        ({"path": "s3:///logs"}, "s3://bucket/prefix"),
        ({"path": "s3://b", "remote": {"endpoint_url": "http://a:hunter2@h"}}, "endpoint_url"),
        ({"path": "ftp://h/logs", "remote": {"region": "eu-west-1"}}, "is for an s3:// path"),
        ({"path": "gs://b/logs", "remote": {"password": "hunter2"}}, "settings from fsspec"),
    ],
)
def test_wrong_settings_are_refused_without_their_secret(tmp_path, source, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        flow_project(tmp_path, source)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "module", "advice"),
    [
        ("s3://b/logs", "s3fs", "logpond[s3]"),
        ("gs://b/logs", "gcsfs", "gcsfs"),
        ("abfs://c@a.dfs.core.windows.net/logs", "adlfs", "adlfs"),
    ],
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, path, module, advice):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "logpond.storage.s3", raising=False)
    monkeypatch.delattr("logpond.storage.s3", raising=False)
    (report,) = land(flow_project(tmp_path, {"path": path})).landings
    assert f"Install {advice}." in report.problems[0]


def test_another_cloud_is_read_through_its_fsspec_class(tmp_path, monkeypatch):
    class Cloud(MemoryFileSystem):
        store, pseudo_dirs = {}, [""]

    monkeypatch.setattr(fsspec, "get_filesystem_class", {"gs": Cloud}.get)
    Cloud().pipe("b/logs/2024/a.log", "\n".join(flow_lines("2024-03-01", 3)).encode())
    project = flow_project(tmp_path, {"path": "gs://b/logs"})
    assert land(project).ok
    assert rows(project, "select count(*) from landed.http") == [(3,)]

    (report,) = land(flow_project(tmp_path, {"path": "gs://typo/x", "may_be_empty": True})).landings
    assert "There is no object in gs://typo/x" in report.problems[0]
