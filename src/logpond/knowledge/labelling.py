"""The labels that people give on the review page. Sending one twice does no harm."""

from sqlalchemy import select

from logpond.base.errors import InputError
from logpond.catalog.database import HasCatalog
from logpond.catalog.rules import Rule
from logpond.knowledge import rule_base, schema
from logpond.knowledge.rule_base import Change
from logpond.knowledge.spellings import folded

ORIGIN = "the review page"
MOST_UNDOABLE = 50


class ChangedByAnotherError(InputError):
    """Someone else has changed the rule since the page was opened."""

    def __init__(self, message: str, category: str | None = None) -> None:
        super().__init__(message)
        self.category = category


def add_label(project: HasCatalog, pattern: str, category: str, user: str) -> Change:
    """Add a rule, and give its last change. One that is there already is left alone."""
    try:
        rule = rule_base.make_rule(pattern, category)
    except ValueError as error:
        raise InputError(f"Not saved: {error}.") from None
    rule_base.save_rules(project.catalog, [rule], changed_by=user, origin=ORIGIN, only_new=True)
    last = _last_change(project, rule.pattern)
    if last is None or last.action == "removed":
        raise ChangedByAnotherError(f"Not saved: {rule.pattern} was removed again at once.")
    if folded(last.rule.category) != folded(rule.category):
        raise ChangedByAnotherError(
            f"Not saved: {last.changed_by} has labelled {rule.pattern} as {last.rule.category}.",
            last.rule.category,
        )
    return last


def undo_label(project: HasCatalog, pattern: str, user: str) -> None:
    """Remove a rule that `user` added on this page, unless it has been changed since."""
    last = _last_change(project, pattern)
    if last and (last.changed_by, last.origin, last.action) == (user, ORIGIN, "removed"):
        return
    if last is None or not is_undoable(last, user):
        who = f", but one by {last.changed_by}" if last else ""
        raise ChangedByAnotherError(
            f"Not undone: the last change to {pattern} is not your label{who}.",
            last.rule.category if last and last.action != "removed" else None,
        )
    rule_base.remove_rules(project.catalog, [pattern], changed_by=user, origin=ORIGIN)


def is_undoable(last: Change, user: str) -> bool:
    return (last.changed_by, last.origin, last.action) == (user, ORIGIN, "added")


def undoable_labels(project: HasCatalog, user: str) -> list[Rule]:
    """The user's latest labels that still stand, oldest first."""
    history, edits = schema.rule_history.c, schema.rule_edits.c
    latest = (
        select(history.pattern)
        .join_from(schema.rule_history, schema.rule_edits, history.version == edits.version)
        .where(edits.changed_by == user, edits.origin == ORIGIN, history.action == "added")
        .order_by(edits.version.desc())
        .limit(MOST_UNDOABLE)
    )
    with project.catalog.read() as db:
        changes = rule_base.load_history(db, db.scalars(latest).all())
    last = {change.rule.pattern: change for change in reversed(changes)}
    standing = (change for change in last.values() if is_undoable(change, user))
    return [change.rule for change in sorted(standing, key=lambda change: change.version)]


def _last_change(project: HasCatalog, pattern: str) -> Change | None:
    with project.catalog.read() as db:
        return next(iter(rule_base.load_history(db, [pattern], limit=1)), None)
