import gzip
import json

import pytest

from logpond.base.errors import InputError, SettingsError
from logpond.catalog.rules import Rule
from logpond.knowledge.explanation import explain_url
from logpond.knowledge.lists.importing import import_list
from logpond.knowledge.lists.index import ListIndex
from logpond.knowledge.lists.kinds import Kind
from logpond.knowledge.rule_base import current_version, save_rules
from logpond.maintenance.doctor.setup import check_references
from tests.knowledge.loop import invoke
from tests.support import deliver, make_project, resettled, write_files

V2FLY = {
    "tube": "# A video site\ntube.example # its own\nfull:cdn.other.example @cn\n"
    "domain:ads.tube.example @ads\nkeyword:tube\nregexp:^t+ube\\.example$\n",
    "chess": "chess.example\nchess.cn @cn\n",
    "mega-cn": "mega.example\nbank.mega.example &category-bank-cn\ninclude:tube\n",
    "category-games": "include:chess @-cn\n",
    "category-entertainment": "include:tube\ninclude:category-games\nfun.example\n",
    "category-companies": "include:mega-cn\n",
    "category-porn": "fun.example\nads.fun.example @ads\n",
    "category-knitting-!cn": "include:chess @cn\n",
    "tld-cn": "cn\n",
}


@pytest.fixture
def project(tmp_path):
    return make_project(tmp_path / "project")


def labels(project, *hosts):
    with project.catalog.read() as db:
        found = ListIndex(project, db).labels(hosts)
    return {host: (category, site) for host, category, site in found.rows()}


def categories(project, *hosts):
    return [labels(project, *hosts).get(host, [None])[0] for host in hosts]


def v2fly(project, files=V2FLY):
    write_files(project.root / "community/data", files)
    return import_list(project, Kind.V2FLY, project.root / "community")


def hosts(project, content, category="ads", file="hosts", **more):
    path = deliver(project, file, content)
    return import_list(project, Kind.HOSTS, path, category=category, **more)


def test_v2fly_gives_categories_through_includes_and_owners_from_its_files(project):
    done = v2fly(project)
    expected = {
        "www.tube.example": ("entertainment", "tube"),
        "x.ads.tube.example": ("ads", "tube"),
        "cdn.other.example": ("entertainment", "tube"),
        "chess.example": ("games", "chess"),
        "chess.cn": ("knitting", "chess"),
        "mega.example": (None, "mega"),
        "my.bank.mega.example": ("finance", "mega"),
        "fun.example": ("adult", None),
        "ads.fun.example": ("adult", None),
    }
    assert labels(project, *expected, "a.cdn.other.example", "notube.example", "b.cn") == expected
    assert done.passed_over == {"keyword: lines": 1, "regexp: lines": 1}
    assert (done.about.domains, done.with_category, done.with_site) == (9, 8, 7)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"chess": "include:gone"}, "includes 'gone'"),
        ({"chess": "include:category-entertainment"}, "include each other"),
        ({"chess": b"\xff\xfe"}, "not utf-8"),
    ],
)
def test_a_broken_download_leaves_the_earlier_list(project, change, said):
    v2fly(project)
    with pytest.raises(InputError, match=said):
        v2fly(project, change)
    assert categories(project, "chess.example") == ["games"]


def test_ut1_reads_split_and_packed_files_and_each_alias_once(project, tmp_path):
    folder = tmp_path / "blacklists"
    files = {
        "publicite/domains": "ads.example\n203.0.113.9\n",
        "publicite/urls": "other.example/banner\n",
        "adult/domains.gz": gzip.compress(b"x.blog.example\nboth.example\n"),
        "adult/domains.2": "y.example\n",
        "blog/domains": "blog.example\nboth.example\n",
        "liste_bu/domains": "library.example\n",
        "README": "not.example\n",
    }
    write_files(folder, files)
    (folder / "porn").symlink_to("adult")
    done = import_list(project, Kind.UT1, folder)
    assert done.about.categories == {"publicite": 2, "adult": 3, "blog": 2, "liste_bu": 1}
    asked = "a.ads.example 203.0.113.9 x.blog.example z.blog.example both.example y.example"
    assert categories(project, *asked.split()) == ["ads", "ads", "adult", "blogs", "adult", "adult"]
    assert labels(project, "1.203.0.113.9", "other.example", "library.example") == {}


def test_a_hosts_file_as_people_save_it(project):
    text = (
        "\ufeffMy block list\r\n# comment\r\n127.0.0.1 localhost\r\n::1 ip6-localhost\r\n\r\n"
        "0.0.0.0 0.0.0.0\r\n0.0.0.0\tA.Example  b.example # two\r\n:: c.example.\r\n*.d.example\r\n"
        '||e.example^\r\nhttps://f.example/\r\n"g.example",,\r\n例子.example\r\nh.example/only/this'
    )
    done = hosts(project, text)
    listed = [f"www.{name}.example" for name in (*"abcdefg", "xn--fsqu00a", "例子")]
    assert set(labels(project, *listed, "localhost", "h.example", "0.0.0.0")) == set(listed)
    assert (done.about.domains, done.passed_over) == (8, {"lines that name no domain": 2})


