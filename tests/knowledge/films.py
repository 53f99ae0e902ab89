"""A film site of three list pages, with a page for each film."""

GENRES = ("drama", "comedy", "科幻")
FILMS = [
    {
        "title": f"Film number {n}",
        "year": str(2024 - n),
        "genre": GENRES[n % 3],
        "director": f"Director {n % 5}",
        "path": f"/film/{n}",
    }
    for n in range(1, 13)
]
PER_PAGE = 4
HOSTILE = """
<script>parent.ran = top.ran = 1; fetch("/script")</script>
<img src="/tracker.gif" onerror="top.ran = 1"><iframe src="/frame"></iframe>
<meta http-equiv="refresh" content="0; url=/away"><link rel="prefetch" href="/prefetch">
<style>@import "/import.css"; h1 { background: u\\72l(/escaped.png) }</style>
"""


def list_page(films, next_page=None, more=""):
    items = "".join(
        f'<li class="film"><img data-src="/posters/{film["year"]}.jpg" src="data:,">'
        f'<h2><a href="{film["path"]}?utm_source=list">{film["title"]}</a></h2>'
        f'<span class="year">{film["year"]}</span> <span class="genre">{film["genre"]}</span></li>'
        for film in films
    )
    pager = f'<a class="next" href="{next_page}">Next page</a>' if next_page else ""
    return (
        f'<meta charset="utf-8"><title>All films</title><link rel="stylesheet" href="/site.css">'
        f'<nav><a href="/">Home</a> <a href="/about">About</a></nav><h1>Films</h1>{more}'
        f'<ul id="films">{items}</ul><div class="pager">{pager}</div>'
    ).encode()


def serve_films(web, host, films=FILMS, more=""):
    starts = range(0, len(films), PER_PAGE)
    for number, start in enumerate(starts, 1):
        next_page = f"/list/{number + 1}" if number < len(starts) else None
        body = list_page(films[start : start + PER_PAGE], next_page, more)
        web.routes[host, f"/list/{number}"] = [(200, {}, body)]
    for film in films:
        body = (
            f'<meta charset="utf-8"><h1>{film["title"]}</h1><p class="credit">Directed by: '
            f'{film["director"]} (UK)</p><ul class="cast"><li>Ann</li><li>Bo</li></ul>'
        )
        web.routes[host, film["path"]] = [(200, {}, body.encode())]
    web.on(
        host, "/site.css", b".film { display: inline-block; width: 160px }", content_type="text/css"
    )
