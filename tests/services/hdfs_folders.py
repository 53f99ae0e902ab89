"""A folder of a test's own on the real HDFS."""

from contextlib import contextmanager
from uuid import uuid4

import services
from tests.services.needs import need_module, need_program

WEBHDFS = "http://127.0.0.1:9870"


@contextmanager
def hdfs_folder():
    """Yields a client, whose relative paths start in the folder, and the folder's path."""
    need_program("java")
    need_program("mvn")
    services.start("hdfs")
    folder = f"/tmp/test-{uuid4().hex[:12]}"
    client = need_module("hdfs").InsecureClient(WEBHDFS, root=folder)
    client.makedirs(folder)
    try:
        yield client, folder
    finally:
        client.delete(folder, recursive=True)
