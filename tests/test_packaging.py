"""What the package and docker-compose.yml declare. No container is started."""

import re
import tomllib

import yaml
from packaging.specifiers import SpecifierSet

from tests.support import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
COMPOSE = yaml.safe_load((REPOSITORY / "docker-compose.yml").read_text())


def test_only_the_pythons_that_dbt_starts_on_are_allowed():
    versions = ["3.10.9", "3.11.0", "3.13.9", "3.14.0"]
    assert list(SpecifierSet(PROJECT["requires-python"]).filter(versions)) == versions[1:3]


def test_the_image_has_every_extra_that_a_project_can_need():
    dockerfile = (REPOSITORY / COMPOSE["services"]["airflow"]["build"]["dockerfile"]).read_text()
    [extras] = re.findall(r"/opt/logpond\[(.*)\]", dockerfile)
    # The image has no Chromium for `render` to drive.
    left_out = {"dev", "docs", "services", "render"}
    assert set(extras.split(",")) == PROJECT["optional-dependencies"].keys() - left_out


def test_hives_pid_file_goes_with_its_process():
    hive = COMPOSE["services"]["hive"]
    in_memory = [mount.partition(":")[0] for mount in hive["tmpfs"]]
    assert hive["environment"]["HIVESERVER2_PID_DIR"] in in_memory


def test_airflows_home_with_its_fernet_key_outlives_the_container():
    assert "airflow:/opt/airflow" in COMPOSE["services"]["airflow"]["volumes"]
    assert "airflow" in COMPOSE["volumes"]
