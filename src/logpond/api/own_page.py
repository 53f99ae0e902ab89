"""What Logpond's pages have in common, whichever server they are on."""

from collections.abc import Callable

from fastapi import FastAPI, HTTPException, Request, Response, status
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from logpond.base.errors import InputError, LogpondError, SettingsError
from logpond.report.markup import render

OWN_PAGE_HEADER = "X-Logpond-Page"
# The pages hold personal data, and must not be cached or framed by another site.
HEADERS = {"Cache-Control": "no-store", "Content-Security-Policy": "frame-ancestors 'self'"}


def require_own_page(request: Request) -> None:
    """Another site's request may carry the login too, but not this header.

    Its forms cannot set one, and the browser says where a script's request comes from.
    """
    is_foreign = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
    if is_foreign or OWN_PAGE_HEADER not in request.headers:
        raise HTTPException(
            status.HTTP_403_FORBIDDEN, "Changes are taken only from Logpond's pages."
        )


def explain_errors(app: FastAPI, home: Callable[[], str]) -> None:
    """Answer each failure with a sentence. `home` is where a person who is refused can go."""

    def problem(request: Request, code: int, message: str) -> Response:
        if request.method != "GET" or OWN_PAGE_HEADER in request.headers:
            return JSONResponse({"detail": message}, code, HEADERS)
        page = render("problem.html", code=code, message=message, airflow=home())
        return HTMLResponse(page, code, HEADERS)

    @app.exception_handler(HTTPException)
    def refused(request: Request, error: HTTPException) -> Response:
        is_anonymous = error.status_code == status.HTTP_401_UNAUTHORIZED
        message = "Sign in to Airflow, then open this page again." if is_anonymous else error.detail
        return problem(request, error.status_code, message)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return problem(request, 422, f"The request's {first['loc'][-1]} is wrong: {first['msg']}.")

    @app.exception_handler(LogpondError)
    def failed(request: Request, error: LogpondError) -> Response:
        is_usage = isinstance(error, SettingsError | InputError)
        code = status.HTTP_400_BAD_REQUEST if is_usage else status.HTTP_503_SERVICE_UNAVAILABLE
        return problem(request, code, str(error))
