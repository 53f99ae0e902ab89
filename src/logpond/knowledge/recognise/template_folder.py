"""The templates' folder, and the names that its files go by. It is quick to import."""

from pathlib import Path

from logpond.base.errors import SettingsError, suggest
from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.knowledge.recognise.template_file import TemplateFile
from logpond.storage.disk import project_files

SUFFIXES = (".yml", ".yaml")


def templates_folder(project: HasSettings) -> Path:
    return project.root / project.settings.recognise.templates


def template_name(project: HasSettings, path: Path) -> str:
    """`films/list` for templates/films/list.yml."""
    return path.relative_to(templates_folder(project)).with_suffix("").as_posix()


def template_files(project: HasSettings) -> dict[str, Path]:
    files = project_files(templates_folder(project), *SUFFIXES)
    return {template_name(project, file): file for file in files}


def find_template(project: HasSettings, given: str) -> Path:
    """By its name, or by its file's."""
    files = template_files(project)
    for name, file in files.items():
        if given in (name, name + file.suffix) or Path(given).resolve() == file.resolve():
            return file
    raise SettingsError(f"There is no template '{given}'. {suggest(given, files)}")


def read_template(path: Path) -> TemplateFile:
    return TemplateFile.parse(read_yaml(path) or {}, path)
