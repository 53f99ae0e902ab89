"""Parsing a few lines as a source would, without landing them."""

from logpond.landing.preview import preview_source
from tests.support import deliver, make_project


def read(folder, format, lines, source=(), name="a.log", **settings):
    """`format` is a built-in format's name, or a declaration."""
    if isinstance(format, dict):
        settings["formats"], format = {"own": format}, "own"
    sources = {"log": {"format": format, "path": "logs", **dict(source)}}
    project = make_project(folder, sources=sources, **settings)
    deliver(project, f"logs/{name}", lines)
    return preview_source(project, "log", 1000)


def values(preview, *columns):
    return [tuple(record[column] for column in columns) for record in preview.records]


def reasons(preview):
    return [reject["reason"] for reject in preview.rejects]
