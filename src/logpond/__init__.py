"""Logpond: a log warehouse, scheduled by Airflow, modelled by dbt, gated by Great Expectations."""

from logpond import _moved

_moved.install()
