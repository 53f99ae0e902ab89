import pytest

from logpond.base.errors import InputError
from logpond.calls.contacts import read_contacts
from logpond.config.subscriber_ids import subscriber_ids


def contacts(folder, text, encoding="utf-8-sig"):
    (folder / "contacts").write_bytes(text.encode("gb18030" if "张" in text else "utf-8"))
    return read_contacts(folder / "contacts", encoding, subscriber_ids("CN", "settings"))


@pytest.mark.parametrize(
    "text",
    [
        "13700000001\tZoë\n13700000002\tSmith, J\n",
        '\ufeffphone,name\r\n+86 137 0000 0001,Zoë\r\n,\r\n8613700000002,"Smith, J"',
        "As of 2024-03-01;;\n\nName;City;Phone Number\nZoë;x;'13700000001\nSmith, J;;13700000002",
        "电话;姓名\n13700000001;Zoë;\n电话;姓名\n13700000002; Smith, J\n13700000003;\n",
        "Zoë|13700000001\n# checked\nZoë|+8613700000001\nSmith, J|137-0000-0002\n",
    ],
)
def test_contacts_as_people_save_them(tmp_path, text):
    assert contacts(tmp_path, text) == {"13700000001": "Zoë", "13700000002": "Smith, J"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("phone,name\n1.37E+10,Ann", r"line 2: '1.37E\+10' is not a phone number"),
        ("1.37E+10,Ann\n110,Bob", "line 1: .* keep numbers as text"),
        ("110,Bob\n#N/A,Ann", "line 2: '#N/A' is not a phone number"),
        ("110,Smith, J", "line 1: there are more than 2 cells"),
        ("13700000001,Ann\n+8613700000001,Bob", "line 2: 13700000001 has another name"),
        ('110,"Ann\n120,Bob\n', "line 1: .* Check its quotes"),
        ("110 Ann", "separated by a tab"),
        ("110,张伟", "line 1: the text is not utf-8"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        contacts(tmp_path, text)


def test_an_empty_list_and_another_encoding(tmp_path):
    assert contacts(tmp_path, "") == contacts(tmp_path, "phone,name\n") == {}
    assert contacts(tmp_path, "110,张伟", "gb18030") == {"110": "张伟"}
