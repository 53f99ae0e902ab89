"""Lines that syslog, Docker or Kubernetes has wrapped."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.base.errors import SettingsError
from logpond.landing import lines as line_reader
from logpond.landing.history import reading_of
from logpond.pipeline.run import land
from logpond.pipeline.status import day_statuses
from tests.datasets.reading import read, reasons, values
from tests.stream.polls import parsed, topic_project
from tests.support import access_line, deliver, flow_line, make_project, rows
from tests.web_lines import HEADERS, Request

AGENT = 'Büro \\"x\\" <b>'
LINE = access_line("/a", agent=AGENT)
TIME = "2024-03-01T12:00:00.123456789Z"
ERROR = "2024/03/01 12:00:00 [error] 7#7: *1 open() failed"


def docker(text, stream="stdout", is_last=True):
    return json.dumps({"log": text + "\n" * is_last, "stream": stream, "time": TIME})


def cri(text, stream="stdout", is_last=True):
    return f"{TIME} {stream} {'F' if is_last else 'P'} {text}"


def syslog(text, program="nginx"):
    return f"Mar  1 12:00:00 web1 {program}[7]: {text}"


WRAP = {"docker": docker, "cri": cri, "syslog": syslog}
CONTAINERS = pytest.mark.parametrize("wrapper", ["docker", "cri"])


def web_project(folder, **source):
    return make_project(folder, sources={"web": {"format": "combined", "path": "logs", **source}})


def test_every_kind_of_syslog_prefix_comes_off(tmp_path):
    prefixes = [
        "Mar  1 12:00:00 web1 nginx: ",
        "Mar 11 12:00:00 web1.example.com apache2[311]: ",
        "<190>Mar  1 12:00:00 haproxy[7]: ",
        "<190>Mar  1 12:00:00 2001:db8::1 docker/shop[7]: ",
        "2024-03-01T12:00:00.123456+01:00 web1 nginx: ",
        "2024-03-01T12:00:00+0100 web1 nginx[7]: ",
        "<190>1 2024-03-01T12:00:00.003Z web1 nginx 7 - - ",
        "<190>1 - - nginx - ID47 - \ufeff",
        r'212 <190>1 2024-03-01T12:00:00Z web1 nginx 7 - [a@1 b="x\] \"y"][c] ',
        "\ufeffMar  1 12:00:00 web1 nginx: ",
    ]
    lines = [f"{prefix}{LINE}\r" for prefix in prefixes]
    found = read(tmp_path, "combined", lines, {"wrapper": "syslog"})
    assert values(found, "client_ip", "user_agent") == [("203.0.113.5", AGENT)] * len(prefixes)


@pytest.mark.parametrize("wrapper", WRAP)
def test_a_line_outside_its_wrapper_is_a_reject_that_says_so(tmp_path, wrapper):
    whole = WRAP[wrapper](LINE)
    found = read(tmp_path, "combined", [whole, LINE, "", whole[:20], whole], {"wrapper": wrapper})
    assert values(found, "line_no", "user_agent") == [(1, AGENT), (5, AGENT)]
    assert [(r["line_no"], r["line"]) for r in found.rejects] == [(2, LINE), (4, whole[:20])]
    assert all("'wrapper'" in reason for reason in reasons(found))


@pytest.mark.parametrize("wrapper", WRAP)
def test_a_header_is_found_inside_a_wrapper(tmp_path, wrapper):
    lines = map(WRAP[wrapper], [*HEADERS["w3c"], Request().w3c()])
    found = read(tmp_path, "w3c", list(lines), {"wrapper": wrapper})
    assert values(found, "client_ip", "status") == [("203.0.113.5", 200)]


def test_the_tabs_that_rsyslog_escapes_come_back(tmp_path):
    line = syslog(flow_line().replace("\t", "#011"))
    found = read(tmp_path, "operator_flow", [line], {"wrapper": "syslog"})
    assert values(found, "subscriber") == [("13700000001",)]


@pytest.mark.parametrize(
    ("wrapper", "key", "wanted", "other"),
    [("syslog", "program", "nginx", "sshd"), ("cri", "stream", "stdout", "stderr")],
)
def test_other_output_is_rejected_unless_the_source_names_its_own(
    tmp_path, wrapper, key, wanted, other
):
    lines = [WRAP[wrapper](LINE, wanted), WRAP[wrapper](ERROR, other)]
    found = read(tmp_path, "combined", lines, {"wrapper": wrapper})
    assert [reject["line"] for reject in found.rejects] == [ERROR]
    found = read(tmp_path, "combined", lines, {"wrapper": wrapper, key: wanted})
    assert found.counts == {"rows_landed": 1, "skipped": 1}


@CONTAINERS
def test_pieces_join_across_the_other_stream_and_across_blocks(tmp_path, wrapper, monkeypatch):
    monkeypatch.setattr(line_reader, "LINES_AT_ONCE", 2)
    wrap = WRAP[wrapper]
    cut = LINE.index('"GET ') + 5
    lines = [
        *(wrap(LINE[:cut], is_last=False), wrap(ERROR[:9], "stderr", False)),
        *(wrap(LINE[cut:-3], is_last=False), wrap(ERROR[9:], "stderr"), wrap(LINE[-3:])),
        *(wrap(LINE, is_last=False), wrap(ERROR, "stderr"), wrap(ERROR, "stderr")),
    ]
    found = read(tmp_path, "combined", lines, {"wrapper": wrapper})
    assert values(found, "line_no", "url", "user_agent") == [(5, "http://log/a", AGENT)]
    assert [(r["line_no"], r["line"]) for r in found.rejects] == [
        *((4, ERROR), (6, LINE), (7, ERROR), (8, ERROR))
    ]
    assert "last piece is missing" in reasons(found)[1]


@CONTAINERS
def test_a_joined_line_has_the_same_limit_as_any(tmp_path, wrapper):
    wrap = WRAP[wrapper]
    pieces = [wrap(LINE + " ", is_last=False), *[wrap("x" * 16384, is_last=False)] * 70]
    found = read(tmp_path, "combined", [*pieces, wrap("x"), wrap(LINE)], {"wrapper": wrapper})
    assert (len(found.records), reasons(found)) == (1, ["the line is over 1 MB"])


def test_json_that_is_not_dockers_is_a_reject(tmp_path):
    entries = [[], 7, {"log": None}, {"log": LINE, "stream": 1}, {"log": f"{LINE}\n{LINE}\n"}]
    lines = [*map(json.dumps, entries), "[" * 5000]
    found = read(tmp_path, "combined", [docker(LINE), *lines], {"wrapper": "docker"})
    assert found.counts == {"rows_landed": 1, "rejected": len(lines)}


@settings(max_examples=8)
@given(
    st.sampled_from(["docker", "cri"]),
    st.lists(st.lists(st.integers(1, 70), max_size=3, unique=True), min_size=2, max_size=4),
    st.floats(0.1, 0.95),
)
def test_a_file_that_grows_in_mid_line_lands_as_if_read_once(
    tmp_path_factory, wrapper, splits, share
):
    lines = []
    for number, cuts in enumerate(splits):
        line, starts = access_line(f"/{number}"), [0, *sorted(cuts)]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            lines.append(WRAP[wrapper](line[start:end], is_last=end is None))
    text = "".join(f"{line}\n" for line in lines)
    project = web_project(tmp_path_factory.mktemp("project"), wrapper=wrapper)
    for content in (text[: round(len(text) * share)], text):
        deliver(project, "logs/2024-03-01.log", content)
        land(project)
    urls = rows(project, "select url from landed.http order by line_no")
    assert urls == [(f"http://web/{number}",) for number in range(len(splits))]
    (day,) = day_statuses(project)
    assert (day["records_read"], day["rejected"]) == (len(lines), 0)


def test_a_topics_messages_are_unwrapped_each_by_itself(tmp_path):
    project = topic_project(tmp_path, {"format": "combined", "wrapper": "cri"})
    first, last = cri(LINE[:30], is_last=False), cri(LINE[30:])
    lines = parsed(project, [cri(LINE), f"{first}\n{last}", first, cri(LINE), LINE])
    assert lines.select("offset", "outcome").rows() == [
        *((0, "rows_landed"), (1, "skipped"), (1, "rows_landed")),
        *((2, "rejected"), (3, "rows_landed"), (4, "rejected")),
    ]


def test_a_wrapper_is_a_change_of_settings(tmp_path):
    keys = [{}, {"wrapper": "cri"}, {"wrapper": "cri", "stream": "stdout"}, {"wrapper": "Docker"}]
    assert len({reading_of(web_project(tmp_path, **each).source("web")) for each in keys}) == 4


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"wrapper": "podman"}, "'syslog', 'docker' or 'cri'"),
        ({"stream": "stdout"}, "'stream' is for"),
        ({"wrapper": "cri", "program": "nginx"}, "'program' is for"),
        ({"wrapper": "docker", "encoding": "latin-1"}, "Remove 'encoding'"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(tmp_path, source, said):
    with pytest.raises(SettingsError, match=said):
        web_project(tmp_path, **source)
