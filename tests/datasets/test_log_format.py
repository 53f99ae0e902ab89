"""A source's `log_format`: nginx's or Apache's own setting, pasted as it stands."""

import json
import random
import re
from datetime import datetime
from functools import cache

import pytest
import yaml

from logpond.api.project import Project
from logpond.base.errors import SettingsError
from logpond.config.log_format.compiler import compiled
from logpond.config.sources import SourceSettings
from logpond.landing.history import reading_of
from logpond.landing.new_files import settings_fingerprint
from logpond.landing.preview import preview_source
from tests.datasets.reading import values
from tests.support import REPOSITORY, deliver, make_project

LOCAL, ISO = "02/Mar/2024:17:10:11 +0800", "2024-03-02T17:10:11+08:00"
MOMENT = datetime(2024, 3, 2, 9, 10, 11)


def project_with(folder, setting, **source):
    return make_project(folder, sources={"web": {"log_format": setting, "path": "logs", **source}})


def read(folder, setting, *lines):
    project = project_with(folder, setting)
    deliver(project, "logs/a.log", list(lines))
    return preview_source(project, "web", 1000)


def filled(record):
    """The columns, and the keys of `extra`."""
    return record | json.loads(record["extra"] or "{}")


NGINX = """$remote_addr [$time_local] "$request" $status"""
APACHE = r"%h %t \"%r\" %>s"


@pytest.mark.parametrize(
    "setting",
    [
        NGINX,
        f"'{NGINX}'",
        f"main '{NGINX}';",
        f"escape=json '{NGINX}'",
        f"log_format main escape=default '{NGINX}'",
        NGINX.replace("$status", "${status}").replace("$request", "$REQUEST"),
        NGINX.replace(' "', '\n   "'),
        NGINX.replace('"', r"\""),
        """'$remote_addr [$time_local] '\n  '"$request" $status';""",
        """# The site's log.\r\nlog_format\tmain\r\n '$remote_addr ' # it's $x; "y"\r\n"""
        r""" "[$time_local] \"$request\" " $status ; # end"""
        "\naccess_log /var/log/a.log main;",
        APACHE,
        APACHE.replace("\\", ""),
        f'"{APACHE}"',
        f'"{APACHE}" common',
        f'# LogFormat "%h" old\nlogformat "{APACHE}" x\nCustomLog ${{APACHE_LOG_DIR}}/a.log x',
        f'CustomLog "|/bin/rotatelogs a.%Y 60" "{APACHE}" env=!quiet',
        "LogFormat '%h %t \"%r\" %>s' common",
        'LogFormat "%h %t \\\r\n\\"%r\\" %>s" \\\n  common',
    ],
)
def test_a_setting_is_read_however_much_of_it_is_pasted(tmp_path, setting):
    preview = read(tmp_path, setting, f'192.0.2.1 [{LOCAL}] "GET /a HTTP/1.1" 404')
    assert values(preview, "client_ip", "event_time", "url", "status", "extra") == [
        ("192.0.2.1", MOMENT, "http://web/a", 404, None)
    ]


