"""The crawler and templates together."""

from functools import partial

from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.templates import LinkLimits, Templates

NOVELS = """
match: books.test
labels: {category: novel}
fields: {author: //b}
required: [author]
follow: {next_page: //nav/a, detail: //li/a, max_next_pages: 1}
"""


def test_a_list_leads_to_its_details_up_to_the_limit(web, tmp_path):
    (tmp_path / "novels.yml").write_text(NOVELS)
    for number, author in enumerate(["金庸", "古龙", "梁羽生"]):
        listing = f"<li><a href='/book/{number}'>a</a></li><nav><a href='{number + 1}'>b</a></nav>"
        web.on("books.test", f"/list/{number}", listing.encode())
        web.on("books.test", f"/book/{number}", f"<meta charset=gbk><b>{author}</b>".encode("gbk"))
    templates, limits, authors = Templates.load(tmp_path), LinkLimits(), []

    crawler = web.crawler([web.url("books.test", "/list/0")])
    for outcome in crawler:
        page = Page.parse(outcome.final_url, outcome.body, outcome.charset)
        found = templates.find(page.url).extract(page)
        limits.follow(outcome.seed, found, partial(crawler.follow, found_on=outcome))
        if found.label:
            authors.append(found.label.author)

    assert authors == ["金庸", "古龙"]
