import pytest

from logpond.pipeline.run import land
from tests.datasets.reading import read, reasons, values
from tests.support import deliver, make_project, rows, sample


def zeek_rows(text):
    (names,) = (line.split("\t")[1:] for line in text.splitlines() if line.startswith("#fields"))
    lines = (line.split("\t") for line in text.splitlines() if not line.startswith("#"))
    return [dict(zip(names, cells, strict=True)) for cells in lines]


@pytest.mark.parametrize(
    ("format", "count", "column", "field"),
    [
        ("zeek_http", 197, "down_bytes", "response_body_len"),
        ("zeek_conn", 92, "down_bytes", "resp_bytes"),
        ("zeek_dns", 3, "query", "query"),
    ],
)
def test_real_zeek_logs_give_their_known_counts(tmp_path, format, count, column, field):
    text = sample(f"{format}.log").read_text()
    preview = read(tmp_path, format, text)
    assert preview.counts == {"rows_landed": count, "skipped": len(text.splitlines()) - count}
    assert [(who, str(value)) for who, value in values(preview, "subscriber", column)] == [
        (row["id.orig_h"], "0" if row[field] == "-" else row[field]) for row in zeek_rows(text)
    ]


def test_zeek_columns_follow_the_nearest_fields_line_even_in_a_grown_file(tmp_path):
    project = make_project(tmp_path, sources={"dns": {"format": "zeek_dns", "path": "logs"}})
    lines = [
        "#fields\tts\tid.orig_h\tquery\tanswers",
        "1709294400.5\t10.0.0.1\tA.example\t(empty)",
        "1709294401.5\t10.0.0.2\tb.example\t1.2.3.4",
        "#fields\tquery\tuid\tid.orig_h\tts",
        "c.example\tx\t10.0.0.3\t1709294402.5",
    ]
    for end in (2, 5):
        deliver(project, "logs/dns.log", lines[:end])
        land(project)
    assert rows(project, "select subscriber, query, answers from landed.dns order by 1") == [
        ("10.0.0.1", "a.example", None),
        ("10.0.0.2", "b.example", "1.2.3.4"),
        ("10.0.0.3", "c.example", None),
    ]


def test_a_zeek_log_of_another_kind_or_with_no_fields_line_says_so(tmp_path):
    lines = ["1709294400\t10.0.0.1", "#fields\tts\tid.orig_h", "1709294400\t10.0.0.1"]
    first, second = reasons(read(tmp_path, "zeek_dns", lines))
    assert "no header row above this line" in first
    assert "does not name 'query'" in second


def test_squid(tmp_path):
    start = "1709294400.123    210 10.0.0.7"
    lines = [
        f"{start} TCP_MISS/200 5120 GET http://A.example/x?utm_x=1 - HIER_DIRECT/1.2.3.4 text/html",
        f"{start} TCP_TUNNEL/200 99 CONNECT b.example:443 - HIER_DIRECT/1.2.3.4 -",
        f"{start} TCP_TUNNEL/200 98 CONNECT b.example:8443 - HIER_DIRECT/1.2.3.4 -",
        f"{start} NONE_NONE/400 7 NONE error:invalid-request - HIER_NONE/- text/html",
        f"{start} TCP_MISS/200 5120 GET http://a.exa",
    ]
    preview = read(tmp_path, "squid", lines)
    assert values(preview, "subscriber", "url", "status", "down_bytes") == [
        ("10.0.0.7", "http://a.example/x", 200, 5120),
        ("10.0.0.7", "https://b.example/", 200, 99),
        ("10.0.0.7", "https://b.example:8443/", 200, 98),
        ("10.0.0.7", None, 400, 7),
    ]
    assert "cut off" in reasons(preview)[0]
