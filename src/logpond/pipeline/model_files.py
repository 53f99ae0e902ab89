"""The dbt project's files: ours, with those that a project keeps in its own folder.

A file's *place* is its path in the dbt project that Logpond lays out.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path

from logpond.base.bundled import DBT_PROJECT
from logpond.base.errors import SettingsError, suggest
from logpond.pipeline.dbt.packages import INSTALLED, PACKAGES_FILE, package_folders
from logpond.storage.disk import project_files

LAYERS = ("staging", "intermediate", "marts", "measures")
# The layers whose models are stored as Parquet, by day.
STORED_LAYERS = ("marts", "measures")
# These two folders of `models` have no folder for each dataset.
DERIVED = "derived"
VIEWS = "views"
YAML_SUFFIXES = (".yml", ".yaml")

# What a dataset that the project declares is given, unless it brings its own.
_EACH_DATASET = DBT_PROJECT / "each_dataset"
PLACEHOLDER = "DATASET"
_FOLDERS = ("models", "macros", "seeds", "tests")
_TAKEN = ("ledger", "contacts", "search_forms", "rules", "instances", "day_status")
# Daily marts that the first release did not have.
_LATER = ("site_ranking",)
_NOT_OF_A_PACKAGE = {"integration_tests", "target", INSTALLED}

# Told of a file that cannot be used: its place, and why.
Refuse = Callable[[Path, SettingsError], None]


def raise_refusal(_: Path, error: SettingsError) -> None:
    raise error


def layer_of(place: Path) -> str | None:
    """The folder in `models` that holds it."""
    return place.parts[1] if place.parts[0] == "models" and len(place.parts) > 2 else None


def dataset_of(model_file: Path) -> str | None:
    """The dataset in `models/<layer>/<dataset>/…`. None for a file that all datasets share.

    A derived mart is built and judged apart, so it is a dataset of its own: `marts.<name>`.
    """
    if layer_of(model_file) == DERIVED:
        return f"marts.{model_file.stem}"
    has_folder = layer_of(model_file) not in (None, VIEWS) and len(model_file.parts) > 3
    return model_file.parts[2] if has_folder else None


def is_model(place: Path) -> bool:
    return place.parts[0] == "models" and place.suffix == ".sql"


def is_shared_model(place: Path) -> bool:
    """Whether it is one that every dataset contributes to, such as `load_audit`."""
    return is_model(place) and layer_of(place) in LAYERS and dataset_of(place) is None


def is_ours(original: Path) -> bool:
    return original.is_relative_to(DBT_PROJECT)


def is_template(original: Path) -> bool:
    return original.is_relative_to(_EACH_DATASET)


def is_for_sites(model_file: Path) -> bool:
    """Whether it is in the place of one of our site models, which only site sources feed."""
    return model_file.parts[2:4] == ("http", "site") and (DBT_PROJECT / model_file).exists()


def taken_site_names(files: Collection[Path]) -> list[Path]:
    """A project's own models that are named like one of our site models."""
    return [p for p in files if is_model(p) and p.stem in _site_names() and not is_for_sites(p)]


@cache
def _site_names() -> set[str]:
    return {file.stem for file in DBT_PROJECT.glob("models/*/http/site/*.sql")}


def our_files(datasets: Collection[str]) -> dict[Path, Path]:
    return dict(_templates(datasets)) | dict(_files(DBT_PROJECT, *_FOLDERS))


def find_model_files(
    root: Path, datasets: Collection[str], refuse: Refuse = raise_refusal
) -> dict[Path, Path]:
    """Each file by its place in the dbt project. One of the project's replaces ours there."""
    own = dict(_files(root, *_FOLDERS))
    files = _giving_way(our_files(datasets), own)
    names = {place.stem: place for place in files if is_model(place)}
    for place, file in own.items():
        try:
            if place.parts[0] == "models" and place not in files:
                _check_place(place, file, datasets)
            if place not in files and (is_model(place) or place.suffix == ".csv"):
                check_name(place, file, names.setdefault(place.stem, place))
            files[place] = file
        except SettingsError as error:
            refuse(place, error)
    try:
        for name, folder in package_folders(root):
            files |= _package_files(name, folder)
    except SettingsError as error:
        refuse(Path(PACKAGES_FILE), error)
    return files


