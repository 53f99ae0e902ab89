"""Only what cannot be a record is skipped."""

import json

import pytest

from tests.datasets.reading import read, reasons, values

AT = "2024-03-02 09:10:11"
SALE = {"sale": {"columns": {"ref": "string", "note": "string", "cents": "bigint"}}}
CSV = {"kind": "delimited", "delimiter": ",", "quote": '"'}
TILL = CSV | {"fields": {"event_time": "At", "ref": "Ref", "note": "Note", "cents": "Cents"}}
BY_INDEX = CSV | {"field_count": 4, "fields": {"ref": 0, "event_time": 1, "note": 2, "cents": 3}}
REGEX = {"kind": "regex", "pattern": r"^(?P<ref>.*),(?P<event_time>.*),.*,(?P<cents>.*)$"}
HEADER = "Ref,At,Note,Cents"


def outcomes(folder, declared, lines):
    """The numbers of the lines that land, and of those that are rejected."""
    preview = read(folder, {"dataset": "sale", **declared}, lines, datasets=SALE)
    return [[row["line_no"] for row in rows] for rows in (preview.records, preview.rejects)]


@pytest.mark.parametrize("declared", [TILL, BY_INDEX, REGEX], ids=["names", "indexes", "regex"])
def test_a_line_that_fits_is_no_comment(tmp_path, declared):
    lines = [HEADER, f"#1002,{AT},y,200", f"#1003,{AT},y,lots", "#1004,noon,y,200"]
    comments = ["# exported on 2024-03-02", f"#{HEADER}", "# one, two, 3, four"]
    assert outcomes(tmp_path, declared, [*lines, *comments]) == [[2], [3, 4]]


def test_json_behind_a_prefix_that_starts_as_a_comment_does_is_a_record(tmp_path):
    declared = {"kind": "json", "fields": {"event_time": "at"}}
    lines = ["# a note", f"#12 INFO {json.dumps({'at': AT})}"]
    assert outcomes(tmp_path, declared, lines) == [[2], []]


def test_a_record_above_the_header_is_no_title(tmp_path):
    lines = ['"Sales, 2 March, 2024"', f"Exported,{AT},,", f"A1,{AT},,100", HEADER, f"A2,{AT},x,1"]
    assert outcomes(tmp_path, TILL, lines) == [[5], [3]]


def test_a_record_that_holds_a_columns_name_is_no_header(tmp_path):
    declared = TILL | {"optional": ["ref", "note", "cents"]}
    lines = [HEADER, f"A1,{AT},at,100", f"A2,{AT},x,1"]
    assert outcomes(tmp_path, declared, lines) == [[2, 3], []]


def test_a_record_that_starts_as_a_header_does_is_no_header(tmp_path):
    lines = [f"#{HEADER}", f"#1002,{AT},y,200", f"A2,{AT},x,1"]
    assert outcomes(tmp_path, TILL | {"header_prefix": "#"}, lines) == [[2, 3], []]


def test_a_faulty_record_with_no_number_in_it_is_no_header(tmp_path):
    lines = [HEADER, f"A1,{AT},x,100", "void,unknown,refund,n/a", HEADER]
    assert outcomes(tmp_path, BY_INDEX, lines) == [[2], [3]]


def test_a_loggers_message_counts_at_any_level_and_in_colour(tmp_path):
    heads = ["1 [main] NOTICE", "1 [main] \x1b[32mINFO\x1b[m", "1 [a - b] STATS", "INFO"]
    lines = [f"{head} a.B  {AT} - FIND-OFFICE\x1b[0m" for head in heads]
    preview = read(tmp_path, "search_log4j", [*lines, lines[0] * 2], {"logger": "a.B"})
    assert values(preview, "function_name", "criteria")[:4] == [("FIND", "OFFICE")] * 4
    assert preview.counts == {"rows_landed": 6}


def test_a_header_of_two_wanted_columns_may_have_a_date_among_its_others(tmp_path):
    declared = {"dataset": "dns", "kind": "delimited", "fields": {"event_time": "At", "query": "Q"}}
    lines = ["At\tQ\tHits since 2024-01-01", "2024-03-02 09:10:11\ta.example\t5"]
    assert values(read(tmp_path, declared, lines), "query") == [("a.example",)]


def test_another_loggers_message_that_quotes_a_search_is_none(tmp_path):
    start, time = "412870 [main] INFO", "02 Mar 2024 09:10:11,045"
    search = f"com.example.SearchLog  {time} - FIND_ORDER-OFFICE"
    lines = [f"{start} com.example.Audit  {time} - {search}", f"{start} {search}"]
    preview = read(tmp_path, "search_log4j", lines, {"logger": "com.example.SearchLog"})
    assert (values(preview, "line_no"), reasons(preview)) == ([(2,)], [])
