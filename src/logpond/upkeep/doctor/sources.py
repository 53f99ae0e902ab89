"""Whether each source can be reached, has lines, and is read with the right settings."""

from collections.abc import Iterator

from logpond.errors import LogpondError
from logpond.landing.preview import preview_source
from logpond.project import Project, Source
from logpond.upkeep.doctor.findings import Finding


def check_sources(project: Project) -> Iterator[Finding]:
    if not project.sources:
        yield Finding(
            "There are no sources.", "Add one under 'sources:' in logpond.yml.", "warning"
        )
    for source in project.sources.values():
        yield from _check_source(project, source)


def _check_source(project: Project, source: Source) -> Iterator[Finding]:
    name = source.name
    try_it = f"try it with `logpond preview {name}`"
    try:
        found = preview_source(project, name, limit=1)
    except (LogpondError, OSError) as error:
        yield Finding(f"{name}: {error}", f"Mend that, and {try_it}.")
        return
    for problem in found.problems:
        yield Finding(f"{name}: {problem}", f"Mend that, and {try_it}.")

    records, rejected = (found.counts.get(count, 0) for count in ("rows_landed", "rejected"))
    # Some rejects are the data's fault, and the gate judges those. This many are the settings'.
    if rejected > records:
        example = found.rejects[0]
        yield Finding(
            f"{name}: {rejected:,} of its first {records + rejected:,} records are rejected, such "
            f"as {example['file']}, line {example['line_no']}: {example['reason']}",
            f"Mend its format or encoding, and {try_it}. If it has landed, follow with "
            f"`logpond land --redo {name}`.",
        )
    elif not records and not found.problems:
        yield Finding(
            f"{name}: "
            + ("its first lines are all skipped." if found.counts else "it has no lines."),
            f"Deliver its logs or mend its settings, and {try_it}.",
            "problem" if source.settings.required else "warning",
        )
