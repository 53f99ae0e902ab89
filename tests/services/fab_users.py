"""Run in an Airflow with the FAB auth manager: makes its database, its DAGs and these users."""

from airflow.cli.cli_parser import get_parser

DAILY, ROLLBACK = "DAG:logpond_daily", "DAG:logpond_rollback"
BASICS = [("can_read", "Website"), ("can_read", "DAG Runs")]
# Each has a role of its own with these rights, or else FAB's role of that name.
USERS = {
    "Viewer": [],
    "outsider": [*BASICS, ("can_read", "DAG:logpond_interests")],
    "reader": [*BASICS, ("can_read", DAILY), ("can_create", "DAG Runs")],
    "builder": [*BASICS, ("can_read", DAILY), ("can_edit", DAILY), ("can_create", "DAG Runs")],
    "restorer": [
        *BASICS,
        ("can_read", DAILY),
        ("can_read", ROLLBACK),
        ("can_edit", ROLLBACK),
        ("can_create", "DAG Run:logpond_rollback"),
    ],
}

if __name__ == "__main__":
    for words in ("db migrate", "dags reserialize"):
        arguments = get_parser().parse_args(words.split())
        arguments.func(arguments)

    from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder

    with get_application_builder() as builder:
        security = builder.sm
        security.sync_roles()
        for name, rights in USERS.items():
            role = security.add_role(name)
            for right in rights:
                security.add_permission_to_role(role, security.create_permission(*right))
            security.add_user(name, name, name, f"{name}@example.com", role, f"{name}-password")
