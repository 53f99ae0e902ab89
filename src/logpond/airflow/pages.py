"""The report and the review page, served by Airflow's API server."""

from typing import Annotated

from fastapi import Body, Depends, FastAPI, HTTPException, Query, Request, Response, status
from fastapi.responses import HTMLResponse, JSONResponse

from logpond.airflow.access import Editor, Reader, reader
from logpond.airflow.plugin import root_path
from logpond.api.review_page import render_review
from logpond.base.errors import InputError, LogpondError, SettingsError
from logpond.knowledge import review
from logpond.report.markup import render
from logpond.report.page import render_report

LONGEST_PATTERN, LONGEST_CATEGORY = 10_000, 100
# The pages hold personal data, and must not be cached or framed by another site.
HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}

Pattern = Annotated[str, Body(embed=True, max_length=LONGEST_PATTERN)]

# The login is asked for here as well, so that a route added later cannot forget it.
app = FastAPI(openapi_url=None, dependencies=[Depends(reader)])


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
def review_page(visitor: Reader) -> Response:
    page = render_review(visitor.project, visitor.name, may_label=visitor.may_label)
    return HTMLResponse(page, headers=HEADERS)


@app.post("/labels", status_code=status.HTTP_204_NO_CONTENT)
def add_label(
    visitor: Editor, pattern: Pattern, category: Annotated[str, Body(max_length=LONGEST_CATEGORY)]
) -> None:
    review.add_label(visitor.project, pattern, category, visitor.name)


@app.delete("/labels", status_code=status.HTTP_204_NO_CONTENT)
def undo_label(visitor: Editor, pattern: Pattern) -> None:
    review.undo_label(visitor.project, pattern, visitor.name)


@app.exception_handler(HTTPException)
def _refused(request: Request, error: HTTPException) -> Response:
    is_anonymous = error.status_code == status.HTTP_401_UNAUTHORIZED
    message = "Sign in to Airflow, then open this page again." if is_anonymous else error.detail
    return _problem(request, error.status_code, message)


@app.exception_handler(LogpondError)
def _failed(request: Request, error: LogpondError) -> Response:
    is_usage = isinstance(error, SettingsError | InputError)
    code = status.HTTP_400_BAD_REQUEST if is_usage else status.HTTP_503_SERVICE_UNAVAILABLE
    return _problem(request, code, str(error))


def _problem(request: Request, code: int, message: str) -> Response:
    if request.method != "GET":
        return JSONResponse({"detail": message}, code, HEADERS)
    page = render("problem.html", code=code, message=message, airflow=f"{root_path()}/")
    return HTMLResponse(page, code, HEADERS)
