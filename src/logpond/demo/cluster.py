"""The demo's settings for the local HDFS, with Hive or Spark."""

import re
from pathlib import Path
from typing import Any
from uuid import uuid4


def settings_for(engine: str, folder: Path) -> dict[str, Any]:
    """Each demo has files of its own, and the newest takes over the tables `marts.*`."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", folder.resolve().name)
    hive = {
        "host": "127.0.0.1",
        "port": 10000,
        "webhdfs": "http://127.0.0.1:9870",
        "location": f"/logpond/demos/{label}-{uuid4().hex[:8]}",
        "take_over": True,
    }
    return {"engine": engine, "hive": hive}
