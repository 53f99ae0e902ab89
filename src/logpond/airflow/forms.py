"""The fields of the DAGs' trigger forms."""

from airflow.sdk import Param

from logpond.airflow.run_days import ACCEPT, FIRST, LAST


def day(title: str, description: str) -> Param:
    return Param(None, type=["null", "string"], format="date", title=title, description=description)


def text(title: str, description: str) -> Param:
    return Param(None, type=["null", "string"], title=title, description=description)


def day_range(without: str) -> dict[str, Param]:
    return {
        "from_date": day(FIRST, f"In the warehouse's time zone. {without}"),
        "to_date": day(LAST, "Included. Leave it empty for only the first day."),
    }


def accept() -> Param:
    return text(
        ACCEPT,
        f"With a reason here and a '{FIRST}', days that fail are published anyway. It is recorded.",
    )


def dataset(without: str) -> Param:
    return text("Dataset", f"Such as http, or marts.NAME for a derived mart. {without}")


def reason() -> Param:
    return text("Reason", "It is recorded with your name.")
