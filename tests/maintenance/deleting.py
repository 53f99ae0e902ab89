"""Expires a day, merges the rest and erases a person. As a script, it is killed on the way."""

import sys
from datetime import UTC, datetime

from logpond.api.project import Project
from logpond.maintenance.compaction import compact
from logpond.maintenance.retention import expire
from logpond.privacy.erasure import finish_erasures, ids_of, record_erasure
from tests.pipeline.crash import die_at

PERSON = "13700000001"
NOW = datetime(2024, 3, 5, tzinfo=UTC)


def delete(project):
    expire(project, NOW)
    compact(project, NOW)
    record_erasure(project, ids_of(project, PERSON))
    finish_erasures(project)


if __name__ == "__main__":
    folder, target = sys.argv[1:]
    changes = die_at(int(target))
    delete(Project(folder))
    print(next(changes) - 1)