@pytest.mark.parametrize(
    ("setting", "line", "expected"),
    [
        ("$host $uri$is_args$args", "a.test /a b?c=1?d", {"url": "http://a.test/a b?c=1?d"}),
        ("$host $uri?$args", "a.test /a?-", {"url": "http://a.test/a"}),
        (
            "$scheme://$host:$server_port$request_uri $http_user_agent",
            "https://a.test:443/a?b=http://c:1/ An agent",
            {"url": "https://a.test/a?b=http://c:1/", "user_agent": "An agent"},
        ),
        ('"$http_host" $request_uri', '"a.test/admin?" /a', {"url": "http://web/a"}),
        (
            "$request $status $upstream_addr $upstream_response_time $upstream_cache_status",
            "GET /a HTTP/1.1 200 [::1]:80, unix:/a.sock : app 0.011, - : 0.011 MISS",
            {"duration_ms": 22, "upstream": "[::1]:80, unix:/a.sock : app", "cache_status": "MISS"},
        ),
        (
            'rt=$request_time urt="$upstream_response_time" $ssl_protocol/$ssl_cipher $own $other',
            'rt=1.5 urt="0.011, 0.011" TLSv1.3/AES_1 a/b -',
            {"duration_ms": 1500, "upstream_response_time": "0.011, 0.011", "own": "a/b"},
        ),
        (
            "$http_x_forwarded_for $remote_addr:$remote_port $upstream_response_time",
            "192.0.2.7, ::7 2001:db8::5:50123 0.5, 0.25",
            {"forwarded_for": "192.0.2.7, ::7", "client_ip": "2001:db8::5", "duration_ms": 750},
        ),
        (
            "$request|$status|$http_referer|$http_user_agent",
            "GET /a HTTP/1.1|200|-|An agent, (x; y)",
            {"status": 200, "user_agent": "An agent, (x; y)"},
        ),
        (
            "$status $http_referer $upstream_addr $request_id",
            "200",
            {"status": 200},
        ),
        (
            "%v:%p %u %m %U%q %s %>s %I %O",
            'a.test:443 "" GET /a?b 302 200 10 20',
            {"url": "http://a.test/a?b", "status": 200, "up_bytes": 10, "original_status": "302"},
        ),
        (
            '%a %{c}a "%400,501{User-agent}i" "%!200{X-REQUEST-ID}i" %{lang}C 5%%',
            r'192.0.2.1 10.0.0.1 "a \"b\" \\" "r 1" de 5%',
            {
                "client_ip": "192.0.2.1",
                "user_agent": 'a "b" \\',
                "realip_remote_addr": "10.0.0.1",
                "http_x_request_id": "r 1",
                "cookie_lang": "de",
            },
        ),
        (
            '$remote_addr "$request_uri" "$remote_user"',
            'unix: "/a b" "c:d"',
            {"client_ip": None, "url": "http://web/a b", "remote_user": "c:d"},
        ),
        (
            "$remote_user - $server_name $host to: $upstream_addr: $request $status",
            "Ann Lee - _ a.test to: 10.0.0.1:80: GET /a HTTP/1.1 200",
            {"remote_user": "Ann Lee", "upstream": "10.0.0.1:80", "url": "http://a.test/a"},
        ),
        ("%T/%D", "1/1500250", {"duration_ms": 1500.25}),
        ("%{ms}T", "15", {"duration_ms": 15}),
        ("%T", "2", {"duration_ms": 2000}),
    ],
)
def test_variables_fill_their_columns(tmp_path, setting, line, expected):
    time = "[$time_local]" if "$" in setting else "%t"
    (record,) = read(tmp_path, f"{time} {setting}", f"[{LOCAL}] {line}").records
    assert filled(record).items() >= expected.items()


@pytest.mark.parametrize(
    ("setting", "logged", "microsecond"),
    [
        ("$time_iso8601", ISO, 0),
        ("$time_local $msec", f"{LOCAL} 1709370611.250", 250_000),
        ("%{sec}t", "1709370611", 0),
        ("%{end:msec}t", "1709370611250", 250_000),
        ("%{usec}t %{end:usec}t", "1709370611250001 1709370612000000", 250_001),
        ("%{sec}t.%{usec_frac}t", "1709370611.250001", 250_001),
        ("[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t]", "[02/Mar/2024 17:10:11.250 +0800]", 250_000),
        ("%{%F}t|%{%T %Z}t", "2024-03-02|10:10:11 CET", 0),
        ("%{%c}t", "Sat Mar  2 09:10:11 2024", 0),
    ],
)
def test_times(tmp_path, setting, logged, microsecond):
    preview = read(tmp_path, setting, logged)
    assert values(preview, "event_time") == [(MOMENT.replace(microsecond=microsecond),)]


@pytest.mark.parametrize("escape", ["", "escape=json"])
def test_json_shaped_lines_need_not_be_valid_json(tmp_path, escape):
    setting = """'{"at":"$time_iso8601", "r":{"ua":"$http_user_agent","status":$status},'
        '"took":$upstream_response_time}'"""
    preview = read(
        tmp_path,
        f"{escape} {setting}",
        rf'{{"at":"{ISO}", "r":{{"ua":"\x22\xC3\xA9","status":009}},"took":0.1, 0.2}}',
        rf'{{ "at": "{ISO}","r": {{"ua": "\"\u00e9", "status": 200}}, "took": }}',
        f'{{"at":"{ISO}", "r":{{"ua":"cut off',
    )
    assert values(preview, "user_agent", "status", "duration_ms") == [
        ('"é', 9, 300),
        ('"é', 200, None),
    ]
    assert preview.counts["rejected"] == 1


