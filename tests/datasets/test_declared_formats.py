import json
import re
from datetime import datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.base.errors import SettingsError
from tests.datasets.reading import read, reasons, values
from tests.support import REPOSITORY

COLUMNS = {"who": "string", "size": "bigint", "share": "double", "ok": "boolean"}
COLUMNS |= {"seen": "timestamp", "tags": {"many": "set"}, "tel": {"phone": "always"}}
AT = "2024-03-02 09:10:11"


def own(folder, declared, lines, name="a.log", **more):
    datasets = {"event": {"columns": COLUMNS}}
    return read(
        folder, {"dataset": "event", **declared}, lines, (), name, datasets=datasets, **more
    )


def test_indexes_count_from_either_end(tmp_path):
    declared = {"kind": "delimited", "delimiter": "||"}
    declared["fields"] = {"event_time": 0, "who": 1, "size": -1}
    preview = own(tmp_path, declared, [f"{AT}||ann||5", f"{AT}||bob||a||b||6"])
    assert values(preview, "who", "size") == [("ann", 5), ("bob", 6)]


def test_headers_are_found_by_name_in_any_order_case_and_quoting(tmp_path):
    declared = {"kind": "delimited", "delimiter": [",", ";"], "quote": '"'}
    declared["fields"] = {"event_time": ["Day", "Time"], "who": "User Name", "ok": "OK"}
    lines = [
        "Report",
        '"user_name","ok","DAY","time"',
        '"Smith, ""J""",Yes,2024-03-02,09:10:11',
        "Day;Time;OK;User Name",
        "2024-03-02;09:10:11;0;a,b",
        "2024-03-02;09:10:11;perhaps;c",
    ]
    preview = own(tmp_path, declared, lines)
    assert values(preview, "who", "ok") == [('Smith, "J"', True), ("a,b", False)]
    assert reasons(preview) == ["ok is not true or false"]


def test_the_first_pattern_that_fits_is_used(tmp_path):
    patterns = [r"^(?P<event_time>.{19}) (?P<size>\d+)$", r"^(?P<event_time>.{19}) (?P<who>\w+)$"]
    lines = [f"{AT} ann", f"{AT} 5", f"{AT} a b"]
    preview = own(tmp_path, {"kind": "regex", "pattern": patterns}, lines)
    assert values(preview, "who", "size") == [("ann", None), (None, 5)]
    assert len(reasons(preview)) == 1


def test_a_message_that_fits_and_fills_no_group_is_a_record(tmp_path):
    declared = {"dataset": "event", "kind": "log4j", "pattern": r"^LOGIN(?: (?P<who>\w+))?$"}
    lines = [f"1 [main] INFO a.B  {AT} - {said}" for said in ("LOGIN ann", "LOGIN", "OTHER")]
    datasets = {"event": {"columns": COLUMNS}}
    preview = read(tmp_path, declared, lines, {"logger": "a.B"}, datasets=datasets)
    assert values(preview, "who") == [("ann",), (None,)]


def test_a_regex_format_can_skip_other_messages(tmp_path):
    declared = {"kind": "regex", "only": " PAY ", "nulls": ["n/a"]}
    declared["pattern"] = r"^(?P<event_time>\S+ \S+) PAY (?P<who>\w+) (?P<share>\S+)$"
    lines = [f"{AT} PAY ann 0.5", f"{AT} PAY bob n/a", f"{AT} BOOT", f"{AT} PAY eve NaN"]
    preview = own(tmp_path, declared, lines)
    assert values(preview, "who", "share") == [("ann", 0.5), ("bob", None)]
    assert preview.counts == {"rows_landed": 2, "skipped": 1, "rejected": 1}


def test_json_paths_reach_into_objects_and_lists(tmp_path):
    fields = {"event_time": "t", "who": '"user.id"', "size": "items[1].n", "ok": "a.ok"}
    declared = {"kind": "json", "fields": fields | {"tags": "tags", "seen": "seen"}}
    record = {"t": AT, "user.id": 7, "items": [{}, {"n": 3}], "a": {"ok": True}}
    record |= {"tags": ["b", "a", "b"], "seen": "2024-01-01T08:00:00+08:00"}
    preview = own(tmp_path, declared, [json.dumps(record)])
    assert values(preview, "who", "size", "ok", "tags", "seen") == [
        ("7", 3, True, "a,b", datetime(2024, 1, 1))
    ]