def test_importing_again_replaces_that_list_alone_and_one_command_removes_it(project):
    v2fly(project)
    hosts(project, "a.example")
    version = current_version(project.catalog)
    assert hosts(project, "a.example").replaced
    assert current_version(project.catalog) == version
    invoke(
        project,
        "kb",
        "import-list",
        "hosts",
        deliver(project, "hosts", "b.example"),
        "--category",
        "ads",
    )
    assert categories(project, "a.example", "b.example", "chess.example") == [None, "ads", "games"]

    invoke(project, "kb", "remove-list", "v2fly")
    assert categories(project, "b.example", "chess.example") == ["ads", None]
    assert current_version(project.catalog) == version + 2
    [left] = json.loads(invoke(project, "kb", "lists", "--format", "json"))
    assert (left["list"], left["domains"]) == ("hosts", 1)
    with pytest.raises(InputError, match="Did you mean 'hosts'"):
        invoke(project, "kb", "remove-list", "host")


def test_another_file_called_hosts_needs_a_name(project):
    hosts(project, "a.example")
    with pytest.raises(SettingsError, match="--name"):
        hosts(project, "b.example", "gambling", file="other/hosts")
    hosts(project, "b.example", "gambling", file="other/hosts", name="bets")
    assert categories(project, "a.example", "b.example") == ["ads", "gambling"]


@pytest.mark.parametrize(
    ("kind", "path", "category", "said"),
    [
        ("hosts", "logpond.yml", "ads", "names no domain"),
        ("hosts", "logpond.yml", None, "--category"),
        ("hosts", "missing", "ads", "cannot be read"),
        ("hosts", ".", "ads", "is a folder"),
        ("ut1", ".", None, "not UT1's list"),
        ("ut1", ".", "ads", "its own categories"),
        ("v2fly", "missing", None, "not v2fly's list"),
    ],
)
def test_the_wrong_file_is_refused(project, kind, path, category, said):
    with pytest.raises((InputError, SettingsError), match=said):
        import_list(project, Kind(kind), project.root / path, category=category)


def test_the_file_of_categories_applies_without_another_import_and_keeps_its_edits(project):
    v2fly(project)
    file = project.root / "list_categories.csv"
    assert "v2fly,category-games,games" in file.read_text()
    edited = "Our map\nList;List category;Category;Why\nV2FLY;category-entertainment;娱乐;first\n"
    file.write_text(f"{edited}v2fly;mega-cn;portal\nv2fly;category-ads;\n")
    save_rules(project.catalog, [Rule("z.example", "Portal")])
    asked = "chess.example", "mega.example", "ads.tube.example", "chess.cn"
    assert categories(project, *asked) == ["娱乐", "Portal", "娱乐", "knitting"]
    v2fly(project)
    assert categories(project, *asked) == ["娱乐", "Portal", "娱乐", "knitting"]
    assert "娱乐,first" in file.read_text()

    file.write_text(f"{edited}v2fly;category-entertainment;fun\n")
    with pytest.raises(InputError, match="line 4: line 3 gives"):
        labels(project, *asked)
    [finding] = check_references(project)
    assert "list_categories.csv, line 4" in finding.what


def test_a_sensitive_category_stays_so_under_any_name_until_it_is_switched_on(project):
    v2fly(project)
    hosts(project, "love.example", "Dating")
    hosts(project, "county.example", "essex", file="counties")
    deliver(project, "list_categories.csv", "list,list_category,category\nv2fly,category-porn,成人")
    asked = "fun.example", "love.example", "county.example"
    assert categories(project, *asked) == ["adult/成人", "sexuality/Dating", "essex"]

    project = resettled(project, interests={"sensitive": ["health"]})
    assert categories(project, *asked) == ["成人", "Dating", "essex"]
    assert "will be in profiles" in v2fly(project).warning


def test_explain_names_the_list_and_what_outranks_it(project):
    v2fly(project)
    found = explain_url(project, "www.chess.example/a")
    assert [found.as_dict()[key] for key in ("label_source", "category", "site")] == [
        *("list", "games", "chess")
    ]
    said = "\n".join(found.lines(project.settings))
    assert "The list v2fly labels it: chess.example is in its 'category-games'" in said

    save_rules(project.catalog, [Rule("chess.example", "sport")])
    said = invoke(project, "kb", "explain", "www.chess.example/a")
    assert "category: sport" in said
    assert "It outranks the list v2fly (games)" in said
