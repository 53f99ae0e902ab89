"""Reading a template into the editor, and writing it back as YAML."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from logpond.base.errors import InputError, SettingsError
from logpond.base.fingerprints import hash_text
from logpond.base.sheets import read_text
from logpond.catalog.database import HasCatalog
from logpond.catalog.leases import lease
from logpond.config.project import HasSettings
from logpond.config.section import read_yaml
from logpond.knowledge.collecting.start_urls import start_urls
from logpond.knowledge.editor.drafts import Problems, usable_part, with_steps_read
from logpond.knowledge.editor.proposal import Draft
from logpond.knowledge.recognise.template_folder import template_files, templates_folder
from logpond.knowledge.recognise.templates import Template, Templates
from logpond.storage.disk import replacing

_NAME = re.compile(r"\w[\w-]{0,62}")
_ORDER = ("match", "start_urls", "schedule", "labels", "render", "steps", "items", "fields")


def load_draft(project: HasSettings, name: str) -> dict[str, Any]:
    """`version` goes back with the save, which is refused if the file has changed meanwhile."""
    if (path := template_files(project).get(name)) is None:
        raise InputError(f"There is no template '{name}'. Reload the page.")
    version, draft = hash_text(read_text(path)), read_yaml(path) or {}
    if not isinstance(draft, dict):
        raise InputError(f"{path.name} is not a template. Fix it in a text editor.")
    if spec := usable_part(draft)[0]:
        draft |= spec.model_dump(include={"pages", "skip"}, exclude_defaults=True)
    if draft.get("steps"):
        draft["steps"] = as_yaml(draft["steps"])
    return {"name": name, "version": version, "draft": draft}


def save_draft(
    project: HasCatalog, name: str, draft: Draft, version: str | None
) -> tuple[str | None, Problems]:
    """The file's new version, or else why nothing was written."""
    spec, problems = usable_part(draft)
    if problems or spec is None:
        return None, problems
    with lease(project.catalog, "the templates"):
        files = template_files(project)
        path = files.pop(name, None) or templates_folder(project) / f"{name}.yml"
        before = read_text(path) if path.exists() else None
        template = Template(path, spec)
        if problems := _about_the_file(project, name, path, before, version) or _about_others(
            project, template, list(files.values())
        ):
            return None, problems
        comment = takewhile(lambda line: line.startswith("#"), (before or "").splitlines(True))
        text = "".join(comment) + as_yaml(_in_order(with_steps_read(draft)[0]))
        with replacing(path) as file:
            file.write(text)
    return hash_text(text), {}


def as_yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=1_000)


def _in_order(draft: Draft) -> Draft:
    return {key: draft[key] for key in (*_ORDER, *draft) if key in draft}


def _about_the_file(
    project: HasSettings, name: str, path: Path, before: str | None, version: str | None
) -> Problems:
    if before is None and not _NAME.fullmatch(name):
        return {"name": "Give it a name of letters, digits, _ or -."}
    if not path.resolve().is_relative_to(templates_folder(project).resolve()):
        return {"name": f"{path.name} is a link to a file outside the templates' folder."}
    if before is not None and version is None:
        return {"name": f"There is a template '{name}' already. Choose another name."}
    if before is not None and version != hash_text(before):
        return {"name": "Someone has changed it since you opened it. Save yours under a new name."}
    return {}


def _about_others(project: HasSettings, template: Template, others: list[Path]) -> Problems:
    """Two templates for one pattern would stop every crawl."""
    folder = templates_folder(project)
    try:
        start_urls(template, folder)
    except (SettingsError, InputError) as error:
        return {"start_urls": str(error).rpartition("start_urls: ")[2]}
    for path in others:
        try:
            other = Template.load(path)
        except SettingsError:
            continue
        try:
            Templates([other, template])
        except SettingsError as error:
            return {"match": str(error).partition("match: ")[2].replace(f"{folder}/", "")}
    return {}
