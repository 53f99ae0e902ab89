"""Which rejects and quoted checks are a person's: all of theirs, and nobody else's."""

import json
from pathlib import Path

import pytest

from logpond.catalog.checks import CheckResult, load_results, save_results
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.privacy.test_erasure import erase
from tests.support import deliver, flow_line, flow_project, make_project, rows


def check(project, typed, theirs, others, header=()):
    """Erase from lines that have landed, then land the like again."""

    def left(file):
        found = rows(project, f"select line from landed.rejects where file like '%/{file}'")
        return sorted(line for (line,) in found)

    deliver(project, "logs/2024-03-01/before", [*header, *theirs, *others])
    land(project)
    assert left("before") == sorted(theirs + others)
    erase(project, typed)
    deliver(project, "logs/2024-03-01/after", [*header, "", *others, *theirs])
    land(project)
    assert left("before") == left("after") == sorted(others)
    assert sum(day["erased"] for day in day_statuses(project)) == 2 * len(theirs)


def one_source(folder, name, **settings):
    return make_project(folder, sources={"s": {"format": name, "path": "logs"}}, **settings)


SPELLINGS = [
    "137-1234-9876",
    "(137) 1234 - 9876",
    "137.1234.9876",
    "137/1234/9876",
    "137\u20111234\u00a09876",
    "+86 137 1234 9876",
    "+8613712349876",
    "008613712349876",
    "86-137-12349876",
    "013712349876",
    "%2B86%20137%201234%209876",
    "137%252D1234%252D9876",
    "%31%33%37%31%32%33%34%39%38%37%36",
    "%13712349876",
    "１３７－１２３４－９８７６",
    "%EF%BC%91%EF%BC%93%EF%BC%9712349876",
    r"\uff11\uff13\uff1712349876",
    r"137\xC2\xA01234\xC2\xA09876",
    "137123498761709294400000",
    r"137\/1234\/9876",
    "137%A1%A11234%A09876",
    "M&uuml;ller&nbsp;137&amp;nbsp;1234&#45;9876",
]


@pytest.mark.parametrize("settings", [{}, {"country": "CN"}])
def test_a_number_is_found_in_any_spelling_but_not_inside_another(tmp_path, settings):
    others = ["137-1234-9877", "137123498760", "1713712349876", "137\t1234\t9876", "137-1234"]
    others += ["+4413712349876"] if settings else []
    theirs, others = ([f"tel={each}&" for each in some] for some in (SPELLINGS, others))
    check(flow_project(tmp_path, **settings), "13712349876", theirs, others)


def test_a_number_is_found_in_a_line_of_utf_16(tmp_path):
    check(flow_project(tmp_path), "13712349876", ["\0".join("tel=13712349876")], ["torn"])


def test_a_date_is_not_the_id_that_has_its_digits(tmp_path):
    check(flow_project(tmp_path), "20240301", ["user 20240301"], ["at 2024-03-01 12:00"])


@pytest.mark.parametrize(
    ("them", "other"), [("::1", "fe80::1"), ("pc7", "pc70"), ("2001:db8::1", "2001:db8::1:5")]
)
def test_a_torn_web_line_goes_with_its_client(tmp_path, them, other):
    rest = ' - - [01/Mar/2024:12:00:00 +0000] "GET /pc7 HT'
    check(one_source(tmp_path, "combined"), them, [them + rest], [other + rest])


def test_a_short_id_is_found_in_a_record_behind_a_torn_one(tmp_path):
    other = flow_line(phone="6", up=5)
    theirs = [torn + flow_line(phone="5") for torn in (other, other[:40])]
    check(flow_project(tmp_path), "5", theirs, [other + other, other[:40] + other])


def test_a_long_id_is_found_escaped_but_not_inside_another(tmp_path):
    theirs = ["to=ann%40example.com&", "mail from ann@example.com."]
    others = ["joann@example.com", "mary.ann@example.com", "ann@example.com.cn"]
    check(flow_project(tmp_path), "ann@example.com", theirs, others)


