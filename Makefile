PYTHON ?= python3
VENV ?= .venv
SERVICES_VENV ?= .venv-services
ENGINE ?= hive
HIVE ?= 4
# Those that need a server or a browser, that kill whole commands, or that run dbt many times.
LONG_TESTS = tests/services tests/models tests/pipeline/test_crashes.py tests/maintenance/test_kills.py \
	tests/maintenance/test_retention.py tests/maintenance/test_lost_files.py tests/maintenance/test_doctor.py \
	tests/knowledge/test_loop.py tests/pipeline/test_real_log.py tests/sites/test_marts.py

.PHONY: help install demo airflow test lint docs services-up services-down demo-hive test-services test-clusters bench clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

# $(call environment,FOLDER,EXTRAS). uv installs in seconds what takes pip minutes.
define environment
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else "Logpond needs Python 3.11, 3.12 or 3.13: set PYTHON.")'
	$(PYTHON) -m venv $(1)
	$(1)/bin/python -m pip install --quiet -c constraints.txt uv
	$(1)/bin/uv pip install --quiet --system-certs --python $(1)/bin/python --compile-bytecode -c constraints.txt -e '.[$(2)]'
	@touch $(1)/installed
endef

$(VENV)/installed: pyproject.toml constraints.txt
	$(call environment,$(VENV),dev)

# The cluster's libraries need a compiler, so they get an environment of their own.
comma := ,
$(SERVICES_VENV)/installed: pyproject.toml constraints.txt
	$(call environment,$(SERVICES_VENV),dev$(comma)hive$(comma)kafka$(comma)postgres$(comma)mysql$(comma)s3$(comma)sftp$(comma)services)

install: $(VENV)/installed ## Build the environment in .venv

demo: install ## Run a sample week of logs into demo/
	@$(VENV)/bin/logpond demo demo
	@echo; echo "To have the logpond command in this shell: . $(VENV)/bin/activate"

airflow: demo ## Open the demo in Airflow, on http://127.0.0.1:8080
	$(VENV)/bin/logpond -C demo airflow standalone

test: install ## Run the tests that need no Java, database server or browser
	@$(VENV)/bin/python -m compileall -q src
	$(VENV)/bin/pytest -n 2 --dist loadgroup $(addprefix --ignore ,$(LONG_TESTS) tests/clusters) --durations 15

lint: $(SERVICES_VENV)/installed ## Run ruff on everything, mypy and import-linter on the source, and sqlfluff on the models
	$(SERVICES_VENV)/bin/ruff check .
	$(SERVICES_VENV)/bin/ruff format --check .
	$(SERVICES_VENV)/bin/mypy
	$(SERVICES_VENV)/bin/lint-imports --no-cache --no-logo
	cd dbt_project && $(abspath $(SERVICES_VENV))/bin/sqlfluff lint --disable-progress-bar models

docs: install ## Regenerate the reference pages from the code, and build the manual into site/
	$(VENV)/bin/python -m tools.references
	$(VENV)/bin/mkdocs build --strict

services-up: $(SERVICES_VENV)/installed ## Start HDFS, Hive and Kafka on 127.0.0.1 (HIVE=3 or 2 for an older Hive, ENGINE=spark for Spark)
	ENGINE=$(ENGINE) HIVE=$(HIVE) $(SERVICES_VENV)/bin/python -m services up

services-down: ## Stop them
	$(PYTHON) -m services down

demo-hive: services-up ## Run the same demo on them, into demo-hive/
	$(SERVICES_VENV)/bin/logpond demo demo-hive --engine $(ENGINE)

test-services: $(SERVICES_VENV)/installed ## Run the tests against real servers and a browser, and the other long ones
	$(SERVICES_VENV)/bin/pytest -n 2 --dist loadgroup $(LONG_TESTS) --durations 15

test-clusters: $(SERVICES_VENV)/installed ## Run the whole demo on each kind of cluster, and the tests that need several machines
	$(SERVICES_VENV)/bin/pytest tests/clusters --durations 15

bench: install ## Time Logpond beside DuckDB, Spark and GoAccess (needs JDK 17 and goaccess)
	$(VENV)/bin/python benchmarks/compare.py $(BENCH)

clean: ## Delete the environments, the demos and the built manual
	rm -rf $(VENV) $(SERVICES_VENV) demo demo-hive dist site
