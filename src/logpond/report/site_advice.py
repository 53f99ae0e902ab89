"""What a site's logs lack, and how to get it. Text in backticks is shown as code."""

from collections.abc import Iterator

from logpond.config.log_format.compiler import is_nginx
from logpond.config.project import HasSettings, Source
from logpond.report.site_overview import Overview

# What each server calls a field.
_FIELDS = {
    "durations": {
        "nginx": "$request_time",
        "apache": "%D",
        "w3c": "time-taken",
        "cloudfront": "time-taken",
        "cloudflare": "EdgeTimeToFirstByteMs",
        "traefik": "Duration",
        "caddy": "duration",
        "column": "duration_ms",
    },
    "agents": {
        "nginx": "$http_user_agent",
        "apache": "%{User-Agent}i",
        "w3c": "cs(User-Agent)",
        "cloudfront": "cs(User-Agent)",
        "cloudflare": "ClientRequestUserAgent",
        "traefik": "request_User-Agent",
        "caddy": "request.headers.User-Agent",
        "column": "user_agent",
    },
    "referrers": {
        "nginx": "$http_referer",
        "apache": "%{Referer}i",
        "w3c": "cs(Referer)",
        "cloudfront": "cs(Referer)",
        "cloudflare": "ClientRequestReferer",
        "traefik": "request_Referer",
        "caddy": "request.headers.Referer",
        "column": "referrer",
    },
    "host": {
        "nginx": "$host",
        "apache": "%v",
        "w3c": "cs-host",
        "cloudflare": "ClientRequestHost",
        "column": "host",
    },
}
_CDN_COUNTRIES = {"cloudflare": "ClientCountry", "cloudfront": "c-country"}


def missing(project: HasSettings, site: Overview) -> Iterator[tuple[str, str]]:
    """Each thing that is missing, with what to do."""
    names = [row.name for row in site.listed("sources")]
    sources = [project.sources[name] for name in names if name in project.sources]
    if not sources:
        return

    def how(what: str) -> str:
        return " ".join(dict.fromkeys(_how_to_log(what, each, project) for each in sources))

    if site.host in ("", *names) and not any(each.settings.host for each in sources):
        yield (
            "No host in the lines",
            "Sites that share this log are mixed, and links between a site's own pages count as "
            "referrals. For one site, give the source `host: NAME`, or run `logpond analyze` with "
            f"`--host NAME`. For several: {how('host')}",
        )
    if site.is_unknown("browsers"):
        yield "No agents", f"Robots count as visitors, and devices are unknown. {how('agents')}"
    if site.listed("channels") and not site.listed("referrers"):
        yield (
            "No referrers",
            f"No session came from another site, or the log does not say. {how('referrers')}",
        )
    if site.is_unknown("countries"):
        fields = {_CDN_COUNTRIES.get(each.settings.format) for each in sources}
        cdn = "".join(f" Or have the CDN log `{each}`." for each in sorted(filter(None, fields)))
        own = "Set `site: {geoip: FILE.mmdb}` to a country file of MaxMind's or DB-IP's."
        if project.settings.site.geoip:
            own = "`site.geoip` knows none of these addresses, or was set after these days' build."
        yield "No countries", own + cdn
    if not site.latency("all"):
        yield "No durations", how("durations")


def _how_to_log(what: str, source: Source, project: HasSettings) -> str:
    fields, name = _FIELDS[what], source.settings.format
    if setting := source.settings.log_format:
        if fields["column"] in source.format.supplied:
            return "The source's `log_format` has the field, so check what the server puts in it."
        field = fields["nginx" if is_nginx(setting) else "apache"]
        return f"Add `{field}` to the server's log format, and to the source's `log_format`."
    if name in project.settings.formats:
        return f"Log it, and give the format `{name}` a `{fields['column']}` field."
    if name == "combined":
        return (
            f"Add `{fields['nginx']}` to nginx's `log_format`, or `{fields['apache']}` to Apache's "
            "`LogFormat`, and give the source that setting as `log_format`."
        )
    if name in fields:
        return f"Have the server log the field `{fields[name]}`."
    if fields["column"] in source.format.supplied:
        return f"The `{name}` format has the field, so check what the server puts in it."
    return f"The `{name}` format has no field for {what}: use the log of the server behind it."
