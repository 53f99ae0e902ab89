"""Writing a dbt project into a folder, running dbt there, and keeping what spares it work."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from logpond.base.bundled import DBT_PROJECT
from logpond.base.cleanup import child_process_group
from logpond.base.errors import EngineError
from logpond.base.fingerprints import fingerprint
from logpond.base.forks import Forked, ForkServer
from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.pipeline.dbt import preload
from logpond.warehouse.engine import HasWarehouse

PARSED = Path("target/partial_parse.msgpack")
# Of each kind of file in the cache. A parse takes a few megabytes.
CACHED_PARSES = 48
FULL_DISK_BYTES = 16 * 1024**2

# The cache only saves time, so a user with no home folder, or a read-only one, does without.
_NO_CACHE = (OSError, RuntimeError)
# Importing dbt takes as long as a small build, and one run may start it many times.
DBT_FORKS = ForkServer(f"import runpy; runpy.run_path({preload.__file__!r})['preload']()")
_ENV_VAR = re.compile(rb"""env_var\(\s*['"](\w+)""")
_OFFLINE: dict[str, dict[str, Any]] = {
    "duckdb": {"path": ":memory:"},
    "hive": {"host": "127.0.0.1"},
    "spark": {"host": "127.0.0.1", "method": "thrift"},
}


def offline_output(engine: str) -> dict[str, Any]:
    """The adapter's part of a profile, for commands that connect to nothing."""
    return {"type": engine, "schema": "marts", **_OFFLINE[engine]}


def write_project(
    folder: Path,
    files: Mapping[Path, bytes],
    variables: Mapping[str, Any],
    output: Mapping[str, Any],
) -> None:
    """The files, the variables over their defaults, and a profile whose one target is `build`."""
    folder.mkdir(parents=True, exist_ok=True)
    for place, content in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(content)
    config = read_yaml(DBT_PROJECT / "dbt_project.yml")
    # The hook is for the shipped profile, and dbt would count it among the nodes that it runs.
    del config["on-run-start"]
    config["vars"] = {**config.get("vars", {}), **variables}
    if any(place.suffix == ".csv" for place in files):
        # dbt-duckdb's quick way looks for the file in the folder where it was first parsed.
        config["seeds"] = {"+fast": False}
    (folder / "dbt_project.yml").write_text(json.dumps(config))
    profile = {"logpond": {"target": "build", "outputs": {"build": output}}}
    (folder / "profiles.yml").touch(mode=0o600)
    (folder / "profiles.yml").write_text(json.dumps(profile))


def dbt_environment() -> dict[str, str]:
    # Settings meant for the host's own dbt projects must not steer this one.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return inherited | {"DO_NOT_TRACK": "1", "PYTHONUTF8": "1"}


def start_importing_dbt(project: HasSettings) -> None:
    """On another core, for a command that is soon to be run. That command reports a failure."""
    if not project.settings.dbt.executable:
        with suppress(OSError):
            DBT_FORKS.start(dbt_environment())


def run_dbt(
    project: HasWarehouse,
    folder: Path,
    command: Sequence[str],
    meanwhile: Callable[[], object] = lambda: None,
) -> tuple[int, str]:
    """Its exit status, and all that it printed."""
    options = ["--no-use-colors", "--log-level-file", "none", "--profiles-dir", "."]
    # An orphaned dbt would go on writing into a build that the next run has swept away.
    with (
        reusing_parse(project, folder),
        (folder / "output.txt").open("w+", encoding="utf-8", errors="replace") as output,
        child_process_group() as group,
    ):
        try:
            process = _start(project, folder, [*command, *options], output, group)
        except OSError as error:
            raise EngineError(f"dbt cannot be started: {error}. Check 'dbt.executable'.") from None
        try:
            meanwhile()
            process.wait()
        finally:
            process.kill()
            status = process.wait()
        if status and shutil.disk_usage(folder).free < FULL_DISK_BYTES:
            # With no room for its output, dbt cannot say what stopped it.
            raise EngineError(
                f"No space is left on the disk of {folder}. Free some, and run again."
            )
        output.seek(0)
        return status, output.read()


def error_in(output: str) -> str:
    """What dbt said of the error that ended it."""
    return re.split(r"\S+ +Traceback", output.partition("Encountered an error:")[2])[0].strip()


def _start(
    project: HasWarehouse, folder: Path, arguments: Sequence[str], output: IO[str], group: int
) -> subprocess.Popen[bytes] | Forked:
    if executable := project.settings.dbt.executable:
        return subprocess.Popen(
            [executable, *arguments],
            cwd=folder,
            env=dbt_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=group,
        )
    with Path(os.devnull).open("rb") as nothing:
        return DBT_FORKS.run(
            "from dbt.cli.main import cli; cli(prog_name='dbt')",
            arguments,
            folder=folder,
            environment=dbt_environment(),
            streams=(nothing.fileno(), output.fileno(), output.fileno()),
            group=group,
        )


@contextmanager
def reusing_parse(project: HasSettings, folder: Path) -> Iterator[None]:
    """Start from dbt's last parse with this profile, these variables and these files' names.

    Failing that, from one without the project's own files. dbt then reads only what differs.
    """
    settings = [(folder / name).read_text() for name in ("dbt_project.yml", "profiles.yml")]
    # On a cluster, these are new each time.
    settings[1] = re.sub(r'"port": \d+|"password": "\w+"', "", settings[1])
    found = (path.relative_to(folder) for path in folder.glob("*/**/*.*"))
    places = sorted(place for place in found if place.parts[0] != PARSED.parts[0])
    ours = [place for place in places if (DBT_PROJECT / place).exists()]
    name, without_own = (
        f"{fingerprint(_which_dbt(project), settings, p)}.msgpack" for p in (places, ours)
    )
    if before := cached(name) or cached(without_own):
        (folder / PARSED).parent.mkdir(exist_ok=True)
        (folder / PARSED).write_bytes(before)
    yield
    with suppress(FileNotFoundError):
        if (after := (folder / PARSED).read_bytes()) != before:
            keep(name, after)


def dbt_identity(project: HasSettings, texts: Iterable[bytes]) -> str:
    """For a cache's key: which dbt this is, and what it reads besides these files' texts."""
    config = (DBT_PROJECT / "dbt_project.yml").read_text(encoding="utf-8")
    names = sorted({name.decode() for text in texts for name in _ENV_VAR.findall(text)})
    return fingerprint(_which_dbt(project), config, [os.getenv(name) for name in names])


def _which_dbt(project: HasSettings) -> object:
    """An upgrade writes the executable of another environment anew."""
    if not (executable := project.settings.dbt.executable):
        return version("dbt-core")
    found = shutil.which(executable)
    return found and (found, Path(found).stat().st_mtime_ns)


def cached(name: str) -> bytes | None:
    """What `keep` kept. All of a user's projects share the cache, so name things by content."""
    content = None
    with suppress(*_NO_CACHE):
        content = (file := _cache_folder() / name).read_bytes()
        os.utime(file)
    return content


def keep(name: str, content: bytes) -> None:
    with suppress(*_NO_CACHE):
        file = _cache_folder() / name
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished = file.with_name(uuid4().hex + file.suffix)
        try:
            unfinished.write_bytes(content)
            unfinished.replace(file)
        finally:
            unfinished.unlink(missing_ok=True)
        alike = sorted(file.parent.glob(f"*{file.suffix}"), key=lambda each: -each.stat().st_mtime)
        for old in alike[CACHED_PARSES:]:
            old.unlink()


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "logpond", "dbt").expanduser()
