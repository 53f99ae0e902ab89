"""What sites give to builds. The parsers load only for a build that has a site."""

from collections.abc import Iterable

from logpond.catalog.builds import Build
from logpond.pipeline.plugins import (
    HasPipeline,
    Lookup,
    ProvidesLookups,
    ProvidesReferences,
    ReferenceSet,
)
from logpond.pipeline.roles import has_site_models
from logpond.sites.variables import site_variables


class Sites(ProvidesReferences, ProvidesLookups):
    dataset = "http"

    def references(self) -> ReferenceSet:
        return ReferenceSet(self.dataset, variables=lambda project, _: site_variables(project))

    def lookups(self, project: HasPipeline, build: Build) -> Iterable[Lookup]:
        if not has_site_models(build):
            return ()
        from logpond.sites.lookups import site_lookups

        return site_lookups(project, build)
