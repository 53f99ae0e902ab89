import pytest

from logpond.base.errors import SettingsError
from logpond.knowledge.recognise import template_file
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import Label, LinkLimits, Template, Templates

EXAMPLE = template_file.__doc__.partition("\n")[2]
URL = "http://video.example.com/watch/1"
VIDEO = """<a class="genre"> 武侠 <b>剧</b></a><span class="uploader">小王</span>
<ul id="cast"><li>甲</li><li>乙</li></ul><a rel="next" href="?page=2">more</a>
<ul id="episodes"><a href="2">2</a><a href="/watch/2#t">2</a><a href="3">3</a><a href="#top">up</a>
<a href="//elsewhere.test/4">4</a><a href="javascript:go()">5</a><a href="http://[">6</a></ul>"""


@pytest.fixture
def template(tmp_path):
    def write(text, name="video.yml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Template.load(tmp_path / name)

    return write


def page(text=VIDEO):
    return Page.parse(URL, text.encode(), "utf-8")


def test_the_documented_example_gives_label_extras_and_links_on_the_site(template):
    found = template(EXAMPLE).extract(page())
    assert found.label == Label("Example Video", "video", "武侠 剧", "小王")
    assert found.extra == {"actors": ("甲", "乙")}
    assert found.next_page == f"{URL}?page=2"
    assert found.details == (URL[:-1] + "2", URL[:-1] + "3")


def test_a_page_without_a_required_field_gets_no_label(template):
    found = template(EXAMPLE).extract(page("<span class='uploader'>a</span>"))
    assert (found.label, found.missing) == (None, ("topic", "actors"))


def test_a_field_wins_over_a_fixed_label_when_it_finds_something(template):
    news = template("{match: a.test, labels: {category: news}, fields: {category: //h2}}")
    assert news.extract(page("<h2>sport</h2>")).label.category == "sport"
    assert news.extract(page("<h2> </h2>")).label.category == "news"


def test_a_field_may_be_a_string_or_a_number(template):
    fields = """{category: "re:replace(string(//li), '甲', '', 'film')", cast: count(//li)}"""
    found = template(f"{{match: a.test, fields: {fields}}}").extract(page())
    assert (found.label.category, found.extra) == ("film", {"cast": ("2",)})


def test_links_may_be_elements_and_honour_the_base(template):
    listing = template("{match: example.com, follow: {detail: //a}}")
    found = listing.extract(page("<base href='//m.example.com/v/'><a href='1'>1</a><a>no</a>"))
    assert (found.label, found.details) == (None, ("http://m.example.com/v/1",))


@pytest.mark.parametrize(
    ("url", "index"),
    [
        ("https://A.test:8080/", 0),
        ("http://www.a.test/v/1", 0),
        ("http://m.a.test/v/1", 1),
        ("http://a.test/v/1?from=x", 2),
        ("http://a.test/v/%E6%96%B0/1", 3),
        ("http://a.test/play?id=3", 4),
        ("http://a.test/playxid=3", 0),
        ("http://nota.test/", None),
        ("http://[", None),
    ],
)
def test_the_most_specific_template_is_found(template, tmp_path, url, index):
    patterns = ["a.test", "m.a.test", "a.test/v/*", "a.test/v/新/*", "a.test/play?id=*"]
    for number, pattern in enumerate(patterns):
        template(f"match: {pattern}\nlabels: {{category: c}}", f"{number}.yml")
    found = Templates.load(tmp_path).find(url)
    assert (found and int(found.path.stem)) == index


def test_a_project_needs_no_templates(tmp_path):
    assert Templates.load(tmp_path / "absent").find(URL) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "match"),
        ("{match: a.test}", "no category"),
        ("{match: 'http://a.test/'}", "match.0: .* no scheme"),
        ("{match: a.test, feilds: {}}", "Did you mean 'fields'"),
        ("{match: a.test, fields: {category: '//h1['}}", "fields.category: .* not XPath"),
        ("{match: a.test, follow: {detail: 'links()'}}", "follow.detail: .* not XPath"),
        ("{match: a.test, fields: {category: //b}, required: [categry]}", "required: 'categry'"),
        ("match: [", "line"),
    ],
)
def test_errors_name_the_file_and_the_key(template, text, message):
    with pytest.raises(SettingsError, match=rf"video\.yml.*{message}"):
        template(text)


def test_an_error_that_shows_only_on_a_page_names_them_too(template):
    with pytest.raises(SettingsError, match=r"video\.yml: fields\.category"):
        template("{match: a.test, fields: {category: '//li[nope()]'}}").extract(page())


def test_two_templates_cannot_share_a_pattern(template):
    with pytest.raises(SettingsError, match=r"b\.yml: match: .*a\.yml"):
        Templates([template(EXAMPLE, "a.yml"), template(EXAMPLE, "b.yml")])


def test_link_limits_hold_across_the_pages_of_one_seed(template):
    found = template(EXAMPLE + "  max_next_pages: 2\n  max_details: 3").extract(page())
    limits, added = LinkLimits(), []
    limits.follow("seed", found, lambda link: False)
    for seed in ["seed"] * 4 + ["other"]:
        limits.follow(seed, found, lambda link: added.append(link) or True)
    assert (added.count(found.next_page), len(added)) == (2 + 1, 5 + 3)
