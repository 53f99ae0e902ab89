"""The knowledge base, as a build reads it."""

from logpond.catalog.database import counter
from logpond.catalog.rules import VERSION
from logpond.knowledge.instance_base import instance_labels
from logpond.knowledge.rule_base import LABELS, match_keys
from logpond.pipeline.plugins import ProvidesReferences, Reference, ReferenceSet, input_table

REFERENCES = ReferenceSet(
    "http",
    tables=(
        Reference(input_table("rules", "kind", "match_key", *LABELS), lambda _, db: match_keys(db)),
        Reference(input_table("instances", "url", *LABELS), lambda _, db: instance_labels(db)),
    ),
    versions=lambda db: {VERSION: counter(db, VERSION)},
)


class KnowledgeBase(ProvidesReferences):
    def references(self) -> ReferenceSet:
        return REFERENCES
