"""Flume agents, each run from a configuration file for as long as a caller needs it."""

import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from services import process
from services.errors import ServiceError
from services.java import java_command
from services.layout import CONF, data_folder, log_file
from services.process import Launch
from services.waiting import wait_until_ready

FLUME_CONFIG = CONF / "flume-agent.properties"
PROCESS_PREFIX = "flume-"

_SOURCE_STARTED = re.compile(r"Component type: SOURCE, name: \S+ started")
# Flume logs a wrong setting, drops the component and carries on without it.
_REFUSED = re.compile(
    r"has been removed due to an error|Agent configuration invalid|No configuration found for"
    r"|Could not configure|Failed to load configuration|Failed to start agent"
)


@dataclass(frozen=True)
class FlumeAgent:
    """A running Flume agent."""

    process_name: str

    @property
    def log(self) -> Path:
        """The file that takes the agent's output."""
        return log_file(self.process_name)

    def stop(self) -> None:
        """Shut down cleanly, which closes and renames the files that are open on HDFS."""
        process.end(self.process_name)

    def kill(self) -> None:
        """End the agent with SIGKILL."""
        process.end(self.process_name, signal.SIGKILL)


@contextmanager
def flume_agent(
    config: Path = FLUME_CONFIG,
    properties: Mapping[str, str] | None = None,
    *,
    env: Mapping[str, str] | None = None,
    name: str = "logpond",
    instance: str = "default",
) -> Iterator[FlumeAgent]:
    """Run the agent called `name` in `config` from when a source has started to the block's end.

    `properties` replace or add to the file's own, and `env` fills its `${env:…}` references.
    Agents that run at the same time each need an `instance` of their own.
    """
    agent = FlumeAgent(PROCESS_PREFIX + instance)
    if process.running(agent.process_name):
        raise ServiceError(f"{agent.process_name} is running. Stop it, or name another instance.")
    data = data_folder(agent.process_name)
    merged = data / "agent.properties"
    # In a properties file the last value of a key wins.
    overrides = [f"{key} = {value}" for key, value in (properties or {}).items()]
    merged.write_text("\n".join([config.read_text("utf-8"), *overrides, ""]), "utf-8")
    arguments = ("--name", name, "--conf-file", str(merged), "--no-reload-conf")
    command = java_command(
        "flume", "org.apache.flume.node.Application", *arguments, options=("-Xmx512m",)
    )
    process.spawn(agent.process_name, Launch(command, data, env or {}))
    try:
        wait_until_ready([agent.process_name], lambda: _has_started(agent))
        yield agent
    finally:
        agent.stop()


def _has_started(agent: FlumeAgent) -> bool:
    log = agent.log.read_text(errors="replace")
    if _REFUSED.search(log):
        raise ServiceError(f"Flume refused its settings. {process.log_tail(agent.process_name)}")
    return _SOURCE_STARTED.search(log) is not None
