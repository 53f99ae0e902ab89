"""An Airflow notifier that appends what it is told to a file."""

import json
from pathlib import Path

from airflow.sdk import BaseNotifier


class FileNotifier(BaseNotifier):
    template_fields = ("message",)

    def __init__(self, path, message):
        super().__init__()
        self.path, self.message = path, message

    def notify(self, context):
        with Path(self.path).open("a") as file:
            print(json.dumps(self.message), file=file)
