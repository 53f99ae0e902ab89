from datetime import UTC, datetime

from logpond.catalog.days import load_days
from logpond.catalog.partitions import DataFile, Partition
from logpond.maintenance.compaction import compact, merges_of
from logpond.pipeline.run import land
from tests.support import deliver, flow_lines, make_project, rows

DAY = "2024-03-01"
EVERYTHING = "from landed.http order by all"


def files(project):
    return len(list(project.root.glob(f"warehouse/landed/http/dt={DAY}/*")))


def days(project):
    with project.catalog.read() as db:
        return load_days(db)


def test_a_settled_days_files_are_merged_and_nothing_else_changes(tmp_path):
    sources = {name: {"format": "operator_flow", "path": f"logs/{name}"} for name in "ab"}
    project = make_project(tmp_path, sources=sources)
    for n in range(6):
        deliver(project, f"logs/{'ab'[n % 2]}/{n}", flow_lines(DAY, 3, first=3 * n))
        land(project)
    before = rows(project, EVERYTHING), days(project)

    assert compact(project, datetime(2024, 3, 2, 1, tzinfo=UTC)) == []
    assert files(project) == 6
    compact(project, datetime(2024, 3, 2, 2, tzinfo=UTC))
    assert files(project) == 2
    assert (rows(project, EVERYTHING), days(project)) == before

    (tmp_path / "logs/a/0").unlink()
    assert land(project, ["a"], redo=True).ok
    assert len(rows(project, EVERYTHING)) == 18


def test_large_files_are_left_alone_and_no_merge_grows_past_its_limit():
    sizes = [2_000_000, *[900_000] * 7]
    held = [
        DataFile(name=str(n), layout="x", source="a", rows=rows) for n, rows in enumerate(sizes)
    ]
    groups = merges_of(Partition(table_name="landed.http", dt=DAY, folder="", files=held))
    assert ["".join(file.name for file in group) for group in groups] == ["12345", "67"]
