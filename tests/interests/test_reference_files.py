import pytest

from logpond.base.errors import InputError
from logpond.base.sheets import LARGEST_LIST
from logpond.interests.context import read_cells, read_devices, read_users
from logpond.interests.subscribers import opted_out
from tests.support import deliver, flow_project


@pytest.fixture
def given(tmp_path):
    def project_with(name, text, **settings):
        project = flow_project(tmp_path, reference={name: "list.csv"}, **settings)
        deliver(project, "list.csv", text)
        return project

    return project_with


@pytest.mark.parametrize(
    "text",
    [
        "13700000001",
        "\ufeff13700000001\r\n\r\n",
        "Those who asked\n\nName;MSISDN\nAnn;13700000001\nBo;\n",
        "+86 137-0000-0001,,\n",
        "0086 (137) 0000 0001",
        "137.0000.0001",
        "13.700.000.001",
        '"=""13700000001"""',
        "13700000001.0",
        "\uff11\uff13\uff1700000001",
    ],
)
def test_an_opt_out_is_found_however_it_was_typed(given, text):
    assert "13700000001" in opted_out(given("opt_out", text, country="CN"))


def test_addresses_and_names_can_opt_out(given):
    project = given("opt_out", 'subscriber\n10.0.0.1\n"Li, Ann"\n')
    assert opted_out(project) == {"10.0.0.1", "li, ann"}


def test_an_empty_list_holds_nobody_and_says_so(given, caplog):
    assert opted_out(given("opt_out", "")) == set()
    assert "is empty" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("phone\n1.37E+10", "line 2: a spreadsheet has rounded"),
        ("13700000001,2024-03-01", "line 1: .* is not one phone number"),
        ("phone\n13700000001 / 13700000002", "line 2: .* is not one phone number"),
        ("phone\n#N/A", "line 2: .* is not one phone number"),
        ("phone\nAnn 13700000001", "line 2: .* is not one phone number"),
        ("电话\n13700000001".encode("gb18030"), "is not utf-8"),
    ],
)
def test_an_opt_out_that_could_match_nobody_is_refused(given, text, message):
    with pytest.raises(InputError, match=message):
        opted_out(given("opt_out", text))


def test_a_list_over_the_limit_is_refused(given):
    project = given("opt_out", "")
    with (project.root / "list.csv").open("wb") as file:
        file.truncate(LARGEST_LIST + 1)
    with pytest.raises(InputError, match="over 64 MB"):
        opted_out(project)


def test_the_last_row_of_a_repeated_key_counts(given, caplog):
    project = given("users", "Phone;AGE;Gender\n137;20;f\n138;n/a;\n137;21,5; Female \n")
    users = [(user["subscriber_key"], user["age"], user["gender"]) for user in read_users(project)]
    assert users == [("137", 21.5, "female"), ("138", None, None)]
    assert "first on line 4" in caplog.text


@pytest.mark.parametrize(
    ("read", "name", "text", "message"),
    [
        (read_users, "users", "subscriber,age\n137,1987", "line 2: the age '1987'"),
        (read_users, "users", "137,20", "no header row names 'subscriber'"),
        (read_cells, "cells", "cell,site\n1-2,campus", "none of the columns place"),
        (read_devices, "devices", "device_id,kind\n8.6001E+14,phone", "has rounded"),
    ],
)
def test_a_faulty_context_file_is_refused(given, read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(given(name, text))
