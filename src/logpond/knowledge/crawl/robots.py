"""What a site's robots.txt lets the crawler do."""

import re
from dataclasses import dataclass, replace

import httpx
from protego import Protego

from logpond.knowledge.crawl.outcome import Reply, Result

_USER_AGENT_LINE = re.compile(r"\s*user[ -]?agent\b[\s:]*(?P<token>[\w-]*)(?P<rest>[^#]*)", re.I)


@dataclass(frozen=True)
class Robots:
    """One origin's rules for one crawler."""

    rules: Protego
    name: str
    failure: Reply | None = None

    @classmethod
    def from_reply(cls, reply: Reply, user_agent: str) -> "Robots":
        """No file allows everything, and one that cannot be reached allows nothing (RFC 9309)."""
        name = re.split("[/ ]", user_agent)[0]
        rules = Protego.parse(_without_others(reply.body.decode("utf-8-sig", "replace"), name))
        if reply.result in (Result.FETCHED, Result.GONE, Result.UNAVAILABLE):
            return cls(rules, name)
        if reply.result is Result.REFUSED and reply.status is None:  # The host, not the file.
            return cls(rules, name, reply)
        return cls(rules, name, replace(reply, detail=f"robots.txt: {reply.detail}", status=None))

    @property
    def delay(self) -> float:
        """The Crawl-delay, in seconds."""
        return self.rules.crawl_delay(self.name) or 0.0

    def objection(self, url: httpx.URL) -> Reply | None:
        """Why the URL must not be requested, if so."""
        if self.failure is None and not self.rules.can_fetch(str(url), self.name):
            return Reply(Result.DISALLOWED, "disallowed by robots.txt")
        return self.failure


def _without_others(text: str, name: str) -> str:
    """Rename other crawlers' groups, or Protego would take one for `log` to mean Logpond.

    A group is ours if its product token, which a version may follow, is our whole name.
    """

    def renamed(line: str) -> str:
        found = _USER_AGENT_LINE.match(line)
        if not found or (not found["token"] and found["rest"].strip() == "*"):
            return line
        is_ours = found["token"].lower() == name.lower()
        return f"User-agent: {name if is_ours else '(another)'}"

    return "\n".join(map(renamed, text.splitlines()))


def robots_url(url: httpx.URL) -> httpx.URL:
    """Where the rules for a URL are. Each scheme, host and port has its own."""
    return url.copy_with(raw_path=b"/robots.txt")
