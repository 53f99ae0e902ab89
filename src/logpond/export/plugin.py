"""Exports follow each run, and an erasure is not complete while one is behind."""

from collections.abc import Iterator

from logpond.base.progress import Progress
from logpond.export.pending import export_statuses
from logpond.export.send import update_targets
from logpond.pipeline.plugins import Gap, HasPipeline, KeepsCopies, RunsAfterPublishing


class Exports(RunsAfterPublishing, KeepsCopies):
    def after_publishing(self, project: HasPipeline, progress: Progress) -> list[str]:
        return update_targets(project, progress)

    def outdated_copies(self, project: HasPipeline) -> Iterator[Gap]:
        for export in export_statuses(project):
            if export.problems or not all(table.up_to_date for table in export.tables):
                yield Gap(
                    f"the export '{export.name}' is behind, and may still hold the person.",
                    "See `logpond exports`, then `logpond exports --send`.",
                    is_stuck=bool(export.problems),
                )
