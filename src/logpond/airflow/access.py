"""Who may use Logpond's pages. Airflow asks nothing of a request to a plugin's app.

Rights follow those on the daily DAG, which every auth manager can express: who may read it sees
the pages, and who may edit it may label and work on templates. What the days page changes, it
changes through a DAG run, which takes the right to trigger that DAG.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.dag import DagModel
from fastapi import Depends, HTTPException, Request, status

from logpond.api.own_page import require_own_page
from logpond.api.project import Project


@dataclass(frozen=True)
class Visitor:
    project: Project
    name: str
    may_label: bool


def reader(user: GetUserDep) -> Visitor:
    project = Project.from_environment()
    dag_id = f"{project.settings.airflow.dag_prefix}logpond_daily"
    dag = _details(dag_id)

    def may(method: Literal["GET", "PUT"]) -> bool:
        return get_auth_manager().is_authorized_dag(method=method, details=dag, user=user)

    if not may("GET"):
        raise _refusal(f"This page is for those who may read the DAG {dag_id}.")
    return Visitor(project, user.get_name(), may_label=may("PUT"))


Reader = Annotated[Visitor, Depends(reader)]


def editor(visitor: Reader, request: Request) -> Visitor:
    if not visitor.may_label:
        raise _refusal("Only those who may edit Logpond's daily DAG can label.")
    require_own_page(request)
    return visitor


Editor = Annotated[Visitor, Depends(editor)]


def may_trigger(user: GetUserDep, dag_id: str) -> bool:
    return get_auth_manager().is_authorized_dag(
        method="POST", access_entity=DagAccessEntity.RUN, details=_details(dag_id), user=user
    )


def _details(dag_id: str) -> DagDetails:
    return DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))


def _refusal(message: str) -> HTTPException:
    return HTTPException(status.HTTP_403_FORBIDDEN, message)
