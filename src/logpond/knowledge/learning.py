"""The project's classifier: what it learns from, and the model in use."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, select

from logpond.base.errors import InputError
from logpond.base.fingerprints import fingerprint, hash_text
from logpond.catalog import database
from logpond.catalog.database import HasCatalog
from logpond.catalog.leases import lease
from logpond.knowledge import schema
from logpond.knowledge.recognise import evaluation
from logpond.knowledge.recognise.classifier import Classifier
from logpond.knowledge.recognise.examples import Example, in_one_spelling, split
from logpond.knowledge.recognise.features import tokens
from logpond.knowledge.rule_base import load_rule_index
from logpond.knowledge.visits import load_visits, urls_with_text

log = logging.getLogger(__name__)

# The name of the counter that numbers models, of the lease on training, and of the mark that
# says which examples were last trained on.
_MODEL = "text_model"
_PART_BYTES = 2**20
# One new domain rule can label any number of pages that were already fetched.
_MOST_PAGES_PER_CATEGORY = 1_000


@dataclass(frozen=True)
class Training:
    replaced: bool
    reason: str

    def __str__(self) -> str:
        outcome = "A new text model is in use." if self.replaced else "No new text model."
        return f"{outcome} {self.reason}"


def save_examples(
    project: HasCatalog, examples: Iterable[Example], *, replace: bool = False
) -> None:
    """Keep these for every later training. A text that is given again takes its new label."""
    rows = {each.text: vars(each) | {"text_hash": hash_text(each.text)} for each in examples}
    with project.catalog.write() as db:
        if replace:
            db.execute(schema.text_examples.delete())
        database.put(db, schema.text_examples, list(rows.values()))


def load_model(db: Connection) -> Classifier | None:
    """The model in use. One that cannot be read counts as none, so that it gets replaced."""
    parts = schema.text_model.c
    content = b"".join(db.scalars(select(parts.content).order_by(parts.part)))
    try:
        return Classifier.from_bytes(content) if content else None
    except InputError as error:
        log.warning("%s The next training replaces it.", error)
        return None


def model_number(db: Connection) -> int:
    return database.counter(db, _MODEL)


def retrain(project: HasCatalog, *, force: bool = False) -> Training:
    """Train on all that there is to learn from. The result is used if it is no worse, or forced."""
    with lease(project.catalog, _MODEL):
        examples = _examples(project)
        digest = fingerprint(sorted((each.label, hash_text(each.text)) for each in examples))
        with project.catalog.read() as db:
            old, last_digest = load_model(db), database.mark(db, _MODEL)
        if old and digest == last_digest and not force:
            return Training(False, "The examples are the same as at the last training.")
        if len({each.label for each in split(examples)[0] if tokens(each.text)}) < 2:
            return Training(
                False,
                "It needs several examples of two categories or more. "
                "Import rules and crawl, or use `logpond train text FILE`.",
            )
        new, verdict = evaluation.retrain(examples, old)
        content = new.to_bytes() if verdict.replace or force else None
        with project.catalog.write() as db:
            database.set_mark(db, _MODEL, digest)
            if content:
                _save_model(db, content)
    learnt = (
        f"Trained on {len(examples) - verdict.held_out:,} texts of {len(new.labels)} categories."
    )
    return Training(bool(content), f"{learnt} {verdict.reason}")


def _examples(project: HasCatalog) -> list[Example]:
    """The given texts, and the pages that today's rules label. Never the classifier's own work."""
    rules = load_rule_index(project.catalog)
    by_category = defaultdict(list)
    with project.catalog.read() as db:
        examples = [Example(r.text, r.label) for r in db.execute(select(schema.text_examples))]
        for url in sorted(urls_with_text(db), key=hash_text):
            if rule := rules.find(url):
                by_category[rule.category].append(url)
        for category, urls in by_category.items():
            pages = load_visits(db, urls[:_MOST_PAGES_PER_CATEGORY]).values()
            examples += [Example(page.text or "", category) for page in pages]
    return in_one_spelling(examples)


def _save_model(db: Connection, content: bytes) -> None:
    db.execute(schema.text_model.delete())
    for part, piece in enumerate(database.slices(content, _PART_BYTES)):
        database.insert(db, schema.text_model, [{"part": part, "content": piece}])
    database.take_numbers(db, _MODEL)
