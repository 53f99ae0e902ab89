"""Lines that a real rsyslog has written, in each of its usual layouts."""

import socket
import subprocess

from logpond.api.detection import detect_format
from tests.datasets.reading import read, values
from tests.services.needs import need_program
from tests.services.topics import eventually
from tests.support import access_line, flow_line

LAYOUTS = ["FileFormat", "TraditionalFileFormat", "SyslogProtocol23Format"]
MESSAGES = [
    f"<190>Mar  1 12:00:00 nginx: {access_line('/a', agent='Büro: [x]')}",
    f"<190>Mar  1 12:00:00 gateway[7]: {flow_line()}",
    "<38>Mar  1 12:00:00 sshd[9]: session 7 opened",
]


def test_each_layout_gives_each_programs_lines(tmp_path):
    rsyslogd = need_program("rsyslogd", "/usr/sbin:/sbin:/usr/local/sbin")
    inbox, logs = tmp_path / "in", [tmp_path / name for name in LAYOUTS]
    actions = (f'action(type="omfile" file="{log}" template="RSYSLOG_{log.name}")' for log in logs)
    (settings := tmp_path / "rsyslog.conf").write_text(
        'global(processInternalMessages="off" localHostname="web1")\n'
        'module(load="imuxsock" SysSock.Use="off")\n'
        f'input(type="imuxsock" Socket="{inbox}")\n'
        f'if $programname != "rsyslogd" then {{ {" ".join(actions)} }}\n'
    )
    with subprocess.Popen([rsyslogd, "-n", "-f", settings, "-i", tmp_path / "pid"]) as server:
        try:
            eventually(inbox.exists)
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
                for message in MESSAGES:
                    client.sendto(message.encode(), str(inbox))
            eventually(lambda: all(f.exists() and b"opened\n" in f.read_bytes() for f in logs))
        finally:
            server.terminate()

    for log in logs:
        source = {"wrapper": "syslog", "program": "nginx"}
        web = read(tmp_path / "web", "combined", log.read_bytes(), source)
        assert (values(web, "url", "user_agent"), web.rejects) == (
            [("http://log/a", "Büro: [x]")],
            [],
        )
        source["program"] = "gateway"
        flows = read(tmp_path / "flows", "operator_flow", log.read_bytes(), source)
        assert (values(flows, "subscriber"), flows.rejects) == ([("13700000001",)], [])
        found = detect_format(str(log), tmp_path).candidates
        assert {(each.format, each.wrapper) for each in found} == {
            *(("combined", "syslog"), ("operator_flow", "syslog"))
        }
