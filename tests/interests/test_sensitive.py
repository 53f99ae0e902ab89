"""A sub-category of a sensitive category is sensitive, in SQL and in Python alike."""

import pytest

from logpond.base.errors import SettingsError
from logpond.interests.audience import Criteria, profiles, select_audience
from logpond.interests.window import Window
from tests.export.published import DAY, publish
from tests.support import make_project

SENSITIVE = ["health", "Health/Clinics", "/health/a/b", "health > clinics", "HEALTH:x", "health.x"]
SENSITIVE += ["news/health", "health|x", "money > debt/advice", "健康/诊所"]
HARMLESS = ["healthcare", "health food", "unhealth/x", "money", "money/debts", "debt"]
NAMES = ["health", "Money/Debt", "健康"]


def with_interests(project):
    """Profiles as they were built before any of these categories was sensitive."""
    counts = {"subscriber": "a", "basis": "observed", "visits": 1, "total_bytes": 1}
    rows = [counts | {"category": name} for name in SENSITIVE + HARMLESS]
    publish(project, DAY, rows, table="marts.subscriber_interest")
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sensitive")
    return with_interests(make_project(folder, interests={"sensitive": NAMES}))


def test_a_profile_has_no_level_that_is_sensitive(project):
    with profiles(project, Window(DAY, DAY)) as result:
        assert sorted(row[1] for row in result.rows) == sorted(HARMLESS)


def test_only_the_harmless_categories_have_an_audience(project):
    for category in SENSITIVE:
        with pytest.raises(SettingsError, match="is a sensitive category"):
            select_audience(project, Window(DAY, DAY), Criteria(category))
    for category in HARMLESS:
        assert len(select_audience(project, Window(DAY, DAY), Criteria(category))) == 1