@pytest.mark.parametrize(
    ("fields", "moment"),
    [({}, datetime(2024, 3, 2)), ({"event_time": 2}, datetime(2024, 3, 2, 9, 10))],
)
def test_lines_with_no_date_take_their_folders(tmp_path, fields, moment):
    declared = {
        "kind": "delimited",
        "dated_by": "folder",
        "fields": {"who": 0, "size": 1, **fields},
    }
    lines = ["who\tsize\ttime", "ann\t5\t09:10"]
    preview = own(tmp_path / "a", declared, lines, "2024-03-02/a", timezone="Asia/Shanghai")
    assert (values(preview, "dt", "local_time"), preview.rejects) == ([("2024-03-02", moment)], [])
    assert "path holds no date" in reasons(own(tmp_path / "b", declared, lines))[-1]


@pytest.mark.parametrize("mark", ".,")
def test_a_fraction_of_a_second_is_spelled_as_in_python(tmp_path, mark):
    declared = {"kind": "delimited", "fields": {"event_time": 0}}
    declared["time_formats"] = f"%Y-%m-%d %H:%M:%S{mark}%f"
    (record,) = own(tmp_path, declared, [f"{AT}{mark}045"]).records
    assert record["event_time"] == datetime(2024, 3, 2, 9, 10, 11, 45000)


@pytest.mark.parametrize(
    ("spellings", "logged"),
    [
        ("%s", "1709370000"),
        ("%Y-%m-%dT%H:%M:%SZ", "2024-03-02T09:00:00Z"),
        ("%d %b %Y %H:%M GMT", "02 Mar 2024 09:00 GMT"),
        ("%Y%m%d%H", "2024030217"),
        (["epoch_seconds", "epoch_milliseconds"], "1709370000000"),
        (["epoch_milliseconds", "epoch_seconds"], "1709370000"),
        (["%d.%m.%Y %H:%M", "%d.%m.%y %H:%M"], "02.03.24 17:00"),
    ],
)
def test_one_moment_in_many_spellings(tmp_path, spellings, logged):
    declared = {"kind": "delimited", "fields": {"event_time": 0}, "time_formats": spellings}
    preview = own(tmp_path, declared, [logged], timezone="Asia/Shanghai")
    assert values(preview, "event_time") == [(datetime(2024, 3, 2, 9),)]


@pytest.mark.parametrize(
    ("spelling", "said"),
    [("%b %d %H:%M", "no year"), ("yyyy-MM-dd", "no year"), ("%F %T %Z", "gives no offset")],
)
def test_a_spelling_that_cannot_give_a_moment_is_refused(tmp_path, spelling, said):
    declared = {"kind": "delimited", "fields": {"event_time": 0}, "time_formats": spelling}
    with pytest.raises(SettingsError, match=said):
        own(tmp_path, declared, [AT])


def test_a_header_is_skipped_where_lines_have_no_time_and_only_text(tmp_path):
    declared = {"kind": "delimited", "dated_by": "folder", "fields": {"who": 0, "tags": 1}}
    preview = own(tmp_path, declared, ["Who\tTags", "# who\ttags", "who\ta"], "2024-03-02/a")
    assert (values(preview, "who", "tags"), preview.rejects) == ([("who", "a")], [])


def test_a_json_number_has_one_spelling_and_a_key_may_hold_a_dot(tmp_path):
    declared = {"kind": "json", "fields": {"event_time": "at", "who": '"user.id"'}}
    lines = [json.dumps({"at": AT, "user.id": who}) for who in (70, 70.0, "70.0")]
    assert values(own(tmp_path, declared, lines), "who") == [("70",), ("70",), ("70.0",)]


def test_an_own_format_can_feed_a_built_in_dataset(tmp_path):
    fields = {"event_time": "at", "client_ip": "ip", "url": "page"}
    line = json.dumps({"at": AT, "ip": "10.0.0.1", "page": "A.example:80?utm_x=1"})
    preview = read(tmp_path, {"dataset": "http", "kind": "json", "fields": fields}, [line])
    assert values(preview, "subscriber", "url", "up_bytes") == [
        ("10.0.0.1", "http://a.example/", 0)
    ]


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"kind": "json", "fields": {"event_time": "t", "whom": "u"}}, "Did you mean 'who'"),
        ({"kind": "json", "fields": {"who": "u"}}, "dated_by: folder"),
        ({"kind": "json", "fields": {"event_time": "a[x"}}, "Write paths such as"),
        (
            {"kind": "delimited", "fields": {"event_time": 0, "who": "w"}, "optional": ["who"]},
            "not every column can be 'optional'",
        ),
        ({"kind": "regex", "pattern": "(?P<event_time>.*"}, "'pattern' is not valid"),
        ({"kind": "regex", "pattern": ["(?P<event_time>.*)", "(?P<who>"]}, "'pattern' is not"),
        ({"kind": "delimited", "fields": {"event_time": 3}, "field_count": 3}, "counted from 0"),
    ],
)
def test_a_wrong_declaration_says_what_to_mend(tmp_path, declared, message):
    with pytest.raises(SettingsError, match=message):
        own(tmp_path, declared, ['{"t": 1}'])


