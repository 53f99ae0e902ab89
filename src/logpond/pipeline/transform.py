"""Laying out a dbt project for a build, with only its datasets' models, and running it."""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from logpond.base.bundled import DBT_PROJECT
from logpond.base.cleanup import child_process_group
from logpond.base.errors import EngineError
from logpond.base.fingerprints import fingerprint
from logpond.catalog.builds import Build, load_build, update_build
from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.pipeline.model_files import PLACEHOLDER, dataset_of, is_for_sites, is_template
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.roles import has_site_models, is_built
from logpond.warehouse.engine import HasWarehouse

log = logging.getLogger(__name__)

# Unit tests check the models against fixtures, so they belong to development and not to a day.
BUILD = ("build", "--exclude-resource-type", "unit_test")
PARSED = Path("target/partial_parse.msgpack")
CACHED_PARSES = 8
PING_SECONDS = 300
FULL_DISK_BYTES = 16 * 1024**2


def model_files(project: HasPipeline, datasets: Collection[str]) -> dict[Path, Path]:
    """Each file of the dbt project for these datasets: where it goes, and where it comes from."""
    return {
        place: original
        for place, original in project.model_files.items()
        if dataset_of(place) in (None, *datasets)
    }


def lay_out(project: HasPipeline, build: Build, folder: Path) -> None:
    """Write the models, the variables and the profile."""
    for place, original in model_files(project, build.datasets).items():
        if is_for_sites(place) and not has_site_models(build):
            continue
        content = original.read_bytes().removeprefix(BOM_UTF8)
        if is_template(original):
            content = content.replace(PLACEHOLDER.encode(), str(dataset_of(place)).encode())
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(content)
    config = read_yaml(DBT_PROJECT / "dbt_project.yml") | {"vars": variables(project, build)}
    (folder / "dbt_project.yml").write_text(json.dumps(config))

    output = project.engine.dbt_target(build).output | {"threads": project.settings.dbt.threads}
    profile = {"logpond": {"target": "build", "outputs": {"build": output}}}
    (folder / "profiles.yml").touch(mode=0o600)
    (folder / "profiles.yml").write_text(json.dumps(profile))


def variables(project: HasPipeline, build: Build) -> dict[str, Any]:
    target = project.engine.dbt_target(build)
    return (
        build.pins.variables
        | target.variables
        | {
            "datasets": build.datasets,
            "columns": {
                name: [(column.name, column.type) for column in table.columns]
                for name, table in project.models.items()
                if is_built(table, build)
            },
            "prefix": target.prefix,
            "tables_location": target.tables_location,
            "ranking": project.settings.ranking.model_dump(),
        }
    )


def transform(
    project: HasPipeline,
    number: int,
    meanwhile: Callable[[], object] = lambda: None,
    command: Sequence[str] = BUILD,
) -> None:
    """Build every model into the build's folder, calling `meanwhile` while dbt works.

    A dataset whose models break is set aside, and the others are built without it.
    """
    with project.catalog.read() as db:
        build = load_build(db, number)
    while build.datasets and (broken := _attempt(project, build, command, meanwhile)):
        if None in broken and len(broken) == 1:
            raise EngineError(broken[None])
        if set(build.datasets) <= broken.keys():
            raise EngineError("\n".join(broken.values()))
        build = build.with_broken({name: why for name, why in broken.items() if name})
    with project.catalog.write() as db:
        update_build(db, build.changed(validated=False))


def _attempt(
    project: HasPipeline, build: Build, command: Sequence[str], meanwhile: Callable[[], object]
) -> dict[str | None, str]:
    """Run dbt once, and say what went wrong in each dataset."""
    for leftover in project.storage.names(build.tables_folder):
        project.storage.delete(f"{build.tables_folder}/{leftover}")
    with project.storage.scratch(f"{build.folder}/dbt") as folder:
        lay_out(project, build, folder)
        cached = _cached_parse(project, folder)
        with suppress(FileNotFoundError):
            (folder / PARSED).parent.mkdir()
            shutil.copyfile(cached, folder / PARSED)
        status, output = run_dbt(project, folder, command, meanwhile)
        log.debug("dbt said:\n%s", output)
        if status == 0:
            _keep_parse(folder / PARSED, cached)
            return {}
        _blame_full_disk(folder)
        message = f"dbt stopped with status {status}:\n{output[-3000:]}"
        return _failures(folder) or {_unparsed_dataset(output, build): message}


