"""The template editor on its own, for the person at this computer."""

import getpass
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, Depends, FastAPI, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import RedirectResponse

from logpond.api import learning
from logpond.api.editor_routes import Author, editor_routes
from logpond.api.own_page import explain_errors, require_own_page
from logpond.api.project import Project
from logpond.base.errors import SettingsError
from logpond.base.progress import SILENT

HOST = "127.0.0.1"


def editor_app(root: Path) -> FastAPI:
    """The project is opened for each request, so a change to its settings needs no restart."""
    app = FastAPI(openapi_url=None)
    # Another site could otherwise point its own name at this address, and pass for our page.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    app.include_router(editor_routes(lambda: Author(Project(root), getpass.getuser(), True)))
    explain_errors(app, lambda: "/")

    @app.get("/")
    def home() -> Response:
        return RedirectResponse("templates")

    @app.post("/templates/collect", dependencies=[Depends(require_own_page)])
    def collect(
        template: Annotated[str, Body()], relabel: Annotated[bool, Body()]
    ) -> dict[str, object]:
        said: list[str] = []
        ok = learning.run_templates(
            Project(root), [template], SILENT, said.append, then_relabel=relabel
        )
        return {"ok": ok, "said": said}

    return app


def serve_editor(project: Project, port: int, tell: Callable[[str], None]) -> None:
    """Until it is interrupted. Port 0 is any that is free."""
    try:
        listening = socket.create_server((HOST, port))
    except OSError as error:
        raise SettingsError(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from None
    with listening:
        tell(f"http://{HOST}:{listening.getsockname()[1]}/")
        config = uvicorn.Config(
            editor_app(project.root), log_level="warning", timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listening])
