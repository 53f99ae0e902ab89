"""The demo's reference files, its tree, and the audience that it ends with."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from logpond.api.project import Project
from logpond.base.sheets import write_sheet
from logpond.demo.world import Subscriber
from logpond.interests.audience import Criteria
from logpond.interests.training import train_tree

log = logging.getLogger(__name__)

KNOWN_SHARE = 0.95
OPT_OUTS = 12
PLACES = ("campus", "offices", "housing", "station", "market", "highway")
DEVICES = (
    ("86001001", "HUAWEI", "phone", "Huawei", 6.8),
    ("86002002", "Xiaomi", "phone", "Xiaomi", 6.7),
    ("35003003", "iPhone", "phone", "Apple", 6.1),
    ("35004004", "iPad", "tablet", "Apple", 10.9),
)
AUDIENCE = Criteria("video", region="henan", min_visits=5)
DAYS = 7


def write_references(folder: Path, random: Random, people: Sequence[Subscriber]) -> dict[str, str]:
    """Write the files in the project's `folder`, and return the `reference:` settings for them."""

    def write(name: str, columns: str, rows: Iterable[Sequence[object]]) -> tuple[str, str]:
        (folder / "reference").mkdir(parents=True, exist_ok=True)
        with (folder / "reference" / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            write_sheet(file, columns.split(), rows)
        return name, f"reference/{name}.csv"

    known = [each for each in people if random.random() < KNOWN_SHARE]
    users = [(p.phone, p.age, p.gender, p.occupation, p.education) for p in known]
    cells = {(f"{p.area}-{p.cell}", PLACES[p.cell % len(PLACES)]) for p in people}
    return dict(
        [
            write("users", "subscriber age gender occupation education", users),
            write("devices", "device_id user_agent kind brand size", DEVICES),
            write("cells", "cell place", sorted(cells)),
            write("opt_out", "subscriber", ([p.phone] for p in random.sample(people, OPT_OUTS))),
        ]
    )


def learn(project: Project) -> None:
    stored = train_tree(project)
    log.info("Trained version %d of the interest tree. `logpond tree` prints it.", stored.version)
