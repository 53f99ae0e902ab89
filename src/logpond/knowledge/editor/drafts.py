"""Checking a draft so that each problem can be shown at its own field."""

from copy import deepcopy
from typing import Any

import yaml
from pydantic import ValidationError

from logpond.knowledge.editor.proposal import Draft
from logpond.knowledge.recognise.template_file import TemplateFile

# By the dotted path of a key, such as `fields.title`. "" is the template as a whole.
Problems = dict[str, str]

_HAVE_OWN_ROWS = ("fields", "detail_fields", "follow")


def with_steps_read(draft: Draft) -> tuple[Draft, Problems]:
    """The editor has `steps` as YAML text."""
    if not isinstance(text := draft.get("steps"), str):
        return draft, {}
    others = {key: value for key, value in draft.items() if key != "steps"}
    try:
        steps = yaml.safe_load(text)
    except yaml.YAMLError as error:
        return others, {"steps": f"This is not YAML: {getattr(error, 'problem', error)}."}
    return draft | {"steps": steps} if steps else others, {}


def usable_part(draft: Draft) -> tuple[TemplateFile | None, Problems]:
    """The template without the keys that are wrong, and what is wrong with those."""
    rest, problems = with_steps_read(draft)
    rest = deepcopy(rest)
    while True:
        try:
            return TemplateFile.model_validate(rest), problems
        except ValidationError as error:
            found = dict(_located(each) for each in reversed(error.errors()))
        problems = found | problems
        if not any([without(rest, key) for key in found]):  # noqa: C419
            if rest.get("match") and rest.get("labels") == {"category": "any"}:
                return None, problems
            # It can be tried out before it has a start and a category.
            rest |= {"match": rest.get("match") or ["any.invalid"], "labels": {"category": "any"}}


def without(draft: Draft, key: str) -> bool:
    """Take a dotted key out, and say whether it was there."""
    top, _, name = key.partition(".")
    holder = draft.get(top) if name else draft
    return isinstance(holder, dict) and holder.pop(name or top, None) is not None


def _located(problem: Any) -> tuple[str, str]:
    message = str(problem["msg"]).removeprefix("Value error, ")
    place = [str(part) for part in problem["loc"] if "[" not in str(part)]
    if not place:
        key, _, rest = message.partition(": ")
        return (key, rest) if key in TemplateFile.model_fields else ("", message)
    return ".".join(place[: 2 if place[0] in _HAVE_OWN_ROWS else 1]), message
