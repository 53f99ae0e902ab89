"""What interests give to builds and to the stream. The tree's libraries load only when asked."""

from sqlalchemy import Connection

from logpond.catalog.database import HasCatalog
from logpond.pipeline.plugins import Predictor, PredictsLabels, ProvidesReferences, ReferenceSet


class Interests(ProvidesReferences, PredictsLabels):
    def references(self) -> ReferenceSet:
        from logpond.interests.references import REFERENCES

        return REFERENCES

    def predictor(self, project: HasCatalog, db: Connection) -> Predictor:
        from logpond.interests.references import TreePredictor

        return TreePredictor(project, db)
