"""The template editor's page and requests, for Airflow's API server and for its own."""

import io
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Request, Response, status
from fastapi.responses import HTMLResponse
from pydantic import Base64Bytes, BaseModel, Field

from logpond.api.own_page import HEADERS, require_own_page
from logpond.api.project import Project
from logpond.base.errors import InputError
from logpond.knowledge.collecting.collection import discard_records
from logpond.knowledge.collecting.overview import template_statuses
from logpond.knowledge.collecting.start_urls import urls_in
from logpond.knowledge.collecting.table import write_table
from logpond.knowledge.editor import opening, picking, preview, proposal, saving, view
from logpond.knowledge.editor.drafts import usable_part
from logpond.knowledge.instance_base import labelled_by_templates
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.seeds import seeds
from logpond.knowledge.trial import NO_URL
from logpond.report.markup import own_script, render

MOST_PAGES = 8
_SCRIPTS = (
    "page_parts.js",
    "dag_runs.js",
    "editor_parts.js",
    "editor_draft.js",
    "editor_fields.js",
    "editor_pages.js",
    "editor.js",
)
_QUEUE_LENGTH = 50


@dataclass(frozen=True)
class Author:
    project: Project
    name: str
    may_edit: bool
    trigger_url: str | None = None
    """Under Airflow, where a run of the collecting DAG is asked for."""


class _Page(BaseModel):
    url: str
    html: str = Field(max_length=4 * opening.LARGEST_FILE)
    link: str | None = None

    def parse(self) -> Page:
        return opening.Source(self.url, self.html).parse()


class _Opening(BaseModel):
    url: str | None = None
    file: Base64Bytes | None = None
    render: bool = False
    steps: str | None = None


class _Preview(BaseModel):
    draft: proposal.Draft
    pages: list[_Page] = Field(max_length=MOST_PAGES)
    shown: int = Field(ge=0)


class _Pick(BaseModel):
    page: _Page
    number: int
    purpose: picking.Purpose
    items: str | None = None
    widen: str | None = None
    taken: list[str] = []


class _Save(BaseModel):
    name: str
    draft: proposal.Draft
    version: str | None = None


class _Text(BaseModel):
    text: str = Field(max_length=opening.LARGEST_FILE)


def editor_routes(visitor: Callable[..., Author]) -> APIRouter:
    """`visitor` is the dependency that says who is asking. Anyone it admits sees the list."""
    Visitor = Annotated[Author, Depends(visitor)]  # noqa: N806

    def author(visitor: Visitor, request: Request) -> Project:
        if not visitor.may_edit:
            message = "Only those who may edit Logpond's daily DAG can work on templates."
            raise HTTPException(status.HTTP_403_FORBIDDEN, message)
        require_own_page(request)
        return visitor.project

    Edited = Annotated[Project, Depends(author)]  # noqa: N806
    router, fetcher = APIRouter(prefix="/templates"), opening.Fetcher()

    @router.get("")
    def editor_page(visitor: Visitor) -> Response:
        return HTMLResponse(_render_editor(visitor), headers=HEADERS)

    @router.post("/list")
    def list_templates(visitor: Visitor) -> list[dict[str, Any]]:
        return list(map(asdict, template_statuses(visitor.project)))

    @router.post("/queue")
    def queue(project: Edited) -> list[str]:
        """Only what a crawl may fetch: a URL that few people have opened may be private."""
        settings = project.settings.crawl.model_copy(update={"examples_per_category": 0})
        with project.catalog.read() as db:
            done = labelled_by_templates(db)
        with closing(seeds(project, settings, done)) as urls:
            return list(islice(urls, _QUEUE_LENGTH))

    @router.post("/open")
    def open_page(project: Edited, asked: _Opening) -> dict[str, Any]:
        return _open(project, fetcher, asked)

    @router.post("/preview", dependencies=[Depends(author)])
    def try_draft(asked: _Preview) -> dict[str, Any]:
        if asked.shown >= len(asked.pages):
            return {
                "problems": usable_part(asked.draft)[1],
                "columns": [],
                "pages": [],
                "marks": {},
            }
        pages = [(page.parse(), page.link) for page in asked.pages]
        return preview.preview(asked.draft, pages, asked.shown)

    @router.post("/pick", dependencies=[Depends(author)])
    def pick(asked: _Pick) -> dict[str, str]:
        given = asked.model_dump(include={"items", "widen", "taken"})
        return picking.pick(asked.page.parse(), asked.number, asked.purpose, **given)

    @router.post("/urls", dependencies=[Depends(author)])
    def urls_of_a_file(asked: _Text) -> list[str]:
        return list(urls_in(asked.text))

    @router.post("/load")
    def load(project: Edited, asked: _Text) -> dict[str, Any]:
        return saving.load_draft(project, asked.text)

    @router.post("/save")
    def save(project: Edited, asked: _Save) -> dict[str, Any]:
        version, problems = saving.save_draft(project, asked.name, asked.draft, asked.version)
        return {"version": version, "problems": problems}

    @router.post("/discard")
    def discard(project: Edited, asked: _Text) -> int:
        return discard_records(project, asked.text)

    @router.post("/table")
    def table(project: Edited, asked: _Text) -> Response:
        write_table(project, asked.text, out := io.StringIO())
        name = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(asked.text, '')}.csv"}
        return Response(out.getvalue().encode("utf-8-sig"), 200, HEADERS | name, "text/csv")

    return router


def _render_editor(visitor: Author) -> str:
    """The frame inherits the page's policy, so that has to allow the frame's script too."""
    picker = own_script("editor_frame.js")
    return render(
        "editor.html",
        ["\n".join(map(own_script, _SCRIPTS))],
        connect="'self'",
        in_frames=[picker],
        frame=render("editor_frame.html", [picker]),
        user=visitor.name,
        may_edit=visitor.may_edit,
        trigger_url=visitor.trigger_url,
        crawl=visitor.project.settings.crawl,
        most_pages=MOST_PAGES,
        largest_file=opening.LARGEST_FILE,
    )


def _open(project: Project, fetcher: opening.Fetcher, asked: _Opening) -> dict[str, Any]:
    settings = project.settings.crawl
    if asked.file is not None:
        source = opening.saved_source(asked.file, asked.url)
    elif asked.render:
        spec, problems = usable_part({"render": True, "steps": asked.steps or ""})
        if spec is None or "steps" in problems:
            raise InputError(f"The steps are wrong: {problems['steps']}")
        source = fetcher.fetch(asked.url or "", settings, spec.steps)
    else:
        source = fetcher.fetch(asked.url or "", settings)
    page = source.parse()
    # A saved file is opened without a request to anywhere.
    sheets = [] if asked.file is not None else fetcher.style_sheets(page, settings)
    return {
        "url": source.url,
        "has_url": source.url != NO_URL,
        "html": source.html,
        "view": view.view_of(page, sheets),
        "proposal": proposal.propose(page),
        "name": proposal.proposed_name(page),
    }
