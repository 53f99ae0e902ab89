"""Labelling the fetched pages with the project's classifier."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from logpond.catalog.database import HasCatalog, slices
from logpond.catalog.leases import lease
from logpond.knowledge.harvest import LEASE as CRAWLER
from logpond.knowledge.instance_base import Instance, labelled_by_templates, save_instances
from logpond.knowledge.learning import load_model, model_number
from logpond.knowledge.lists.index import ListIndex
from logpond.knowledge.patterns import host_of
from logpond.knowledge.recognise.classifier import Classifier, Prediction
from logpond.knowledge.rule_base import load_rule_index
from logpond.knowledge.visits import Visit, load_visits, save_visits, urls_with_text

_PAGES_PER_BATCH = 2_000
_LEAST_ABOVE_CHANCE = 0.1


@dataclass(frozen=True)
class Classified:
    labelled: int = 0
    unsure: int = 0

    def __str__(self) -> str:
        return (
            f"The classifier labelled {self.labelled:,} page(s), "
            f"and left {self.unsure:,} for `logpond kb review`."
        )


def classify(project: HasCatalog) -> Classified:
    """Label the fetched pages that nothing else does, and that this model has not seen."""
    threshold = project.settings.recognise.min_confidence
    rules = load_rule_index(project.catalog)
    labelled = 0
    with lease(project.catalog, CRAWLER):
        with project.catalog.read() as db:
            model, number = load_model(db), model_number(db)
            stamp = f"model {number} at {threshold}"
            unseen = set(urls_with_text(db, stamp)) - labelled_by_templates(db)
            listed = ListIndex(project, db).labelled(map(host_of, unseen))
        # A guess must not overrule a list, least of all one that calls the site sensitive.
        urls = [url for url in sorted(unseen) if not rules.find(url) and host_of(url) not in listed]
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


def _with_guess(visit: Visit, found: Prediction, stamp: str, model: Classifier) -> Visit:
    """A guess that is hardly better than chance would only mislead a reviewer."""
    if found.confidence < 1 / len(model.labels) + _LEAST_ABOVE_CHANCE:
        return replace(visit, classified_with=stamp, suggestion=None, confidence=None)
    return replace(
        visit, classified_with=stamp, suggestion=found.guess, confidence=found.confidence
    )


def _instance(visit: Visit, found: Prediction, number: int) -> Instance | None:
    if found.label is None:
        return None
    return Instance(
        url=visit.url,
        category=found.label,
        site=urlsplit(visit.final_url).hostname,
        topic=None,
        author=None,
        method="classifier",
        recogniser=f"model {number}",
        confidence=found.confidence,
        extra={},
        crawled_at=visit.crawled_at,
    )
