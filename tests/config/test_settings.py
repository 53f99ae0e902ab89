from datetime import timedelta

import pytest

from logpond.api.project import Project
from logpond.base.errors import SettingsError


def opened(folder, text):
    (folder / "logpond.yml").write_text(text)
    return Project(folder)


def source(more):
    return f"sources: {{a: {{format: operator_flow, path: logs, {more}}}}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timezon: UTC", "unknown key 'timezon'. Did you mean 'timezone'"),
        ("timezone: shanghai", "Did you mean 'Asia/Shanghai'"),
        ("ranking: {head_share: 80}", "ranking.head_share"),
        ("settle: 90", "30s, 90m"),
        ("settle: 5ms", "30s, 90m"),
        ("timezone: UTC\ntimezone: UTC", "line 2: 'timezone' appears twice"),
        ("sources:\n\ta: 1", "line 2"),
        ("sources: {a: {format: combine, path: x}}", "Did you mean 'combined'"),
        ("sources: {a: {format: combined}}", "sources.a.path"),
        ("sources: {../a: {format: combined, path: x}}", "cannot be a name"),
        (source("exlude: x"), "sources.a: unknown key 'exlude'. Did you mean 'exclude'"),
        (source("encoding: utf-32"), "Convert the files to UTF-8"),
        (source("encoding: klingon"), "not an encoding"),
        (source("fields: {subscribr: 1}"), "Did you mean 'subscriber'"),
        (source("fields: {url: 11}"), "lines have 11 fields"),
        ("catalog: ${LOGPOND_TEST_UNSET}", "LOGPOND_TEST_UNSET}, which is not set"),
    ],
)
def test_wrong_settings_are_refused_by_name(tmp_path, text, message):
    with pytest.raises(SettingsError) as refusal:
        opened(tmp_path, text)
    assert message in str(refusal.value)


def test_an_empty_file_and_empty_blocks_give_the_defaults(tmp_path):
    for text in ("", "ranking:\nsources:\n"):
        settings = opened(tmp_path, text).settings
        assert (settings.timezone, settings.ranking.head_share) == ("UTC", 0.8)
        assert settings.settle == timedelta(minutes=90)


def test_a_secret_is_read_as_text_and_never_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2: {#")
    project = opened(tmp_path, "catalog: nodatabase://me:${SECRET}@127.0.0.1/x")
    assert "hunter2: {#" in project.settings.catalog.get_secret_value()
    with pytest.raises(SettingsError) as refusal:
        project.catalog  # noqa: B018
    assert "hunter2" not in repr(project.settings) + str(refusal.value)