def some(*choices):
    return st.sampled_from(choices)


def one_or_more(items):
    return items | st.lists(items, min_size=1, max_size=3)


NAMES = some(*COLUMNS, "event_time")
INDEXES = some(*range(-3, 4), 9999, -(10**30))
HEADINGS = some("t", "who", "a b", "名", "(", "", "_", "a.b", "a[0]", "a[*]", "$", "$..a", "*", "'")
MARKS = some(
    ",", "\t", " ", "|", "||", '"', "\\", "]", "^", "-", "\n", "é", "#", "&", "~", "$0", "<"
)
REGEXES = some(
    "", "(", r"(\d+)", "a{99999999}", "(?=a)", r"((a*)*)*$", r"(?P<who>.)", r"(\w{900}){900}"
)
GROUPS = st.lists(
    st.builds("(?P<{}>{}){}".format, NAMES, some(".*", r"\S+", "[^,]*", "("), some("", ",", "?")),
    max_size=3,
)
SPELLINGS = some(
    *("epoch_seconds", "%Y-%m-%d %H:%M:%S", "%Y%m%d", "%+", "%H:%M", "%s", "%", "%Q", "", "yyyy"),
    *("%Y-%m-%d %z", "%Z", "%Y-%m-%d %I:%M", "%Y-%m-%d %H", "%.f", "%Y-%j", "%%z", "%c", "%Y %f"),
)
SHARED = {
    "dated_by": some("line", "folder"),
    "time_formats": one_or_more(SPELLINGS),
    "only": REGEXES,
    "time_pattern": REGEXES,
    "nulls": st.lists(MARKS, max_size=2),
    "list_separator": MARKS,
}


def fields_at(positions):
    more = st.dictionaries(NAMES, one_or_more(positions), max_size=3)
    return st.builds(lambda time, others: {"event_time": time, **others}, positions, more)


DECLARATIONS = st.one_of(
    st.fixed_dictionaries(
        {"kind": some("delimited"), "fields": fields_at(INDEXES) | fields_at(INDEXES | HEADINGS)},
        optional=SHARED
        | {
            "delimiter": one_or_more(MARKS),
            "quote": MARKS,
            "field_count": one_or_more(some(1, 3, 5, 9999, 10**30)),
            "headings": st.dictionaries(NAMES, one_or_more(HEADINGS), max_size=2),
            "header_prefix": MARKS | some(""),
            "optional": st.lists(NAMES, max_size=2),
        },
    ),
    st.fixed_dictionaries({"kind": some("json"), "fields": fields_at(HEADINGS)}, optional=SHARED),
    st.fixed_dictionaries(
        {"kind": some("regex", "log4j"), "pattern": GROUPS.map("".join) | REGEXES}, optional=SHARED
    ),
)
LINES = [
    f"{AT},ann,5",
    "t,who,a b,名",
    f'{AT}\t"a""\t[1, 2\t1e999',
    "t\twho",
    "",
    '"',
    json.dumps({"t": AT, "who": ["a"], "a": [{"b": 1}]}),
    f"1 [main] INFO a.B  {AT} - F-A2 [main] INFO a.B  {AT} - ",
    "9" * 400,
]


@settings(max_examples=90)
@given(DECLARATIONS, st.lists(some(*LINES), min_size=1, max_size=6))
def test_any_declaration_accounts_for_each_line_or_is_a_settings_error(tmp_path, declared, lines):
    more = {"datasets": {"event": {"columns": COLUMNS}}, "name": "2024-03-02/a"}
    try:
        preview = read(tmp_path, {"dataset": "event", **declared}, lines, {"logger": "a.B"}, **more)
    except SettingsError:
        return
    glued = lines.count(LINES[-2]) if declared["kind"] == "log4j" else 0
    assert sum(preview.counts.values()) == len(lines) + glued
    assert all(record["dt"] for record in preview.records)
    assert all(reasons(preview))


def test_the_manuals_declarations_read_a_line_each(tmp_path):
    page = (REPOSITORY / "docs/reference/custom-formats.md").read_text()
    formats = yaml.safe_load(re.search(r"```yaml\n(formats:.*?)```", page, re.DOTALL)[1])["formats"]
    lines = {
        "vendor_dns": "1709370611000|x|ann|y|a.example|0",
        "proxy": "2024-03-02T09:10:11 10.0.0.1 a.example/x 5",
        "taps": '{"user": {"id": 7}, "type": "click", "items": [{"id": 1}]}',
    }
    for name, declared in formats.items():
        preview = read(tmp_path / name, declared, [lines[name]], name="2024-03-02/a")
        assert values(preview, "dt") == [("2024-03-02",)]
