"""Creating a new project's files."""

import shutil
from pathlib import Path

from logpond.base.bundled import PACKAGE
from logpond.base.errors import SettingsError
from logpond.config.settings import SETTINGS_FILE
from logpond.pipeline.suites import SUITES, editable_suites

_IGNORED = "# Data and state, which hold personal information.\n/.logpond/\n/logs/\n/warehouse/\n"


def create_project(folder: Path) -> None:
    if (folder / SETTINGS_FILE).exists():
        raise SettingsError(
            f"{folder} is a project already. Edit its {SETTINGS_FILE}, or name another."
        )
    if folder.is_file():
        raise SettingsError(f"{folder} is a file. Name a folder.")
    (folder / "logs" / "web").mkdir(parents=True, exist_ok=True)
    (folder / SUITES).mkdir(exist_ok=True)
    for suite in editable_suites():
        if not (folder / SUITES / suite.name).exists():
            shutil.copyfile(suite, folder / SUITES / suite.name)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(_IGNORED)
    shutil.copyfile(PACKAGE / "config" / "template.yml", folder / SETTINGS_FILE)
