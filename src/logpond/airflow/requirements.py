"""Logpond's requirements in two lists, for an Airflow that cannot have dbt beside it.

An extra can only add requirements, so Logpond is installed with `--no-deps` and asked for the
rest. This module therefore imports only what Airflow itself brings.
"""

import argparse
from collections.abc import Collection
from importlib.metadata import PackageNotFoundError, metadata, requires, version

from packaging.requirements import Requirement


def _declared(extras: Collection[str]) -> list[Requirement]:
    found = []
    for requirement in map(Requirement, requires("logpond") or ()):
        marker, requirement.marker = requirement.marker, None
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            found.append(requirement)
    return found


def _as_installed(name: str) -> list[str]:
    try:
        return [f"{name}=={version(name)}"]
    except PackageNotFoundError:
        return []


def for_airflow(extras: Collection[str]) -> list[str]:
    """All but dbt. Airflow is pinned, so that installing these cannot upgrade it."""
    wanted = [str(each) for each in _declared(extras) if not each.name.startswith("dbt-")]
    return wanted + _as_installed("apache-airflow")


def for_dbt(extras: Collection[str]) -> list[str]:
    """dbt, its adapters and their drivers. Both sides open a build's DuckDB file."""
    wanted = [str(each) for each in _declared(extras) if each.name.startswith(("dbt-", "pyhive"))]
    return wanted + _as_installed("duckdb")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m logpond.airflow.requirements", description="Print a requirements file."
    )
    parser.add_argument("environment", choices=["airflow", "dbt"])
    known = metadata("logpond").get_all("Provides-Extra")
    parser.add_argument("--extra", action="append", default=[], choices=known)
    arguments = parser.parse_args()
    print(*(for_dbt if arguments.environment == "dbt" else for_airflow)(arguments.extra), sep="\n")


if __name__ == "__main__":
    main()
