"""Which of Hive and Spark listens on HiveServer2's usual port."""

import os

from services.errors import ServiceError

ENGINE_PORT = 10000
SECOND_ENGINE_PORT = 10001


def chosen_engine() -> str:
    """Return the engine that `ENGINE` names."""
    engine = os.environ.get("ENGINE") or "hive"
    if engine not in ("hive", "spark"):
        raise ServiceError(f"ENGINE is {engine!r}. Set it to hive or spark.")
    return engine


def engine_port(engine: str) -> int:
    """Give the chosen engine the usual port and the other one the next, so that both can run."""
    return ENGINE_PORT if engine == chosen_engine() else SECOND_ENGINE_PORT
