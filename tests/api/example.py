"""The example in docs/how-to/use-python.md, and a project for it to run on."""

import re

from tests.support import REPOSITORY, deliver, flow_line, flow_lines, flow_project

[EXAMPLE] = re.findall(
    r"```python\n(.*?)```", (REPOSITORY / "docs/how-to/use-python.md").read_text(), re.DOTALL
)
PRINTED = """\
published: ['2024-03-05', '2024-03-07']
failed: ['2024-03-06']
http://big.cn/ 501
http://a.cn/ 12
"""


def make_pond(folder):
    """Half the lines of 6 March are torn, so that day fails its checks."""
    project = flow_project(folder / "pond")
    deliver(project, "logs/5", flow_lines("2024-03-05", 2))
    deliver(project, "logs/6", [*flow_lines("2024-03-06", 50), *["torn"] * 50])
    big = flow_line("2024-03-07 13:00:00", host="big.cn", down=500)
    deliver(project, "logs/7", [*flow_lines("2024-03-07", 4), big])
