"""The reference pages say what the code does now."""

import re
from pathlib import Path

import pytest
import typer
import yaml

from logpond.cli.main import app
from logpond.config.section import Section, read_yaml
from logpond.config.settings import load_settings
from logpond.pipeline.suites import ACCOUNTING, Check, Suite, editable_suites
from tools.references import FOLDER, PAGES, commands, settings, tables
from tools.references.markdown import UndocumentedError, fill, table


def text_of(page: str) -> str:
    return (FOLDER / page).read_text(encoding="utf-8")


def yaml_examples(page: str) -> list[str]:
    return re.findall(r"```yaml\n(.*?)```", text_of(page), re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_the_committed_page_is_current_and_describes_everything(page):
    assert text_of(page) == PAGES[page](), "Run `make docs`, and commit the result."


class Undescribed(Section):
    known: int = 1
    """It has a meaning."""
    mystery: int = 2


def test_a_setting_with_no_description_is_refused(monkeypatch):
    monkeypatch.setattr(settings, "blocks", lambda: [("new", Undescribed)])
    with pytest.raises(UndocumentedError, match=r"Undescribed\.mystery"):
        settings.page()


def test_an_option_with_no_description_is_refused(monkeypatch):
    root = typer.main.get_command(app)
    root.commands["kb"].commands["history"].params[-1].help = None
    monkeypatch.setattr(typer.main, "get_command", lambda _: root)
    with pytest.raises(UndocumentedError, match="logpond kb history"):
        commands.page()


def test_a_column_with_no_description_is_refused(monkeypatch):
    view = {"name": "v", "description": "A row.", "columns": [{"name": "c", "data_type": "int"}]}
    monkeypatch.setattr(tables, "read_yaml", lambda _: {"models": [view]})
    with pytest.raises(UndocumentedError, match=r"marts\.v\.c"):
        tables.page()


def test_a_part_that_its_page_has_no_place_for_is_refused():
    with pytest.raises(UndocumentedError, match="no place for: new"):
        fill("commands.md.jinja", {"options": "", "commands": "", "new": ""})


def test_a_description_can_neither_end_its_cell_nor_become_html():
    row = table(["a"], [["<b> | `x|y` `<z>`"]]).splitlines()[-1]
    assert row == "| &lt;b&gt; &#124; <code>x&#124;y</code> `<z>` |"


def test_every_example_of_settings_is_valid(tmp_path, monkeypatch):
    for example in yaml_examples("settings.md"):
        for name in re.findall(r"\$\{(\w+)\}", example):
            monkeypatch.setenv(name, "a-secret-that-is-long-enough")
        (tmp_path / "logpond.yml").write_text(example)
        load_settings(tmp_path)


@pytest.mark.parametrize("page", ["checks.md", "../how-to/add-a-check.md"])
def test_the_example_of_a_check_is_valid(page):
    [example] = yaml_examples(page)
    assert Suite.parse(yaml.safe_load(example), page).checks


def test_the_checks_page_has_every_key_and_built_in_check():
    def checks_in(suite: Path) -> tuple[Check, ...]:
        return Suite.parse(read_yaml(suite), suite).checks

    rows = dict(re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", text_of("checks.md")))
    for key in Check.model_fields:
        assert rows.pop(key)
    suites = [ACCOUNTING, *editable_suites()]
    assert rows == {check.name: check.severity for each in suites for check in checks_in(each)}


def test_the_released_name_of_repair_still_works_but_is_not_listed(monkeypatch):
    calls = []
    monkeypatch.setattr("logpond.cli.doctor._repair", lambda _, **options: calls.append(options))
    monkeypatch.setattr("logpond.cli.main.show_messages", lambda verbose: None)
    for flag in ("--repair", "--mend"):
        app(["doctor", flag, "--yes"], standalone_mode=False)
    assert calls == [{"as_json": False, "yes": True, "adopt": False}] * 2
    assert "--mend" not in text_of("commands.md")
