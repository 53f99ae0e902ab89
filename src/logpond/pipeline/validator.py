"""Great Expectations, with its usage statistics off, run on data frames."""

# ruff: noqa: E402 (its import has side effects to prepare for)

import logging
import os
import warnings
from typing import Any

import pandas as pd

os.environ["GX_ANALYTICS_ENABLED"] = "false"
logging.getLogger("great_expectations").setLevel(logging.ERROR)
_show_warning = warnings.showwarning

import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
)
from great_expectations.expectations.expectation import (
    ColumnMapExpectation,
    ColumnPairMapExpectation,
    MulticolumnMapExpectation,
)
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

from logpond.base.errors import EngineError
from logpond.pipeline.suites import Check

logging.getLogger("great_expectations").addHandler(logging.NullHandler())
warnings.filterwarnings("ignore", module="great_expectations")
# Its import diverts the warnings of the whole program to a logger that shows nothing.
if warnings.showwarning is not _show_warning:
    logging.captureWarnings(False)

_MAPS = (ColumnMapExpectation, ColumnPairMapExpectation, MulticolumnMapExpectation)
# These map over rows, yet judge each by the others, or judge the column as a whole.
_ACROSS_ROWS = ("be_unique", "increasing", "decreasing", "z_scores", "_type")


def context_in_memory() -> Any:
    """The default context makes a temporary folder for a docs site, which a kill leaves behind."""
    config = DataContextConfig(store_backend_defaults=InMemoryStoreBackendDefaults())
    return gx.get_context(config, mode="ephemeral")


class Validator:
    def __init__(self) -> None:
        context = context_in_memory()
        context.variables.progress_bars = {"globally": False}
        asset = context.data_sources.add_pandas("build").add_dataframe_asset("rows")
        self._definition = asset.add_batch_definition_whole_dataframe("rows")

    def is_row_by_row(self, check: Check) -> bool:
        """Whether a row's verdict depends on that row alone, so days can be judged together."""
        across = "mostly" in check.kwargs or any(word in check.type for word in _ACROSS_ROWS)
        return isinstance(_expectation(check), _MAPS) and not across

    def unexpected_rows(self, check: Check, rows: pd.DataFrame) -> list[int]:
        if rows.empty:
            return []
        # Great Expectations cuts its own list short, so whoever is left is asked about again.
        result = self._run(check, rows, "COMPLETE").result
        found: list[int] = result.get("unexpected_index_list") or []
        if len(found) < result["unexpected_count"]:
            if not found:
                raise EngineError("Great Expectations did not say which rows failed.")
            return found + self.unexpected_rows(check, rows.drop(index=found))
        return found

    def failure(self, check: Check, rows: pd.DataFrame) -> str | None:
        """What was seen, if the rows as a whole do not meet the check."""
        verdict = self._run(check, rows, "BASIC")
        if verdict.success:
            return None
        if "observed_value" in verdict.result:
            return f"observed {verdict.result['observed_value']}"
        return f"{verdict.result.get('unexpected_count')} of {len(rows)} rows are unexpected"

    objection = failure  # Its released name.

    def _run(self, check: Check, rows: pd.DataFrame, detail: str) -> Any:
        batch = self._definition.get_batch({"dataframe": rows})
        verdict = batch.validate(_expectation(check), result_format=detail)
        # Its own errors come back as failed expectations, and must not be blamed on the data.
        info = verdict.exception_info or {}
        for each in [info] if "raised_exception" in info else info.values():
            if each["raised_exception"]:
                raise EngineError(each["exception_message"])
        return verdict


def _expectation(check: Check) -> Any:
    try:
        return ExpectationConfiguration(type=check.type, kwargs=dict(check.kwargs)).to_domain_obj()
    except Exception as error:
        raise EngineError(f"its 'type' or 'kwargs' is wrong: {error}") from None
