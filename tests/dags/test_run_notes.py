from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from logpond.airflow.note_text import LONGEST_NOTE, note_with

MARKUP = ["`", "```", "\n", "\r", "\n\n", "<img src=x>", "![a](http://a.example/)", "# ", "x" * 400]
LINES = st.lists(st.lists(st.sampled_from(MARKUP), max_size=5).map("".join), max_size=6)


def test_the_first_line_is_the_notes_heading():
    note = note_with(None, ["For 2024-03-01 (UTC).", "Published http: 2024-03-01."])
    assert note.splitlines()[0] == "**Logpond:** `For 2024-03-01 (UTC).`"
    assert "Published http: 2024-03-01." in note


@given(LINES, LINES, st.sampled_from(["", "Ticket 7", "y" * 990]))
def test_a_persons_note_stays_and_logged_text_stays_text(earlier, later, theirs):
    note = note_with(note_with(theirs, earlier), later)
    assert note == note_with(theirs, later)
    assert note.startswith(theirs)
    assert len(note) <= LONGEST_NOTE
    shown = MarkdownIt().render(note)
    assert "<img" not in shown
    assert "<h1" not in shown
