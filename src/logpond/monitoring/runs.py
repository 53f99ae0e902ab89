"""What people are told of a run: its failed days, sources and exports, and its warnings."""

import time
from collections.abc import Callable, Iterator, Sequence

from logpond.base.days import describe
from logpond.base.errors import LogpondError
from logpond.catalog.checks import CheckResult
from logpond.monitoring.apprise_urls import apprise_channels
from logpond.monitoring.notices import Notice, send
from logpond.monitoring.silence import tell_of_silence
from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.reports import BuildReport, describe_check
from logpond.pipeline.run import RunReport

CHECKS_QUOTED = 10


def why_held_back(report: BuildReport) -> str:
    heading = [f"{describe(dt for _, dt in report.failed)} failed checks."] if report.failed else []
    return "\n".join([*heading, *_quoted(_of_failed_days(report)), *report.errors])


def warnings_of(report: BuildReport, sender: str) -> Notice | None:
    """Of the days that were published with a warning, or with an accepted failure."""
    if not (results := _of_published_days(report)):
        return None
    title = f"{sender}: published with warnings: {describe(each.dt for each in results)}"
    return Notice("warning", title, "\n".join(_quoted(results)))


def run_and_notify(project: HasPipeline, run: Callable[[], RunReport]) -> RunReport:
    """Tell the channels under `notify:` how it went, even if it raises."""
    channels, started, sender = apprise_channels(project), time.time(), project.root.name
    try:
        report = run()
    except Exception as error:
        cause = str(error) if isinstance(error, LogpondError | OSError) else repr(error)
        send(project, channels, Notice("failure", f"{sender}: the run stopped", cause))
        raise
    tell_of_silence(project, channels, started)
    for notice, about in _notices(report, sender):
        send(project, channels, notice, about=about)
    return report


def _notices(report: RunReport, sender: str) -> Iterator[tuple[Notice, object]]:
    problems = {f"source {each.source} failed": each.problems for each in report.landings}
    problems["a model cannot be built"] = [*report.refused, *report.derived.errors]
    problems["an export failed"] = report.export_problems
    for what, texts in problems.items():
        if texts:
            yield Notice("failure", f"{sender}: {what}", "\n".join(texts)), None
    for build in (*report.builds, *report.derived.builds):
        if not build.ok:
            days = describe(dt for _, dt in build.failed)
            title = f"{sender}: not published: {days}" if days else f"{sender}: a build failed"
            about = _without_figures(_of_failed_days(build)), build.errors
            yield Notice("failure", title, why_held_back(build)), about
        if notice := warnings_of(build, sender):
            yield notice, _without_figures(_of_published_days(build))


def _without_figures(results: Sequence[CheckResult]) -> list[tuple[str, str, str, str]]:
    """Cron builds today again and again, and the same check sees other counts each time."""
    return sorted((each.dataset, each.dt, each.name, each.outcome) for each in results)


def _of_failed_days(report: BuildReport) -> list[CheckResult]:
    failed = set(report.failed)
    return [each for each in report.objections if (each.dataset, each.dt) in failed]


def _of_published_days(report: BuildReport) -> list[CheckResult]:
    published = set(report.published)
    return [each for each in report.objections if (each.dataset, each.dt) in published]


def _quoted(results: Sequence[CheckResult]) -> list[str]:
    ordered = sorted(results, key=lambda each: each.outcome != "failed")
    lines = [describe_check(each) for each in ordered[:CHECKS_QUOTED]]
    if rest := len(ordered) - len(lines):
        lines.append(f"There are {rest:,} more in `logpond status`.")
    return lines
