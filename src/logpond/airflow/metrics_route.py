"""The route that Prometheus scrapes.

Airflow's own tokens expire, and Prometheus cannot renew them. So the route also takes
`airflow.metrics_token`, and must be outside the login that the pages' app asks of every request.
"""

from hmac import compare_digest
from typing import Annotated

from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials

from logpond.airflow.access import reader
from logpond.api.own_page import HEADERS
from logpond.api.project import Project
from logpond.base.errors import LogpondError
from logpond.monitoring.metrics import CONTENT_TYPE, render_metrics

Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(bearer_scheme)]

router = APIRouter()


@router.get("/metrics")
async def metrics(request: Request, bearer: Bearer) -> Response:
    project = await run_in_threadpool(_opened_by, bearer.credentials) if bearer else None
    if project is None:
        user = await get_user(request, bearer_credentials=bearer)
        project = (await run_in_threadpool(reader, user)).project
    text = await run_in_threadpool(_render, project)
    return Response(text, media_type=CONTENT_TYPE, headers=HEADERS)


def _opened_by(token: str) -> Project | None:
    try:
        project = Project.from_environment()
    except LogpondError:
        # What is wrong with the settings is only for those who are signed in.
        return None
    expected = project.settings.airflow.metrics_token
    is_right = expected and compare_digest(token.encode(), expected.get_secret_value().encode())
    return project if is_right else None


def _render(project: Project) -> str:
    try:
        return render_metrics(project)
    finally:
        project.close()
