"""The days page, the report, the review page and the template editor, on Airflow's API server."""

from typing import Annotated
from urllib.parse import quote

from airflow.api_fastapi.core_api.security import GetUserDep
from fastapi import Body, Depends, FastAPI, Header, Query, Request, Response, status
from fastapi.responses import HTMLResponse, JSONResponse

from logpond.airflow import metrics_route
from logpond.airflow.access import Editor, Reader, may_trigger, reader
from logpond.airflow.plugin import root_path
from logpond.api.days_page import Operator, dag_ids, render_days, render_rejects
from logpond.api.editor_routes import Author, editor_routes
from logpond.api.own_page import HEADERS as HEADERS
from logpond.api.own_page import explain_errors
from logpond.api.review_page import By, render_review
from logpond.config.formats import LONGEST_LINE
from logpond.knowledge import labelling
from logpond.report.page import render_report

# Room for any logged URL, with every byte escaped.
LONGEST_PATTERN, LONGEST_CATEGORY = 3 * LONGEST_LINE, 100

Pattern = Annotated[str, Body(embed=True, max_length=LONGEST_PATTERN)]
Prefer = Annotated[str, Header()]


def _author(visitor: Reader) -> Author:
    dag_id = quote(f"{visitor.project.settings.airflow.dag_prefix}logpond_collect")
    return Author(
        visitor.project, visitor.name, visitor.may_label, f"{root_path()}/api/v2/dags/{dag_id}"
    )


# The login is asked for here as well, so that a route added later cannot forget it.
app = FastAPI(openapi_url=None, dependencies=[Depends(reader)])
app.include_router(editor_routes(_author))
# It checks its callers itself, and `include_router` would put the login before its token.
app.router.routes.extend(metrics_route.router.routes)
explain_errors(app, lambda: f"{root_path()}/")


@app.get("/days")
def days_page(
    visitor: Reader,
    user: GetUserDep,
    dataset: str | None = None,
    day: str | None = None,
    month: str | None = None,
) -> Response:
    may = [name for name, dag_id in dag_ids(visitor.project).items() if may_trigger(user, dag_id)]
    operator = Operator(visitor.name, may, root_path())
    page = render_days(visitor.project, operator, dataset=dataset, day=day, month=month)
    return HTMLResponse(page, headers=HEADERS)


@app.get("/days/rejects")
def sample_rejects(visitor: Reader, dataset: str, day: str) -> Response:
    return HTMLResponse(render_rejects(visitor.project, dataset, day), headers=HEADERS)


@app.get("/report")
def report_page(
    visitor: Reader,
    first: Annotated[str | None, Query(alias="from")] = None,
    last: Annotated[str | None, Query(alias="to")] = None,
    host: str | None = None,
    source: str | None = None,
) -> Response:
    page = render_report(visitor.project, first, last, host=host, source=source, served=True)
    return HTMLResponse(page, headers=HEADERS)


@app.get("/review")
def review_page(visitor: Reader, by: By = "url") -> Response:
    page = render_review(visitor.project, visitor.name, may_label=visitor.may_label, by=by)
    return HTMLResponse(page, headers=HEADERS)


@app.post("/labels")
def add_label(
    visitor: Editor,
    pattern: Pattern,
    category: Annotated[str, Body(max_length=LONGEST_CATEGORY)],
    prefer: Prefer = "",
) -> Response:
    last = labelling.add_label(visitor.project, pattern, category, visitor.name)
    is_own = labelling.is_undoable(last, visitor.name)
    return _done(prefer, category=last.rule.category, undoable=is_own)


@app.delete("/labels")
def undo_label(visitor: Editor, pattern: Pattern, prefer: Prefer = "") -> Response:
    labelling.undo_label(visitor.project, pattern, visitor.name)
    return _done(prefer, category=None)


def _done(prefer: str, **rule: object) -> Response:
    if "return=representation" in prefer:
        return JSONResponse(rule, headers=HEADERS)
    return Response(status_code=status.HTTP_204_NO_CONTENT)


@app.exception_handler(labelling.ChangedByAnotherError)
def _changed_meanwhile(_: Request, error: labelling.ChangedByAnotherError) -> Response:
    answer = {"detail": str(error), "category": error.category}
    return JSONResponse(answer, status.HTTP_400_BAD_REQUEST, HEADERS)
