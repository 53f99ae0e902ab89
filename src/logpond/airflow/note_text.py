"""The text of a DAG run's note. This module does not import Airflow."""

import re
from collections.abc import Iterable

# The size of Airflow's column.
LONGEST_NOTE = 1000
_LONGEST_HEADING = 300
# A note is Markdown, and logged text stays text only as code. A run's page shows its first line.
_OURS = re.compile(r"\*\*Logpond:\*\* `[^`\n]*`(\n```\n[^`]*\n```)?")
_CUT = "… The tasks' logs have the rest."


def note_with(note: str | None, lines: Iterable[str]) -> str:
    """What a person wrote in the note stays, and our earlier lines go."""
    theirs = _OURS.sub("", note or "").strip()
    text = "\n".join(dict.fromkeys(lines)).replace("`", "'").replace("\0", "").strip()
    heading, *more = text.splitlines() or [""]
    if len(heading) > _LONGEST_HEADING:
        heading, more = f"{heading[:_LONGEST_HEADING]}…", [heading[_LONGEST_HEADING:], *more]
    start = f"{theirs}\n\n**Logpond:** `{heading}`".lstrip()
    if not heading or len(start) > LONGEST_NOTE:
        return theirs
    rest, room = "\n".join(more), LONGEST_NOTE - len(start) - len("\n```\n\n```")
    if not rest or room < len(_CUT):
        return start
    return f"{start}\n```\n{rest if len(rest) <= room else rest[: room - len(_CUT)] + _CUT}\n```"
