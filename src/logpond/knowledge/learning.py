"""The project's classifier: what it learns from, the model in use, and labelling pages with it."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from sqlalchemy import Connection, select

from logpond.catalog.database import counter, insert, mark, put, set_mark, slices, take_numbers
from logpond.catalog.leases import lease
from logpond.errors import InputError
from logpond.fingerprints import fingerprint, hash_text
from logpond.knowledge import schema
from logpond.knowledge.harvest import LEASE as CRAWLER
from logpond.knowledge.instance_base import Instance, labelled_by_templates, save_instances
from logpond.knowledge.lookup import load_rule_index
from logpond.knowledge.recognise import evaluation
from logpond.knowledge.recognise.classifier import Classifier, Prediction
from logpond.knowledge.recognise.examples import Example, in_one_spelling, split
from logpond.knowledge.recognise.features import tokens
from logpond.knowledge.visits import Visit, load_visits, save_visits, urls_with_text
from logpond.project import Project

log = logging.getLogger(__name__)

# The name of the counter that numbers models, of the lease on training, and of the mark that
# says which examples were last trained on.
_MODEL = "text_model"
_PART_BYTES = 2**20
_PAGES_PER_BATCH = 2_000
# One new domain rule can label any number of pages that were already fetched.
_MOST_PAGES_PER_CATEGORY = 1_000
_LEAST_ABOVE_CHANCE = 0.1


@dataclass(frozen=True)
class Training:
    replaced: bool
    reason: str

    def __str__(self) -> str:
        outcome = "A new text model is in use." if self.replaced else "No new text model."
        return f"{outcome} {self.reason}"


@dataclass(frozen=True)
class Classified:
    labelled: int = 0
    unsure: int = 0

    def __str__(self) -> str:
        return (
            f"The classifier labelled {self.labelled:,} page(s), "
            f"and left {self.unsure:,} for `logpond kb review`."
        )


def save_examples(project: Project, examples: Iterable[Example], *, replace: bool = False) -> None:
    """Keep these for every later training. A text that is given again takes its new label."""
    rows = {each.text: vars(each) | {"text_hash": hash_text(each.text)} for each in examples}
    with project.catalog.write() as db:
        if replace:
            db.execute(schema.text_examples.delete())
        put(db, schema.text_examples, list(rows.values()))


def load_model(db: Connection) -> Classifier | None:
    """The model in use. One that cannot be read counts as none, so that it gets replaced."""
    parts = schema.text_model.c
    content = b"".join(db.scalars(select(parts.content).order_by(parts.part)))
    try:
        return Classifier.from_bytes(content) if content else None
    except InputError as error:
        log.warning("%s The next training replaces it.", error)
        return None


def retrain(project: Project, *, force: bool = False) -> Training:
    """Train on all that there is to learn from. The result is used if it is no worse, or forced."""
    with lease(project.catalog, _MODEL):
        examples = _examples(project)
        digest = fingerprint(sorted((each.label, hash_text(each.text)) for each in examples))
        with project.catalog.read() as db:
            old, last_digest = load_model(db), mark(db, _MODEL)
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
            set_mark(db, _MODEL, digest)
            if content:
                _save_model(db, content)
    learnt = (
        f"Trained on {len(examples) - verdict.held_out:,} texts of {len(new.labels)} categories."
    )
    return Training(bool(content), f"{learnt} {verdict.reason}")


def classify(project: Project) -> Classified:
    """Label the fetched pages that no rule or template does, and that this model has not seen."""
    threshold = project.settings.recognise.min_confidence
    rules = load_rule_index(project.catalog)
    labelled = 0
    with lease(project.catalog, CRAWLER):
        with project.catalog.read() as db:
            model, number = load_model(db), counter(db, _MODEL)
            stamp = f"model {number} at {threshold}"
            unseen = set(urls_with_text(db, stamp)) - labelled_by_templates(db)
        urls = [url for url in sorted(unseen) if not rules.find(url)]
        if model is None:
            return Classified(unsure=len(urls))
        for some in slices(urls, _PAGES_PER_BATCH):
            with project.catalog.read() as db:
                visits = list(load_visits(db, some).values())
            predictions = model.predict([visit.text or "" for visit in visits], threshold)
            pairs = list(zip(visits, predictions, strict=True))
            with project.catalog.write() as db:
                save_visits(db, (_with_guess(v, guess, stamp, model) for v, guess in pairs))
                save_instances(db, {v.url: _instance(v, guess, number) for v, guess in pairs})
            labelled += sum(each.label is not None for each in predictions)
    return Classified(labelled, len(urls) - labelled)


def _examples(project: Project) -> list[Example]:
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
    for part, piece in enumerate(slices(content, _PART_BYTES)):
        insert(db, schema.text_model, [{"part": part, "content": piece}])
    take_numbers(db, _MODEL)


def _with_guess(visit: Visit, found: Prediction, stamp: str, model: Classifier) -> Visit:
    """A guess that is hardly better than chance would only mislead a reviewer."""
    if found.confidence < 1 / len(model.labels) + _LEAST_ABOVE_CHANCE:
        return replace(visit, classified_with=stamp, suggestion=None, confidence=None)
    return replace(
        visit, classified_with=stamp, suggestion=found.guess, confidence=found.confidence
    )


def _instance(visit: Visit, found: Prediction, model_number: int) -> Instance | None:
    if found.label is None:
        return None
    return Instance(
        url=visit.url,
        category=found.label,
        site=urlsplit(visit.final_url).hostname,
        topic=None,
        author=None,
        method="classifier",
        recogniser=f"model {model_number}",
        confidence=found.confidence,
        extra={},
        crawled_at=visit.crawled_at,
    )
