"""Trying a repeatable step again when a server drops out."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from logpond.base.errors import EngineError
from logpond.config.hive import HiveSettings

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class UnreachableError(EngineError):
    """A server did not answer. Unlike a refusal, this may pass."""


def retrying(settings: HiveSettings, step: Callable[[], Result]) -> Result:
    for attempt in range(settings.retries):
        try:
            return step()
        except UnreachableError as error:
            delay = settings.retry_delay.total_seconds() * 2**attempt
            log.warning("%s Trying again in %g s.", error, delay)
            time.sleep(delay)
    return step()
