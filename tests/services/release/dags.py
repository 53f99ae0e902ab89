"""Writes down the tasks that Airflow finds in a folder, and its plugins.

python dags.py FOLDER OUTPUT
"""

import json
import sys
from pathlib import Path

from airflow.dag_processing.dagbag import DagBag
from airflow.plugins_manager import get_plugin_info

import logpond

folder, output = sys.argv[1:]
bag = DagBag(folder)
found = {
    "package": logpond.__file__,
    "errors": bag.import_errors,
    "plugins": [plugin["name"] for plugin in get_plugin_info()],
    "tasks": {
        f"{dag_id}.{task.task_id}": [task.trigger_rule, sorted(task.upstream_task_ids)]
        for dag_id, dag in bag.dags.items()
        for task in dag.tasks
    },
}
Path(output).write_text(json.dumps(found))
