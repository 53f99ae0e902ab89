"""What a landing did, and how to tell the user."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import cast

from logpond.base.days import describe
from logpond.catalog.ledger import Tally
from logpond.landing.packed import PackedList
from logpond.landing.plans import LandedFile, LandedMessages, Repeat

log = logging.getLogger(__name__)

EXAMPLES = 5


class LandedFiles(PackedList[LandedFile]):
    """It keeps apart what the summary needs, so that writing one does not unpack every file."""

    def __init__(self, files: Iterable[LandedFile] = ()) -> None:
        self.total = Tally(dt="")
        # Those that the summary may name.
        self.notable = PackedList(LandedFile)
        super().__init__(LandedFile, files)

    def extend(self, records: Iterable[LandedFile]) -> None:
        if isinstance(records, LandedFiles):
            super().extend(records)
            self._count([records.total])
            self.notable += records.notable
        else:
            # As an iterator, even a packed list passes through `_pack` and is counted.
            super().extend(iter(records))

    def _pack(self, records: list[LandedFile]) -> None:
        super()._pack(records)
        self._count(tally for file in records for tally in file.tallies)
        self.notable += (file for file in records if file.parts or file.parent or file.first_reject)

    def _count(self, added: Iterable[Tally]) -> None:
        tallies, counts = [self.total, *added], Tally.model_fields.keys() - {"dt"}
        self.total = Tally(dt="", **{n: sum(getattr(t, n) for t in tallies) for n in counts})


class _ListOnDemand:
    """A report's `files`. They stay packed until a caller asks for the list."""

    def __get__(self, report: "LandingReport | None", owner: type) -> list[LandedFile]:
        if report is None:
            # A dataclass asks this way for the field's default.
            return cast(list[LandedFile], ())
        if not isinstance(report._files, list):
            report._files = list(report._files)
        return report._files

    def __set__(self, report: "LandingReport", files: Iterable[LandedFile]) -> None:
        report._files = files if isinstance(files, list) else LandedFiles(files)


@dataclass
class LandingReport:
    source: str
    files: _ListOnDemand = _ListOnDemand()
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

    @property
    def packed_files(self) -> LandedFiles:
        return self._files if isinstance(self._files, LandedFiles) else LandedFiles(self._files)

    def add_files(self, files: Iterable[LandedFile]) -> None:
        self._files: LandedFiles | list[LandedFile]
        self._files.extend(files)

    def complain(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def total(self, count: str) -> int:
        tallies = [
            self.packed_files.total,
            *(tally for each in self.messages for tally in each.tallies),
        ]
        return sum(getattr(tally, count) for tally in tallies)


def log_landing(report: LandingReport) -> None:
    name = report.source
    messages = sum(each.count for each in report.messages)
    if report.packed_files or messages:
        log.info(
            "%s: landed %s rows from %s, %s rejected, %s skipped; touches %s.",
            name,
            f"{report.total('rows_landed'):,}",
            f"{messages:,} message(s)" if messages else f"{len(report.packed_files):,} file(s)",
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
            "%s: the lines for %s only count as erased: the landed rows of those days have "
            "expired.",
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
        for file in report.packed_files.notable
        if (parts := file.parts) and parts.paths
    ]
    _some(logging.INFO, name, repeats)
    counted = [
        (
            file.rejected,
            f"{file.content.path}, line {example.line_no}: {example.reason}"
            + (f" (and {file.rejected - 1:,} more rejects)" if file.rejected > 1 else ""),
        )
        for file in report.packed_files.notable
        if (example := file.first_reject)
    ]
    rejects = [message for _, message in sorted(counted, key=lambda each: -each[0])]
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
        for file in report.packed_files.notable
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
        "the landed rows of one of those have expired"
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
