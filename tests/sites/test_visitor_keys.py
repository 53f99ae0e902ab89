import pytest

from logpond.catalog.visitor_keys import visitor_key
from logpond.pipeline.run import land
from tests.support import access_line, deliver, make_project


def landed(folder, count, first=0):
    project = make_project(folder, sources={"web": {"format": "combined", "path": "logs"}})
    deliver(project, f"logs/{first}", [access_line(f"/{first + n}") for n in range(count)])
    land(project)
    return project


@pytest.mark.parametrize(
    ("count", "first", "is_same"), [(2000, 0, True), (2000, 1, False), (5, 0, False)]
)
def test_only_the_same_logs_give_the_same_key_and_only_if_too_long_to_guess(
    tmp_path, count, first, is_same
):
    one, other = landed(tmp_path / "a", count), landed(tmp_path / "b", count, first)
    assert (visitor_key(one) == visitor_key(other)) == is_same


def test_later_logs_do_not_change_the_key(tmp_path):
    assert visitor_key(landed(tmp_path, 2000)) == visitor_key(landed(tmp_path, 5, first=2000))