def _giving_way(ours: Mapping[Path, Path], own: Mapping[Path, Path]) -> dict[Path, Path]:
    """The project may have had its `sessions` before we had ours, and it keeps working."""
    named = [place for place in own if is_model(place) or place.suffix == ".csv"]
    taken = {place.stem for place in named if place not in ours}
    has_site_name = bool(taken_site_names(own))
    return {
        place: file
        for place, file in ours.items()
        if not (has_site_name and is_for_sites(place))
        and not ((layer_of(place) == DERIVED or place.stem in _LATER) and place.stem in taken)
        and not (place.stem in _LATER and place.suffix == ".yml" and _is_described(place, own))
    }


def _is_described(place: Path, own: Mapping[Path, Path]) -> bool:
    """Whether the project has that model too, and describes it in a file of another name."""
    named = re.compile(rf"name:\s*['\"]?{place.stem}\b".encode())
    described = (file for other, file in own.items() if other.suffix == ".yml")
    return place.with_suffix(".sql") in own and any(named.search(f.read_bytes()) for f in described)


def _templates(datasets: Collection[str]) -> Iterator[tuple[Path, Path]]:
    for template in sorted(_EACH_DATASET.glob("*/*.*")):
        for dataset in datasets:
            name = template.name.replace(PLACEHOLDER, dataset)
            yield Path("models", template.parent.name, dataset, name), template


def _files(root: Path, *folders: str) -> Iterator[tuple[Path, Path]]:
    for folder in folders:
        kinds = {"seeds": (".csv",), "models": (".sql", ".md")}.get(folder, (".sql",))
        # A project may keep other tests there too, with YAML that is not dbt's.
        described = () if folder == "tests" else YAML_SUFFIXES
        for file in project_files(root / folder, *kinds, *described):
            place = file.relative_to(root)
            if not any(part.startswith(".") for part in place.parts):
                # One spelling, so that a project's x.yaml replaces our x.yml.
                yield (place.with_suffix(".yml") if file.suffix == ".yaml" else place), file


def _package_files(name: str, folder: Path) -> dict[Path, Path]:
    found = project_files(folder, ".sql", ".csv", ".md", *YAML_SUFFIXES)
    return {
        Path(INSTALLED, name, *parts): file
        for file in found
        if (parts := file.relative_to(folder).parts)[0] not in _NOT_OF_A_PACKAGE
        and not any(part.startswith(".") for part in parts)
    }


def _check_place(place: Path, file: Path, datasets: Collection[str]) -> None:
    if layer_of(place) in (DERIVED, VIEWS) or place.suffix == ".md":
        return
    dataset = dataset_of(place)
    if dataset is None or layer_of(place) not in LAYERS:
        raise SettingsError(
            f"{file}: a model goes in models/LAYER/DATASET/, such as models/marts/http/. "
            f"The layers are {', '.join(LAYERS)}. One that reads other days or datasets goes in "
            f"models/{DERIVED}/, and a view in models/{VIEWS}/."
        )
    if dataset not in datasets:
        raise SettingsError(
            f"{file}: its folder '{dataset}' is not a dataset. {suggest(dataset, datasets)}"
        )


def check_name(place: Path, file: Path, first_place: Path) -> None:
    name = place.stem
    is_our_view = (DBT_PROJECT / "models" / VIEWS / place.name).exists()
    if name.startswith("landed_") or name in _TAKEN or is_our_view:
        raise SettingsError(f"{file}: Logpond has a table '{name}' of its own. Rename the file.")
    if first_place != place:
        move = f", or move it to {first_place} to replace that one" if is_model(place) else ""
        raise SettingsError(f"{file}: there is a model '{name}' already. Rename yours{move}.")
