"""What a site's marts count as a robot, a page, a visitor, a session, a channel and a route."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from logpond.config.section import ONE_OR_MANY, Duration, Section
from logpond.config.subscriber_ids import SHORTEST_KEY

RobotKind = Literal["search", "ai", "feed", "monitor", "tool", "other"]
Channel = Literal["search", "social", "ai", "referral"]
_LOWER_CASE = BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name)


def _path_pattern(pattern: str) -> str:
    if not pattern.startswith(("/", "*")):
        raise ValueError(f"'{pattern}' matches no path. Start it with / or *, as in /docs/*.")
    return pattern


def _host_pattern(given: str) -> str:
    host = re.sub(r"^\w+://|(?::[0-9]+)?/?$", "", given.strip().lower())
    if not re.fullmatch(r"[a-z0-9_.*-]+", host):
        raise ValueError(
            f"'{given}' is not a host. Write one such as example.com, in ASCII as logs have it. "
            "Several go in a list: [a.com, b.com]."
        )
    return host


def _agent_pattern(pattern: str) -> str:
    import polars as pl

    try:
        matches_all = pl.Series([""]).str.contains(pattern).item()
    except pl.exceptions.ComputeError:
        raise ValueError(
            f"'{pattern}' is not a regular expression, or it looks around, which is not "
            "supported. Put \\ before a bracket, and write .* for any text."
        ) from None
    if matches_all:
        raise ValueError(f"'{pattern}' matches an empty agent. Give some text to look for.")
    return pattern


PathPatterns = Annotated[tuple[Annotated[str, AfterValidator(_path_pattern)], ...], ONE_OR_MANY]
HostPatterns = Annotated[tuple[Annotated[str, AfterValidator(_host_pattern)], ...], ONE_OR_MANY]
AgentPattern = Annotated[str, AfterValidator(_agent_pattern)]


class Robot(Section):
    pattern: AgentPattern
    name: str | None = None
    kind: Annotated[RobotKind, _LOWER_CASE] = "other"


_JUST_A_PATTERN = BeforeValidator(lambda one: {"pattern": one} if isinstance(one, str) else one)


class SiteSettings(Section):
    robots: Annotated[tuple[Annotated[Robot, _JUST_A_PATTERN], ...], ONE_OR_MANY] = ()
    not_robots: Annotated[tuple[AgentPattern, ...], ONE_OR_MANY] = ()
    empty_agent_is_robot: bool = True

    pages: PathPatterns = ()
    not_pages: PathPatterns = ()

    # What tells apart the visitors who have no subscriber id.
    visitors_by: Literal["address_and_agent", "address"] = "address_and_agent"
    visitor_key: SecretStr | None = Field(None, min_length=SHORTEST_KEY)
    session_timeout: Duration = Field(
        timedelta(minutes=30), ge=timedelta(seconds=1), le=timedelta(days=1)
    )
    bounce_page_views: int = Field(1, ge=1)

    own_hosts: HostPatterns = ()
    channels: dict[Annotated[Channel, _LOWER_CASE], HostPatterns] = Field(default_factory=dict)
    campaign_params: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        ("utm_campaign",), min_length=1
    )
    geoip: Annotated[Path, AfterValidator(Path.expanduser)] | None = None

    routes: PathPatterns = ()
    max_routes: int = Field(200, ge=1)
