"""Setting up the demo project."""

import logging
import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from random import Random
from textwrap import indent
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

import yaml

from logpond.api.project import Project
from logpond.api.scaffold import create_project
from logpond.base.bundled import PACKAGE
from logpond.base.days import day_range
from logpond.base.errors import SettingsError
from logpond.base.sheets import write_sheet
from logpond.catalog.rules import Rule
from logpond.config.settings import SETTINGS_FILE
from logpond.demo import world
from logpond.knowledge.rule_base import save_rules

log = logging.getLogger(__name__)

SEED = 20240301
FIRST_DAY, LAST_DAY = "2024-03-01", "2024-03-07"
# Marks a folder as the demo's own. It is empty until the set-up is complete.
MARKER = ".demo"


def open_demo(folder: Path, overrides: Mapping[str, Any] | None = None) -> Project:
    """The demo project in `folder`, which is set up first, with these settings, if need be."""
    marker = folder / MARKER
    if marker.exists() and marker.read_text():
        return Project(folder)
    if not marker.exists() and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise SettingsError(f"{folder} is in use, and is not a demo. Name a new or empty folder.")
    log.info("Writing a sample week of logs to %s.", folder)
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    (folder / SETTINGS_FILE).unlink(missing_ok=True)
    create_project(folder)
    references = indent(yaml.safe_dump(_write_samples(folder)), "  ")
    more = yaml.safe_dump(dict(overrides), sort_keys=False) if overrides else ""
    # The file ends in its `reference:` block.
    settings = (PACKAGE / "demo" / SETTINGS_FILE).read_text(encoding="utf-8") + references
    (folder / SETTINGS_FILE).write_text(f"{settings}\n{more}", encoding="utf-8")
    project = Project(folder)
    save_rules(project.catalog, world.rules())
    marker.write_text("Made by `logpond demo`.\n")
    return project


def _write_samples(folder: Path) -> dict[str, str]:
    """Write the logs, rules and reference files, and return the settings that name the last."""
    from logpond.demo import apps, interests, shop, traffic

    random, zone = Random(SEED), ZoneInfo("Asia/Shanghai")
    midnights = [
        datetime.fromisoformat(day).replace(tzinfo=zone) for day in day_range(FIRST_DAY, LAST_DAY)
    ]
    people = world.make_subscribers(random)
    traffic.write_gateway_logs(folder / "logs" / "gateway", random, people, midnights)
    traffic.write_blog_logs(folder / "logs" / "web", random, midnights)
    shop.write_logs(folder / "logs" / "shop", Random(SEED), midnights)
    apps.write_samples(folder, random, people, midnights)
    with (folder / "rules.csv").open("w", encoding="utf-8-sig", newline="") as file:
        write_sheet(file, Rule._fields, world.rules())
    return interests.write_references(folder, random, people)


def settings_for(engine: str, folder: Path) -> dict[str, Any]:
    """For the local cluster. Each demo has its own files, and the newest takes over `marts.*`."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", folder.resolve().name)
    hive = {
        "host": "127.0.0.1",
        "port": 10000,
        "webhdfs": "http://127.0.0.1:9870",
        "location": f"/logpond/demos/{label}-{uuid4().hex[:8]}",
        "take_over": True,
    }
    return {"engine": engine, "hive": hive}
