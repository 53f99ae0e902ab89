"""Rendering pages that carry everything they need, and can run no script but their own."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from logpond.report import palette, units

TEMPLATES = Path(__file__).parent / "templates"


def render(
    template: str,
    scripts: Sequence[str] = (),
    connect: str = "'none'",
    in_frames: Sequence[str] = (),
    **values: Any,
) -> str:
    """A page. Only `scripts` and those `in_frames` may run, and they reach only `connect`."""
    theme = own_script("theme.js")
    allowed = " ".join(f"'sha256-{_digest(each)}'" for each in (theme, *scripts, *in_frames))
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        f"connect-src {connect}; form-action 'self'; base-uri 'none'"
    )
    return render_part(template, policy=policy, scripts=scripts, theme_script=theme, **values)


def render_part(template: str, **values: Any) -> str:
    """A piece that a page's script puts in its place."""
    return _environment().get_template(template).render(**values)


def own_script(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def plotly_script() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def _digest(script: str) -> str:
    return b64encode(sha256(script.encode()).digest()).decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in (
        *("size", "number", "rounded", "figure", "percent", "change"),
        *("duration", "milliseconds", "counted", "span", "shortened"),
    ):
        environment.filters[name] = getattr(units, name)
    environment.filters["themed"] = palette.themed
    return environment
