"""One spelling for each category, so that `video` and `Video` are not two."""

import unicodedata
from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from logpond.knowledge.schema import instances, rules


def folded(text: str) -> str:
    """The same for texts that differ only in letter case or width."""
    return unicodedata.normalize("NFKC", text).casefold()


class Spellings:
    """Gives each category the spelling in which it was first learnt."""

    def __init__(self) -> None:
        self._usual: dict[str, str] = {}
        self._seen: dict[str, str] = {}

    def learn(self, counts: Mapping[str, int]) -> None:
        """Adopt the commonest spelling of each new category. Lower case wins a tie."""
        for category in sorted(counts, key=lambda name: (counts[name], name), reverse=True):
            self.of(category)

    def of(self, category: str) -> str:
        """A category that is new keeps the spelling that it first comes in."""
        if category not in self._seen:
            self._seen[category] = self._usual.setdefault(folded(category), category)
        return self._seen[category]


def load_spellings(db: Connection) -> Spellings:
    """A category is spelled as most of its rules spell it, or else as most of its instances do."""
    spellings = Spellings()
    for table in (rules, instances):
        counts = select(table.c.category, func.count()).group_by(table.c.category)
        spellings.learn({row[0]: row[1] for row in db.execute(counts)})
    return spellings
