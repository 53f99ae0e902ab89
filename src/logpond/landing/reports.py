"""What a landing did, and how to tell the user."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from logpond.base.days import describe
from logpond.landing.plans import LandedFile, LandedMessages, Repeat

log = logging.getLogger(__name__)

EXAMPLES = 5


@dataclass
class LandingReport:
    source: str
    files: list[LandedFile] = field(default_factory=list)
    messages: list[LandedMessages] = field(default_factory=list)
    live_only: bool = False
    repeats: list[Repeat] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    days: set[str] = field(default_factory=set)
    # Days whose landed rows have expired. Their lines were only counted.
    sealed: set[str] = field(default_factory=set)
    # Whether some of the source's lines were read under other settings than today's.
    read_otherwise: bool = False
    # On a source's first landing: those that have landed and are no longer in the settings.
    former_sources: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    beside_sealed: list[str] = field(default_factory=list)
    # The source's withdrawn contents, which a file may repeat or continue.
    withdrawn_ids: set[int] = field(default_factory=set)
    is_redo: bool = False

    def complain(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def total(self, count: str) -> int:
        landed: list[LandedFile | LandedMessages] = [*self.files, *self.messages]
        return sum(getattr(tally, count) for each in landed for tally in each.tallies)


def log_landing(report: LandingReport) -> None:
    name = report.source
    messages = sum(each.count for each in report.messages)
    if report.files or messages:
        log.info(
            "%s: landed %s rows from %s, %s rejected, %s skipped; touches %s.",
            name,
            f"{report.total('rows_landed'):,}",
            f"{messages:,} message(s)" if messages else f"{len(report.files):,} file(s)",
            *(f"{report.total(count):,}" for count in ("rejected", "skipped")),
            describe(report.days) or "no day",
        )
    elif report.days:
        log.info("%s: took rows out of %s.", name, describe(report.days))
    elif report.live_only:
        log.info("%s: live only, so nothing lands.", name)
    elif not report.problems:
        log.info("%s: nothing new.", name)

    if erased := report.total("erased"):
        log.info("%s: kept out %s line(s) of forgotten people.", name, f"{erased:,}")
    if report.sealed:
        log.warning(
            "%s: the lines for %s only count as erased: retention has sealed those days.",
            name,
            describe(report.sealed),
        )

    repeats = [
        f"{r.delivery.path} was withdrawn; it adds nothing"
        if r.delivery.file_id in report.withdrawn_ids
        else f"{r.delivery.path} is a duplicate of {r.original}; it adds nothing"
        for r in report.repeats
    ]
    repeats += [
        f"{file.content.path} holds {len(parts.paths):,} landed file(s), such as "
        f"{parts.paths[0]}; their lines are not added again"
        for file in report.files
        if (parts := file.parts) and parts.paths
    ]
    _some(logging.INFO, name, repeats)
    worst_first = sorted(report.files, key=lambda file: -file.rejected)
    rejects = [
        f"{file.content.path}, line {example.line_no}: {example.reason}"
        + (f" (and {file.rejected - 1:,} more rejects)" if file.rejected > 1 else "")
        for file in worst_first
        if (example := file.first_reject)
    ]
    rejects += [each.first_reject for each in report.messages if each.first_reject][:EXAMPLES]
    _some(logging.WARNING, name, rejects)
    if rejects:
        log.info(
            "%s: rejects are kept in landed.rejects. If a setting is at fault, fix it, try it "
            "with `logpond preview %s`, then run `logpond land --redo %s`.",
            *[name] * 3,
        )
    _log_earlier_rows(report)
    for problem in report.problems:
        log.error("%s: %s", name, problem)


def _log_earlier_rows(report: LandingReport) -> None:
    name = report.source
    for path in report.excluded:
        log.warning("%s: %s matches 'exclude', so its rows were taken out.", name, path)
    for path in report.kept:
        log.warning(
            "%s: %s can no longer be read as it was, so its rows stay as they are.", name, path
        )
    if report.kept:
        log.info(
            "%s: if such a file was a bad delivery, withdraw it on the days page in Airflow, or "
            "with `logpond land --withdraw FILE`.",
            name,
        )
    continued = [
        f"{file.content.path} starts with a withdrawn file, so only the lines after that have "
        f"landed. To land the others too, run `logpond land --restore {file.parent.file_id}`"
        for file in report.files
        if file.parent and file.parent.file_id in report.withdrawn_ids
    ]
    _some(logging.WARNING, name, continued)
    if report.read_otherwise:
        log.warning(
            "%s: earlier lines were read under other settings. If the change is meant for them "
            "too, run `logpond land --redo %s`.",
            *[name] * 2,
        )
    beside_sealed = [
        f"{path} is left as it was landed: read again, its lines would change days, and "
        "retention has sealed one of those"
        for path in report.beside_sealed
    ]
    _some(logging.WARNING, name, beside_sealed)
    for former in report.former_sources:
        log.info("%s is new. %s is no longer in the settings, and keeps its rows.", name, former)


def _some(level: int, name: str, messages: Sequence[str]) -> None:
    for message in messages[:EXAMPLES]:
        log.log(level, "%s: %s", name, message)
    if len(messages) > EXAMPLES:
        log.log(level, "%s: the same goes for %d more file(s).", name, len(messages) - EXAMPLES)