@pytest.mark.parametrize("typed", ["1", "Linux"])
def test_a_short_id_is_in_no_torn_web_line(tmp_path, typed):
    torn = '10.0.0.1 - - [01/Mar/2024:12:00:00 +0000] "GET /1 HTTP/1.1" 200 1 "-" "X11; Linux x'
    check(one_source(tmp_path, "combined"), typed, [], [torn, torn[:57], torn[45:]])


def test_a_short_id_counts_only_in_the_field_of_a_person(tmp_path):
    theirs = [flow_line(phone="5", up="many"), flow_line(phone="5")[:40]]
    other = flow_line(phone="6", up=5)
    others = [flow_line(phone="6", up=5, down="many"), other[:-4], "4\t5\t2\t200"]
    check(flow_project(tmp_path), "5", theirs, others)


def test_a_short_id_in_json_counts_only_under_its_key(tmp_path):
    def action(user, article, moment="2024-03-01 12:00:00"):
        param = {"action": "click", "userId": user, "articleId": article}
        return json.dumps({"actionTime": moment, "channelId": 5, "param": param})

    theirs = [action("5", "6")[:-1], action(5, 6)[:-1], action("5", "6", "never")]
    others = [action("6", "5")[:-1], action(55, 5)[:-1], action("6", "5", "never")]
    check(one_source(tmp_path, "user_action"), "5", theirs, others)


TILL = {
    "datasets": {"sales": {"columns": {"buyer": {"identifies": "person"}, "items": "int"}}},
    "formats": {
        "till": {
            "dataset": "sales",
            "kind": "delimited",
            "delimiter": ",",
            "fields": {"event_time": "Day", "buyer": "Buyer", "items": "Items"},
        }
    },
}


def test_the_header_of_its_file_says_which_field_is_the_person(tmp_path):
    project = one_source(tmp_path, "till", **TILL)
    check(project, "5", ["6,never,5"], ["5,never,6"], header=["Items,Day,Buyer"])


def test_a_rotated_file_gives_the_header_and_not_the_one_that_took_its_place(tmp_path):
    project = one_source(tmp_path, "till", **TILL)
    file = deliver(project, "logs/a", ["Items,Day,Buyer", "6,never,5", "5,never,6"])
    land(project)
    file.rename(file.with_name("a.1"))
    deliver(project, "logs/a", ["Buyer,Day,Items"])
    land(project)
    erase(project, "5")
    assert rows(project, "select line from landed.rejects") == [("5,never,6",)]


@pytest.mark.parametrize("remove", [Path.unlink, lambda file: file.write_text("")])
def test_with_its_file_gone_a_reject_goes_if_any_field_is_the_id(tmp_path, remove):
    project = one_source(tmp_path, "till", **TILL)
    file = deliver(project, "logs/a", ["Items,Day,Buyer", "6,never,5", "1.5,never,55"])
    land(project)
    remove(file)
    erase(project, "5")
    assert rows(project, "select line from landed.rejects") == [("1.5,never,55",)]


@pytest.mark.parametrize(
    ("typed", "theirs", "others"),
    [
        ("13712349876", ["url http://a.cn/?tel=137%201234%209876"], ["subscriber 137123498760"]),
        (
            "5",
            ["subscriber 5, requests 9", "requests 9, buyer 5", "observed ['4', '5']"],
            ["source gw, rejected 5; and 5 more rows", "subscriber 6, requests 5", "observed 5"],
        ),
    ],
)
def test_checks_lose_only_the_quotes_of_the_person(tmp_path, typed, theirs, others):
    project = flow_project(tmp_path)
    about = {"build": 1, "dataset": "http", "dt": "2024-03-01", "name": "a", "outcome": "failed"}
    with project.catalog.write() as db:
        save_results(db, 1, [CheckResult(**about, observed=each) for each in theirs + others])
    erase(project, typed)
    with project.catalog.read() as db:
        seen = [result.observed for result in load_results(db, [1])]
    assert seen == ["(erased)"] * len(theirs) + others
