import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from logpond._moved import MOVED
from logpond.base.bundled import PACKAGE
from logpond.export import pending
from logpond.parsing import chunks


def test_no_module_has_taken_the_place_of_one_that_moved():
    for old in (key for key in MOVED if ":" not in key):
        place = PACKAGE / old.replace(".", "/")
        assert not place.with_suffix(".py").exists()
        assert not (place / "__init__.py").exists()


def test_a_renamed_class_is_the_same_class_even_in_an_old_pickle():
    assert import_module("logpond.export.debts").Debt is pending.PendingExport
    assert pickle.loads(b"clogpond.export.debts\nDebt\n.") is pending.PendingExport


def test_a_star_import_gives_the_old_names():
    found = {}
    exec("from logpond.export.debts import *", found)
    assert found["table_debts"] is pending.pending_exports
    assert found["WHOLE_TABLE"] == pending.WHOLE_TABLE


def test_a_value_that_is_set_in_the_old_place_takes_effect(monkeypatch):
    usual = chunks.CHUNK_LINES
    monkeypatch.setattr("logpond.landing.parse.chunks.CHUNK_LINES", 7)
    assert chunks.CHUNK_LINES == 7
    monkeypatch.undo()
    assert usual == chunks.CHUNK_LINES


@pytest.mark.parametrize("module", ["logpond.errors", "logpond.landing.plans"])
def test_a_name_that_never_was_is_still_an_error(module):
    with pytest.raises(ImportError, match="nothing"):
        exec(f"from {module} import nothing", {})


def test_an_old_module_is_an_attribute_as_it_was_once_another_had_imported_it():
    code = "import logpond.project; assert logpond.errors.InputError is logpond.InputError"
    subprocess.run([sys.executable, "-c", code], check=True)
