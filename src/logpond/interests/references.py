"""What a build reads besides the logs."""

from logpond.warehouse.references import ReferenceSet

REFERENCES = ReferenceSet("http")
