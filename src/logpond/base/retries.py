"""Trying a repeatable step again when a server drops out."""

import logging
from collections.abc import Callable
from math import inf
from typing import Any, TypeVar

import tenacity

from logpond.base.errors import EngineError

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class UnreachableError(EngineError):
    """A server did not answer. Unlike a refusal, this may pass."""


def retry_policy(
    errors: type[Exception], retries: int, pause: float, longest: float = inf, **options: Any
) -> tenacity.Retrying:
    """Call it with a step. The pause doubles each time, and the last error is raised as it is."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(errors),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=tenacity.wait_exponential(pause, longest),
        reraise=True,
        **options,
    )


def retrying(settings: Any, step: Callable[[], Result]) -> Result:
    """As `retries` and `retry_delay` in the `hive` settings say."""
    delay = settings.retry_delay.total_seconds()
    return retry_policy(UnreachableError, settings.retries, delay, before_sleep=_warn)(step)


def _warn(state: Any) -> None:
    log.warning("%s Trying again in %g s.", state.outcome.exception(), state.upcoming_sleep)
