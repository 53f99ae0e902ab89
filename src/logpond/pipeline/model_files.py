"""The dbt project's files: ours, with those that a project keeps in its own folder."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from logpond.base.bundled import DBT_PROJECT, SQL
from logpond.base.errors import SettingsError, suggest
from logpond.storage.disk import project_files

LAYERS = ("staging", "intermediate", "marts", "measures")
# The layers whose models are stored as Parquet, by day.
STORED_LAYERS = ("marts", "measures")
YAML_SUFFIXES = (".yml", ".yaml")

# Templates for the models that every dataset has, unless it brings its own.
_EACH_DATASET = DBT_PROJECT / "each_dataset"
PLACEHOLDER = "DATASET"
_INPUTS = ("ledger", "contacts", "search_forms", "rules", "instances")
_REFERENCE = re.compile(r"""\b(ref|source)\(\s*['"](\w+)['"]\s*[,)]""")
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)


def dataset_of(model_file: Path) -> str | None:
    """The dataset in `models/<layer>/<dataset>/…`. None for a file that all datasets share."""
    parts = model_file.parts
    return parts[2] if parts[0] == "models" and len(parts) > 3 else None


def is_for_sites(model_file: Path) -> bool:
    """Whether it is in the place of one of our site models, which only site sources feed."""
    return model_file.parts[2:4] == ("http", "site") and (DBT_PROJECT / model_file).exists()


def reads_site_models(files: Mapping[Path, Path]) -> bool:
    """Whether one of a project's own models does, and so cannot be built without them."""
    return any(
        name in _site_names()
        for place, file in files.items()
        if not (file.is_relative_to(DBT_PROJECT) or is_for_sites(place))
        for _, name in _REFERENCE.findall(file.read_text(encoding="utf-8", errors="replace"))
    )


def taken_site_names(files: Collection[Path]) -> list[Path]:
    """A project's own models that are named like one of our site models."""
    return [p for p in files if _is_model(p) and p.stem in _site_names() and not is_for_sites(p)]


@cache
def _site_names() -> set[str]:
    return {file.stem for file in DBT_PROJECT.glob("models/*/http/site/*.sql")}


def is_template(original: Path) -> bool:
    return original.is_relative_to(_EACH_DATASET)


def find_model_files(root: Path, datasets: Collection[str]) -> dict[Path, Path]:
    """Each file by its place in the dbt project. One of the project's replaces ours there."""
    ours = dict(_templates(datasets)) | dict(_files(DBT_PROJECT, "models", "macros", "tests"))
    own = dict(_files(root, "models", "macros"))
    if taken_site_names(ours | own):
        # The project may have had its `sessions` before we had ours, and it keeps working.
        ours = {place: file for place, file in ours.items() if not is_for_sites(place)}
    files = ours | own
    added = {place: file for place, file in own.items() if place.parts[0] == "models"}
    models = {place.stem: place for place in ours if _is_model(place)}
    for place, file in added.items():
        if place not in ours:
            _check_place(place, file, datasets)
        if _is_model(place):
            _check_name(place, file, models.setdefault(place.stem, place))
    for place, file in added.items():
        if _is_model(place):
            _check_query(place, file, models, datasets)
    return files


def _templates(datasets: Collection[str]) -> Iterator[tuple[Path, Path]]:
    for template in sorted(_EACH_DATASET.glob("*/*.*")):
        for dataset in datasets:
            name = template.name.replace(PLACEHOLDER, dataset)
            yield Path("models", template.parent.name, dataset, name), template


def _files(root: Path, *folders: str) -> Iterator[tuple[Path, Path]]:
    for folder in folders:
        for file in project_files(root / folder, ".sql", *YAML_SUFFIXES):
            place = file.relative_to(root)
            if not any(part.startswith(".") for part in place.parts):
                # One spelling, so that a project's x.yaml replaces our x.yml.
                yield (place if file.suffix == ".sql" else place.with_suffix(".yml")), file


def _is_model(place: Path) -> bool:
    return place.parts[0] == "models" and place.suffix == ".sql"


def _check_place(place: Path, file: Path, datasets: Collection[str]) -> None:
    dataset = dataset_of(place)
    if dataset is None or place.parts[1] not in LAYERS:
        raise SettingsError(
            f"{file}: a model goes in models/LAYER/DATASET/, such as models/marts/http/. "
            f"The layers are {', '.join(LAYERS)}."
        )
    if dataset not in datasets:
        raise SettingsError(
            f"{file}: its folder '{dataset}' is not a dataset. {suggest(dataset, datasets)}"
        )


def _check_name(place: Path, file: Path, first_place: Path) -> None:
    name = place.stem
    if first_place != place:
        raise SettingsError(
            f"{file}: there is a model '{name}' already. Rename yours, "
            f"or move it to {first_place} to replace that one."
        )
    is_input = name.startswith("landed_") or name in _INPUTS
    if is_input or name == "day_status" or (SQL / "views" / place.name).exists():
        raise SettingsError(f"{file}: Logpond has a table '{name}' of its own. Rename the model.")


def _check_query(
    place: Path, file: Path, models: Mapping[str, Path], datasets: Collection[str]
) -> None:
    """Refuse what would stop dbt in some builds only, or would publish an empty mart."""
    query = _COMMENT.sub("", file.read_text(encoding="utf-8", errors="replace"))
    if place.parts[1] in STORED_LAYERS and re.search(r"\bmaterialized\s*=", query):
        raise SettingsError(f"{file}: Logpond stores this model by day. Remove 'materialized'.")
    for kind, name in _REFERENCE.findall(query):
        if kind == "source":
            owner = name if name in datasets else None
        elif name in models:
            owner = dataset_of(models[name])
        else:
            raise SettingsError(f"{file}: there is no model '{name}'. {suggest(name, models)}")
        if owner not in (None, dataset_of(place)):
            raise SettingsError(
                f"{file} reads the dataset '{owner}', but datasets are built and published apart. "
                "Move the model to that dataset's folder, or join the marts in a query."
            )
