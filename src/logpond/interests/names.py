"""Checking an audience's names against the categories, topics and regions of a window."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import cached_property

from logpond.base.days import describe
from logpond.base.errors import SettingsError, suggest
from logpond.catalog.days import load_days
from logpond.config.interests import is_sensitive
from logpond.interests.expression import (
    CATEGORY,
    TOPIC,
    Expression,
    ExpressionError,
    Term,
    map_terms,
    parse,
    terms,
)
from logpond.interests.window import Window, render
from logpond.warehouse.engine import HasWarehouse

_REQUESTS, _PROFILES = "marts.http_enriched", "marts.subscriber_interest"
_MOST_LISTED = 50


class Names:
    """What a window has that is not sensitive. Topics are read only if one may be meant."""

    def __init__(self, project: HasWarehouse, window: Window) -> None:
        self._project, self._window = project, window
        self._sensitive = project.settings.interests.sensitive
        with project.engine.query(render(project, "categories.sql", window)) as result:
            found = list(result.rows)
        self._categories = {row[0] for row in found if not is_sensitive(row[0], self._sensitive)}
        self._regions = {row[1] for row in found if row[1]}

    def expression(self, text: str) -> Expression:
        """Each of its terms has a kind, and exists. A category called `text` is never split."""
        whole = text.lower()
        if whole in self._categories:
            return Term(whole, CATEGORY)
        try:
            parsed = parse(text)
        except ExpressionError as error:
            self._refuse_sensitive(Term(whole))
            near = get_close_matches(whole, self._categories, n=1, cutoff=0.85)
            hint = f" {suggest(whole, near)}" if near else ""
            raise ExpressionError(
                f"{error} {self._window} has no category of that whole name either.{hint}"
            ) from None
        for term in [*(term for term, _ in terms(parsed)), Term(whole)]:
            self._refuse_sensitive(term)
        return map_terms(parsed, self._look_up)

    def require_region(self, region: str) -> None:
        if region and region not in self._regions:
            raise SettingsError(self._unknown("region", region, self._regions))

    def _refuse_sensitive(self, term: Term) -> None:
        if is_sensitive(term.name, self._sensitive):
            raise SettingsError(
                f"'{term.name}' is a sensitive {term.kind or CATEGORY} ('interests.sensitive'), "
                "and has no audience."
            )

    def _look_up(self, term: Term) -> Term:
        if term.kind != TOPIC and term.name in self._categories:
            return Term(term.name, CATEGORY)
        if term.kind == CATEGORY:
            raise SettingsError(self._unknown(CATEGORY, term.name, self._categories))
        # With days missing, `not topic:x` would let in people who did visit it.
        if expired := self._expired_days():
            unknown = "" if term.kind else self._unknown(CATEGORY, term.name, self._categories)
            raise SettingsError(
                f"{unknown} Topics are read from {_REQUESTS}, from which retention has dropped "
                f"{describe(expired)}. For a topic, choose later days with --days and --to.".strip()
            )
        if term.name in self._topics:
            return Term(term.name, TOPIC)
        if term.kind == TOPIC:
            raise SettingsError(self._unknown(TOPIC, term.name, self._topics))
        known = self._categories | self._topics
        raise SettingsError(self._unknown("category or topic", term.name, known))

    @cached_property
    def _topics(self) -> set[str]:
        sql = render(self._project, "topics.sql", self._window)
        with self._project.engine.query(sql) as result:
            return {name for (name,) in result.rows if not is_sensitive(name, self._sensitive)}

    def _expired_days(self) -> list[str]:
        """The window's days that still have profiles, but no longer their requests."""
        with self._project.catalog.read() as db:
            days = [day for day in load_days(db).values() if day.dataset == "http"]
        return [
            day.dt
            for day in days
            if day.publication
            and self._window.first <= day.dt <= self._window.last
            and _REQUESTS in day.publication.expired
            and _PROFILES not in day.publication.expired
        ]

    def _unknown(self, kind: str, name: str, known: Collection[str]) -> str:
        if len(known) > _MOST_LISTED:
            known = get_close_matches(name, known, n=10, cutoff=0)
        return f"{self._window} has no {kind} '{name}'. {suggest(name, known)}"
