import pytest

from logpond.base.errors import InputError
from logpond.catalog.rules import Rule, load_rules
from logpond.knowledge.rule_files import read_rules
from tests.knowledge.loop import invoke
from tests.support import deliver, make_project

CLEAN = "pattern,category,site\na.cn,新闻,甲\nb.cn/v/*,video,\n"
RULES = [Rule("a.cn", "新闻", "甲"), Rule("b.cn/v/*", "video")]


def read(tmp_path, text):
    (tmp_path / "rules.csv").write_bytes(text.encode())
    return read_rules(tmp_path / "rules.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("pattern,category,site", "Pattern,CATEGORY,Site").replace("a.cn", "A.CN"),
        "Our rules, March,\n,,\n" + CLEAN,
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN + "# later: c.cn\nhttp://a.cn,新闻,甲\n",
        "site,category,pattern,\n甲,新闻,a.cn,\n,video,b.cn/v/*,",
    ],
)
def test_a_spreadsheets_file_reads_as_a_clean_one(tmp_path, text):
    found = read(tmp_path, text)
    assert (found.rules, found.notes) == (RULES, [])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c.cn,,", "line 4: the category is empty"),
        (",news,", "line 4: the pattern is empty"),
        ("*.c.cn,news,", "line 4: .* write 'c.cn'"),
        ("A.cn,sport,", "line 4: line 2 labels 'a.cn' differently"),
        ('c.cn,"two\nlines",', "line 4: a cell holds a line break"),
        ('c.cn,"news,\nd.cn,news,', "line 4: .* quotes"),
        ("c.cn,news,甲,乙", "line 4: there are more cells"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"{CLEAN}{row}\n")


def test_a_misspelt_column_is_pointed_out(tmp_path):
    [note] = read(tmp_path, "pattern,category,topik\na.cn,news,x").notes
    assert "Did you mean 'topic'?" in note


def test_a_pattern_that_matches_less_than_it_seems_to_is_pointed_out(tmp_path):
    found = read(tmp_path, f"{CLEAN}https://c.cn/,a\nd.cn/新闻/*,a\ne.cn/v/,a\ne.cn/?to=/,a")
    slash, spelling = found.notes
    assert "line 4: 'c.cn/' is that one page only" in slash
    assert slash.endswith("1 more are like it.")
    assert "line 5: 'd.cn/新闻/*' matches only as written" in spelling
    assert len(found.rules) == 6


def test_a_malformed_file_imports_nothing(tmp_path):
    project = make_project(tmp_path)
    invoke(project, "kb", "import", deliver(project, "good.csv", CLEAN))
    bad = deliver(project, "bad.csv", "pattern,category\nc.cn,news\n" + "d.cn/x*,news\n" * 12)
    with pytest.raises(InputError, match=r"There are 2 more\.\nNothing was imported"):
        invoke(project, "kb", "import", bad, "--replace")
    with project.catalog.read() as db:
        assert load_rules(db) == RULES


def test_an_export_is_taken_back_unchanged_and_holds_no_formula(tmp_path):
    project = make_project(tmp_path)
    rules = deliver(project, "rules.csv", (CLEAN + 'c.cn,=1+1,"a, ""b"""\n').encode("gbk"))
    invoke(project, "kb", "import", rules, "--encoding", "gbk", "--by", "editor")
    invoke(project, "kb", "export", "-o", tmp_path / "out.csv")
    assert "c.cn,'=1+1" in (tmp_path / "out.csv").read_text()
    invoke(project, "kb", "import", tmp_path / "out.csv", "--replace")
    [_, change] = invoke(project, "kb", "history", "HTTP://C.cn", "--format", "csv").splitlines()
    assert change.endswith(''',editor,rules.csv,added,c.cn,'=1+1,"a, ""b""",,''')


def test_one_rule_is_removed_by_its_pattern(tmp_path):
    project = make_project(tmp_path)
    invoke(project, "kb", "import", deliver(project, "rules.csv", CLEAN))
    invoke(project, "kb", "remove", "https://B.cn/v/*")
    assert invoke(project, "kb", "export").splitlines()[1:] == ["a.cn,新闻,甲,,"]
    with pytest.raises(InputError, match="There is no rule"):
        invoke(project, "kb", "remove", "b.cn/v/*")