def run_dbt(
    project: HasWarehouse, folder: Path, command: Sequence[str], meanwhile: Callable[[], object]
) -> tuple[int, str]:
    executable = project.settings.dbt.executable
    script = f"{project.engine.dbt_setup}\nfrom dbt.cli.main import cli; cli()"
    dbt = [executable] if executable else [sys.executable, "-c", script]
    options = ["--no-use-colors", "--log-level-file", "none", "--profiles-dir", "."]
    # Settings meant for the host's own dbt projects must not steer this one.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    # An orphaned dbt would go on writing into a build that the next run has swept away.
    with (
        (folder / "output.txt").open("w+", encoding="utf-8", errors="replace") as output,
        child_process_group() as group,
    ):
        try:
            process = subprocess.Popen(
                [*dbt, *command, *options],
                cwd=folder,
                env=inherited | {"DO_NOT_TRACK": "1", "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=group,
            )
        except OSError as error:
            raise EngineError(f"dbt cannot be started: {error}. Check 'dbt.executable'.") from None
        try:
            meanwhile()
            _wait_while_engine_answers(project, process)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        return process.returncode, output.read()


def _wait_while_engine_answers(project: HasWarehouse, process: subprocess.Popen[bytes]) -> None:
    """dbt's cluster adapters have no socket timeout, and would outwait a frozen server."""
    while process.poll() is None:
        try:
            process.wait(PING_SECONDS)
        except subprocess.TimeoutExpired:
            project.engine.ping()


def _blame_full_disk(folder: Path) -> None:
    """With no room for its output, dbt cannot say what stopped it."""
    if shutil.disk_usage(folder).free < FULL_DISK_BYTES:
        raise EngineError(f"No space is left on the disk of {folder}. Free some, and run again.")


def _failures(folder: Path) -> dict[str | None, str]:
    if not (folder / "target/run_results.json").exists():
        return {}
    results = json.loads((folder / "target/run_results.json").read_bytes())["results"]
    manifest = json.loads((folder / "target/manifest.json").read_bytes())
    nodes = manifest["nodes"] | manifest["unit_tests"]
    failures: dict[str | None, str] = {}
    for result in results:
        if result["status"] in ("error", "fail"):
            node = nodes[result["unique_id"]]
            file = Path(node["original_file_path"])
            message = f"dbt: {node['name']} ({file}) failed: {result['message']}\n"
            failures[dataset_of(file)] = failures.get(dataset_of(file), "") + message
    return failures


def _unparsed_dataset(output: str, build: Build) -> str | None:
    """The dataset of the file that dbt could not parse, if it names one."""
    files = re.findall(r"\bmodels/[\w/.-]+", output.partition("Encountered an error")[2])
    named = (dataset_of(Path(file)) for file in files)
    return next((name for name in named if name in build.datasets), None)


def _cached_parse(project: HasSettings, folder: Path) -> Path:
    """Where dbt's parse of a project with this profile and these variables is kept."""
    key = fingerprint([(folder / name).read_text() for name in ("dbt_project.yml", "profiles.yml")])
    return project.state_dir / "dbt" / f"{key}.msgpack"


def _keep_parse(parsed: Path, cached: Path) -> None:
    # The cache only saves time, so a read-only project folder does without.
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        unfinished = cached.with_name(uuid4().hex)
        try:
            shutil.copyfile(parsed, unfinished).replace(cached)
        finally:
            unfinished.unlink(missing_ok=True)
        newest_first = sorted(cached.parent.iterdir(), key=lambda file: -file.stat().st_mtime)
        for old in newest_first[CACHED_PARSES:]:
            old.unlink()
