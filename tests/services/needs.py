"""What service tests need installed. A laptop may lack it; CI may not."""

import importlib.util
import os
import shutil
import socket

import pytest


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return present


def need_program(name, path=None):
    return need(shutil.which(name, path=path), name)


def need_module(name):
    need(importlib.util.find_spec(name), name)
    return importlib.import_module(name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
