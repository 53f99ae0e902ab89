"""Great Expectations' Data Docs, from the check results that the catalog keeps."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any

from logpond.pipeline.plugins import HasPipeline
from logpond.pipeline.suites import Check, load_checks

# Imported from there, it has its usage statistics switched off.
from logpond.pipeline.validator import context_in_memory, gx  # type: ignore[attr-defined]
from logpond.report.health import Status
from logpond.report.masking import mask, observation_mask

# Each page loads its logo from Great Expectations' server, with the time and an id in the query.
_BEACON = re.compile(r'https://great-expectations-web-assets[^"]*/(logo-long\.png)[^"]*')


def write_data_docs(project: HasPipeline, statuses: Sequence[Status], folder: Path) -> None:
    """A page for each suite, and one for each dataset's day with its newest verdicts."""
    context = context_in_memory()
    store = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder.resolve())}
    config = {"class_name": "SiteBuilder", "show_how_to_buttons": False, "store_backend": store}
    context.add_data_docs_site("local_site", config)

    checks = load_checks(project)
    for suite in dict.fromkeys(path for path, _ in checks):
        expectations = [_configuration(check) for path, check in checks if path == suite]
        context.suites.add(gx.ExpectationSuite(name=suite.stem, expectations=expectations))
    by_name, clean = {check.name: check for _, check in checks}, observation_mask(project)
    for status in statuses:
        for dataset in status["datasets"]:
            if results := list(_results(dataset["checks"], by_name, clean)):
                _store(context, status["dt"], dataset["dataset"], results)
    context.build_data_docs()
    _use_own_logo(folder)


def _configuration(check: Check) -> Any:
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    about = f"{check.name}: {check.description}" if check.description else None
    return ExpectationConfiguration(
        type=check.type,
        kwargs=dict(check.kwargs),
        description=about and mask(about),
        severity="critical" if check.severity == "fail" else "warning",
    )


def _results(
    verdicts: Sequence[Mapping[str, str]], checks: Mapping[str, Check], clean: Callable[[str], str]
) -> Iterator[Any]:
    """A check that has since left the suites cannot be described, and is passed over."""
    for verdict in verdicts:
        if check := checks.get(verdict["name"]):
            seen = ": ".join(filter(None, [verdict["outcome"], clean(verdict["observed"])]))
            yield gx.core.ExpectationValidationResult(
                success=verdict["outcome"] == "passed",
                expectation_config=_configuration(check),
                # Great Expectations puts this into its page as it is.
                result={"observed_value": escape(seen)},
            )


def _store(context: Any, dt: str, dataset: str, results: list[Any]) -> None:
    from great_expectations.data_context.types import resource_identifiers as ids

    run = gx.RunIdentifier(run_name=dt, run_time=datetime.fromisoformat(dt).replace(tzinfo=UTC))
    passed = sum(result.success for result in results)
    validation = gx.core.ExpectationSuiteValidationResult(
        success=passed == len(results),
        results=results,
        suite_name=dataset,
        statistics={
            "evaluated_expectations": len(results),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(results) - passed,
            "success_percent": 100 * passed / len(results),
        },
        meta={
            "great_expectations_version": gx.__version__,
            "run_id": run,
            "active_batch_definition": {"data_asset_name": dataset},
            "batch_spec": {"data_asset_name": dataset},
        },
    )
    key = ids.ValidationResultIdentifier(ids.ExpectationSuiteIdentifier(dataset), run, dt)
    context.validation_results_store.set(key, validation)


def _use_own_logo(folder: Path) -> None:
    for page in folder.rglob("*.html"):
        up = "../" * (len(page.relative_to(folder).parts) - 1)
        text = _BEACON.sub(rf"{up}static/images/\1", page.read_text(encoding="utf-8"))
        page.write_text(text, encoding="utf-8")