def test_the_manuals_example(tmp_path):
    page = (REPOSITORY / "docs/how-to/use-your-log-format.md").read_text()
    example = page.split("```")[1].removeprefix("yaml")
    project = make_project(tmp_path, **yaml.safe_load(example))
    request = '"GET /a HTTP/1.1" 200 5 "curl/8"'
    deliver(project, "logs/shop/a", [f"::1 - Ann Lee [{LOCAL}] a.test {request} 0.25 0.1, 0.1"])
    deliver(project, "logs/blog/a", [f"a.test:80 ::1 - Ann Lee [{LOCAL}] {request} 250000"])
    for name in project.sources:
        (record,) = map(filled, preview_source(project, name, 9).records)
        found = record["url"], record["duration_ms"], record["remote_user"]
        assert found == ("http://a.test/a", 250, "Ann Lee")


def test_a_forwarded_header_in_the_clients_place_needs_trusted_proxies(tmp_path):
    for keys, client in [({}, None), ({"trusted_proxies": ["10.0.0.0/8"]}, "192.0.2.1")]:
        project = project_with(tmp_path, "%{X-Forwarded-For}i %l %u %t", **keys)
        deliver(project, "logs/a.log", [f"6.6.6.6, 192.0.2.1, 10.0.0.1 - - [{LOCAL}]"])
        assert values(preview_source(project, "web", 9), "client_ip") == [(client,)]


def test_a_format_may_have_many_variables(tmp_path):
    logged = {f"v{number}": f"value {number}" for number in range(199)}
    setting = json.dumps({"at": "$msec"} | {name: f"${name}" for name in logged})
    line = json.dumps({"at": "1709370611.000"} | logged)
    preview = read(tmp_path, setting, line, line.replace(": ", ":"))
    assert [json.loads(record["extra"]) for record in preview.records] == [logged, logged]


def test_headers_that_hold_credentials_do_not_land(tmp_path):
    setting = '%t "%{Cookie}i" "%{authorization}i" "%{Set-Cookie}o" "%{Accept}i"'
    preview = read(tmp_path, setting, f'[{LOCAL}] "a=1" "Bearer b" "c=2" "*/*"')
    assert values(preview, "extra") == [('{"http_accept":"*/*"}',)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("$msec $status$body_bytes_sent", "$status and $body_bytes_sent run together"),
        ("$msec ${host}$remote_addr", "${host} and $remote_addr run together"),
        ("%t %h%u", "%h and %u run together"),
        ("$msec $host $http_referer $http_user_agent", "$http_referer and $http_user_agent run"),
        ("$msec $a $b $request $status", "$b and $request run together"),
        ('%t "%r %>s %{User-Agent}i"', "%r and %{User-Agent}i run together"),
        ("$msec,$http_user_agent,$status,$http_referer", "$http_user_agent and $http_referer"),
        ("$remote_addr $status", "add $time_iso8601"),
        ("%h %{%T}t", "no date and time"),
        ("%t %{%U}t", "%U in %{%U}t cannot be read"),
        ("%t %J", "'%J' is not a directive"),
        ("%t 5% x", "written %%"),
        ("combined", "`format: combined`"),
        ("log_format a '$msec", "never closed"),
        ("log_format a '$msec\n $status';", "line break"),
        ("log_format a escape=xml '$msec';", "no 'escape=xml'"),
        ("log_format a '$msec';\nlog_format b '$msec';", "several directives"),
        ('LogFormat "%t" a\nLogFormat "%t" b', "several directives"),
        ('LogFormat "%t "%r"" a', "one pair of quotes"),
        ("$msec" + " $a" * 200, "over 200 variables"),
    ],
    ids=lambda value: value[:40],
)
def test_a_setting_that_cannot_be_read_is_refused(tmp_path, setting, message):
    with pytest.raises(SettingsError, match=rf"sources\.web\.log_format: .*{re.escape(message)}"):
        project_with(tmp_path, setting)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give 'format'"),
        ({"format": "combined", "log_format": NGINX}, "Remove one"),
        ({"log_format": NGINX, "fields": {"host": 1}}, "Remove 'fields'"),
    ],
)
def test_a_source_has_one_way_to_read_lines(keys, message):
    with pytest.raises(SettingsError, match=message):
        SourceSettings.parse({"path": "logs", **keys}, "here")


