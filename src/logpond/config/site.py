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
    """A regex to find in the user agent. Start it with `(?i)` to ignore case."""
    name: str | None = None
    """The name under which the robot is reported."""
    kind: Annotated[RobotKind, _LOWER_CASE] = "other"
    """What kind of robot it is. `tool` is for HTTP libraries, scanners and automated browsers."""


_JUST_A_PATTERN = BeforeValidator(lambda one: {"pattern": one} if isinstance(one, str) else one)


class SiteSettings(Section):
    robots: Annotated[tuple[Annotated[Robot, _JUST_A_PATTERN], ...], ONE_OR_MANY] = ()
    """More robots, each as a regex or as a block. The first that matches counts, ahead of the
    built-in list."""
    not_robots: Annotated[tuple[AgentPattern, ...], ONE_OR_MANY] = ()
    """Regexes for user agents that the built-in list should not count as robots, such as your app's
    `okhttp`."""
    empty_agent_is_robot: bool = True
    """Whether a request with an empty user agent counts as a robot's. It does not if its source has
    no user agents at all on that day."""

    pages: PathPatterns = ()
    """Paths that always count as pages, such as `/papers/*.pdf`."""
    not_pages: PathPatterns = ()
    """Paths that do not count as pages. `*` matches any text, and what follows a `?` is one query
    parameter, as in `/*?preview=*`."""

    visitors_by: Literal["address_and_agent", "address"] = "address_and_agent"
    """What tells visitors apart when they have no subscriber id."""
    visitor_key: SecretStr | None = Field(None, min_length=SHORTEST_KEY)
    """The key from which visitor ids are hashed. By default it comes from `privacy.hash_key`, or is
    made once and kept in the catalog. After changing it, rebuild all days, or people count twice in
    a range of days."""
    session_timeout: Duration = Field(
        timedelta(minutes=30), ge=timedelta(seconds=1), le=timedelta(days=1)
    )
    """A session ends after this long without a page view."""
    bounce_page_views: int = Field(1, ge=1)
    """A session with at most this many page views is a bounce."""

    own_hosts: HostPatterns = ()
    """More hosts of your own, which do not count as referrers. A host includes its subdomains, and
    `shop.*` means `shop` in `.com` or in any country."""
    channels: dict[Annotated[Channel, _LOWER_CASE], HostPatterns] = Field(default_factory=dict)
    """More referrer hosts for each channel, such as `{social: [forum.example]}`. They count ahead
    of the built-in lists."""
    campaign_params: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        ("utm_campaign",), min_length=1
    )
    """The query parameters that name a campaign. The first that has a value counts."""
    geoip: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    """The path of an `.mmdb` file that gives each address its country. If it cannot be read, web
    traffic is not built."""

    routes: PathPatterns = ()
    """Patterns that group paths into routes, such as `/users/:name` or `/docs/*`. `:name` or
    `{name}` matches one segment."""
    max_routes: int = Field(200, ge=1)
    """The most routes that are kept for one day and host. The rest are counted as `(other)`."""
