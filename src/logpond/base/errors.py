"""Errors whose message is meant for the user: what was wrong, where, and what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches


class LogpondError(Exception):
    """Work failed for a reason that the message explains."""

    exit_status = 1


class SettingsError(LogpondError):
    """The settings or the command's arguments are wrong."""

    exit_status = 2


class InputError(LogpondError):
    """A file that the user handed to a command cannot be used."""

    exit_status = 2


class SourceError(LogpondError):
    """A log file or folder cannot be read. The others still land."""


class NothingToRollBackError(LogpondError):
    """No earlier version of the day can be put back, and trying again would not change that."""


class EngineError(LogpondError):
    """The SQL engine, dbt or the validator could not do its work. The data is not at fault."""


class IncompleteErasureError(LogpondError):
    """A person is kept out from now on, but something still holds them."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest right name, or all of them when none is near."""
    names = sorted(choices)
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
