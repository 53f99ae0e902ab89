"""The query that labels live visits, put together from the dbt project's compiled models."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from logpond.base.bundled import DBT_PROJECT
from logpond.base.errors import InputError, SettingsError
from logpond.pipeline.dbt.compiling import Compilation, contents, macro_files
from logpond.pipeline.model_files import dataset_of, is_for_sites, is_ours, our_files
from logpond.pipeline.plugins import HasPipeline
from logpond.warehouse.quoting import literal

log = logging.getLogger(__name__)

# How the query spells a model, or a reference table.
NAMING = "dbt_{}"

_SOURCES = ("inputs.yml", "http/inputs.yml", "http/host_inputs.yml", "http/interest_inputs.yml")
# These read a batch of `visits` in place of a day's requests.
_OF_THE_BATCH = {
    "stg_http": b"select * from visits",
    "int_url_totals": b"select distinct url, host from visits where url is not null",
    "int_behaviour": Path(__file__).with_name("int_behaviour.sql").read_bytes(),
}
_FEW_INSTANCES = "select * from main.dbt_instances where url in (select url from visits)"


def label_query(
    project: HasPipeline,
    variables: Mapping[str, Any],
    attributes: Sequence[str],
    check: Callable[[str], object],
) -> str:
    """With the project's own models and macros, unless they cannot run on live visits."""
    try:
        check(query := _query(project, project.model_files, variables, attributes))
    except (InputError, SettingsError, duckdb.Error) as error:
        log.warning("Live visits are labelled without the project's own models. %s", error)
        return _query(project, our_files(()), variables, attributes)
    return query


def _query(
    project: HasPipeline,
    files: Mapping[Path, Path],
    variables: Mapping[str, Any],
    attributes: Sequence[str],
) -> str:
    models = {place.stem: place for place in files if _is_before_marts(place)}
    sources = (Path("models/staging", name) for name in _SOURCES)
    texts = contents(macro_files(files) | {place: files[place] for place in models.values()})
    texts |= contents({place: DBT_PROJECT / place for place in sources})
    texts |= {models[name]: text for name, text in _OF_THE_BATCH.items()}
    for place, file in files.items():
        if (place.parts[0], place.suffix) == ("seeds", ".csv"):
            rows = f"from read_csv({literal(str(file), 'duckdb')}, header = true)"
            texts[Path(f"models/{place.stem}.sql")] = rows.encode()
    compiled = Compilation(project, "duckdb", texts, variables, NAMING).result()

    needed = {"int_behaviour_context" if attributes else "int_behaviour"}
    for name in reversed(compiled.queries):
        if name in needed:
            needed.update(compiled.parents[name])
    for place in map(Path, compiled.errors):
        if place.stem in needed:
            raise InputError(f"{files[place]}: {compiled.errors[str(place)]}")
    steps = {name: query for name, query in compiled.queries.items() if name in needed}
    if all(is_ours(files[place]) for name, place in models.items() if name in needed):
        # Our models look instances up only by the batch's URLs.
        steps = {"instances": _FEW_INSTANCES} | steps
    named = ",\n".join(f"{NAMING.format(name)} as (\n{query}\n)" for name, query in steps.items())
    return f"with {named}\n{_labels(attributes)}"


def _is_before_marts(place: Path) -> bool:
    is_of_http = dataset_of(place) == "http" and not is_for_sites(place)
    return is_of_http and place.parts[1] in ("staging", "intermediate") and place.suffix == ".sql"


def _labels(attributes: Sequence[str]) -> str:
    """Each visit that is not withheld. One with no category also has the tree's `attributes`."""
    labels = ("visit_no", "site", "category", "topic", "author", "label_source")
    columns = [*(f"known.{name}" for name in labels), *(f"context.{name}" for name in attributes)]
    context = "left join (from dbt_int_behaviour_context where category is null) as context"
    join = f"{context} using (visit_no)" if attributes else ""
    return (
        f"select {', '.join(columns)} from dbt_int_behaviour as known {join} "
        "where known.withheld is null order by known.visit_no"
    )