def test_only_a_whole_value_is_an_environment_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("SETTING", "${msec} ${status}")
    monkeypatch.setenv("status", "200")
    for setting in ("${SETTING}", "${msec} ${status}"):
        assert values(read(tmp_path, setting, "1709370611.000 404"), "status") == [(404,)]


def test_an_edit_is_a_change_of_settings_and_a_better_regex_is_not(tmp_path, monkeypatch):
    def fingerprints(setting, **keys):
        source = project_with(tmp_path, setting, **keys).source("web")
        return {reading_of(source), settings_fingerprint(source)}

    before = fingerprints(NGINX)
    assert not before & fingerprints(f"{NGINX} $pid")
    assert not before & fingerprints(NGINX, time_formats="%+")
    monkeypatch.setattr("logpond.config.project.compiled", lambda _: compiled(APACHE + " %P"))
    assert fingerprints(f"{NGINX}\n") == before


# Each variable's column or key in `extra`, and ordinary values.
SERVERS_OWN = {
    "remote_addr": ("client_ip", ["192.0.2.1", "2001:db8::1"]),
    "status": ("status", [200, 404]),
    "body_bytes_sent": ("down_bytes", [7, 512]),
    "upstream_status": ("upstream_status", ["200", "502, 200", "404 : 200"]),
}
CLIENTS_OWN = {
    "remote_user": ("remote_user", ["ann"]),
    "http_referer": ("referrer", ["http://r.test/?a=b"]),
    "http_user_agent": ("user_agent", ["Agent/1 (a; b, c)"]),
    "args": ("args", ["a=1&b=/c"]),
    "http_x_note": ("http_x_note", ["n1"]),
}
IMITATIONS = ["500", "6.6.6.6", " ", " ", "|", '"', "\t", "\\", "[", "] ", "é", "x", "01/Jan/2020"]


@cache
def as_nginx_logs(value):
    return re.sub(rb'["\\]|[^ -~]', lambda b: b"\\x%02X" % b[0][0], str(value).encode()).decode()


def test_random_formats_read_ordinary_lines_and_no_header_forges_a_field(tmp_path):
    chance, variables, accepted, hostile_landed = random.Random(1), SERVERS_OWN | CLIENTS_OWN, 0, 0
    for _ in range(40):
        names = chance.sample([*variables, "time_local"], len(variables) + 1)
        shapes = [chance.choice(["{}", "{}", '"{}"', "[{}]"]) for _ in names]
        template = "v " + chance.choice([" ", " ", "|", "\t", " - "]).join(shapes) + " ."
        setting = template.format(*(f"${name}" for name in names))
        try:
            compiled(setting)
        except ValueError:
            continue
        sent = []
        for number in range(60):
            row = {name: chance.choice(usual) for name, (_, usual) in variables.items()}
            for name in CLIENTS_OWN if number >= 10 else ():
                if chance.random() < 0.4:
                    row[name] = "".join(["a", *chance.choices(IMITATIONS, k=6), "z"])
            # nginx refuses a target with a space in it.
            row["args"] = row["args"].replace(" ", "+")
            sent.append(row | {"time_local": LOCAL})
        lines = [template.format(*(as_nginx_logs(row[name]) for name in names)) for row in sent]
        records = {r["line_no"] - 1: filled(r) for r in read(tmp_path, setting, *lines).records}
        assert records.keys() >= set(range(10)), setting
        for number, record in records.items():
            got = {name: record.get(column) for name, (column, _) in variables.items()}
            assert got | {"time_local": LOCAL} == sent[number], (setting, lines[number])
        accepted, hostile_landed = accepted + 1, hostile_landed + len(records) - 10
    assert accepted > 25
    assert hostile_landed > 25 * accepted


@pytest.mark.parametrize("pasted", ["%h %t", '"%h %t" common', '{"time": "$msec"}'])
def test_a_setting_that_yaml_misreads_is_told_how_to_be_pasted(tmp_path, pasted):
    (tmp_path / "logpond.yml").write_text(
        f"sources:\n  a:\n    path: a\n    log_format: {pasted}\n"
    )
    with pytest.raises(SettingsError, match=r"Write `log_format: \|`"):
        Project(tmp_path)
