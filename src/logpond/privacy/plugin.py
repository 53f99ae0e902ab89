"""Each run carries on with the erasures that are not complete."""

from logpond.base.progress import Progress
from logpond.catalog.erasures import unfinished_erasures
from logpond.pipeline.plugins import HasPipeline, RunsAfterPublishing, RunsFirst
from logpond.privacy.pending import close_erasures


class Erasures(RunsFirst, RunsAfterPublishing):
    def before_run(self, project: HasPipeline, progress: Progress) -> None:
        with project.catalog.read() as db:
            interrupted = unfinished_erasures(db)
        if interrupted:
            from logpond.privacy.erasure import finish_erasures

            finish_erasures(project, progress)

    def after_publishing(self, project: HasPipeline, progress: Progress) -> list[str]:
        close_erasures(project)
        return []
