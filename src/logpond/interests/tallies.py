"""Each person's visits to the terms of an expression."""

from collections.abc import Iterator, Sequence
from operator import add
from typing import NamedTuple

from logpond.interests.expression import CATEGORY, TOPIC, Expression, Term, terms
from logpond.interests.window import Window, permitted_rows, thinning
from logpond.warehouse.engine import HasWarehouse


class Tally(NamedTuple):
    subscriber: str
    by_term: dict[Term, int]
    # Of the visits that fall under any wanted term, each counted once.
    visits: int
    predicted_visits: int
    total_bytes: int
    # Of the whole profile.
    all_visits: int
    all_bytes: int

    def score(self, bytes_weight: float) -> float:
        """As the dbt macro `interest_score`, which cannot see across a number's spellings."""
        if not self.all_bytes:
            return self.visits / self.all_visits
        by_visits = (1 - bytes_weight) * self.visits / self.all_visits
        return by_visits + bytes_weight * self.total_bytes / self.all_bytes


def tallies(
    project: HasWarehouse,
    window: Window,
    expression: Expression,
    *,
    region: str,
    observed_only: bool,
) -> Iterator[Tally]:
    """One for everyone who has a profile, however many spellings their number has landed in."""
    named = list(dict.fromkeys(term for term, _ in terms(expression)))
    wanted = list(dict.fromkeys(term for term, is_wanted in terms(expression) if is_wanted))
    values = thinning(project) | {
        "terms": named,
        "topics": _names(named, TOPIC),
        "wanted_categories": _names(wanted, CATEGORY),
        "wanted_topics": _names(wanted, TOPIC),
        "region": region,
        "observed_only": observed_only,
    }
    people: dict[str, tuple[str, list[int]]] = {}
    with permitted_rows(project, "tallies.sql", window, **values) as result:
        for subscriber, *sums in result.rows:
            person = project.numbering.international(subscriber) or subscriber
            spelling, earlier = people.get(person, (subscriber, [0] * len(sums)))
            shortest = min(spelling, subscriber, key=lambda each: (len(each), each))
            people[person] = shortest, list(map(add, earlier, sums))
    for spelling, sums in people.values():
        yield Tally(spelling, dict(zip(named, sums, strict=False)), *sums[len(named) :])


def _names(among: Sequence[Term], kind: str) -> list[str]:
    return [term.name for term in among if term.kind == kind]
