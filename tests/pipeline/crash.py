"""Runs one step, and dies by SIGKILL just before its nth change to storage or the catalog."""

import os
import signal
import sys
from itertools import count

from sqlalchemy import Connection

from logpond.pipeline.publish import publish
from logpond.pipeline.run import land
from logpond.project import Project
from logpond.warehouse.storage import LocalStorage

STEPS = {"land": land, "publish": lambda project: publish(project, 2)}


def die_at(target):
    changes = count(1)

    def fatal(original):
        def call(*arguments):
            if next(changes) == target:
                os.kill(os.getpid(), signal.SIGKILL)
            return original(*arguments)

        return call

    for owner, name in [(LocalStorage, "move"), (LocalStorage, "delete"), (Connection, "commit")]:
        setattr(owner, name, fatal(getattr(owner, name)))
    return changes


if __name__ == "__main__":
    folder, step, target = sys.argv[1:]
    changes = die_at(int(target))
    STEPS[step](Project(folder))
    print(next(changes) - 1)
