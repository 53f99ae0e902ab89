"""What a poll would bring, with no broker."""

from datetime import UTC, datetime

import polars as pl

from logpond.landing.kafka.commit import landing
from logpond.landing.kafka.messages import LineBuffer, Messages, parse_messages
from logpond.landing.kafka.offsets import LandedOffsets
from logpond.landing.reports import LandingReport
from tests.support import make_project

MARKS = LandedOffsets("gw", "0123456789abcdef")
SENT = datetime(2024, 5, 5, 23, tzinfo=UTC)


def topic_project(folder, source=(), **settings):
    """One source, `gw`, whose partitions 0 and 1 have landed nothing."""
    gateway = {"format": "operator_flow", "path": "kafka://127.0.0.1:9092/logs", **dict(source)}
    project = make_project(folder, sources={"gw": gateway}, **settings)
    with project.catalog.write() as db:
        if not MARKS.load(db):
            MARKS.open(db, {0: 0, 1: 0})
    return project


def poll(values, first=0, partition=0, sent=SENT):
    span = range(first, first + len(values))
    places = pl.DataFrame({"offset": span}).with_columns(
        partition=pl.lit(partition, pl.Int64),
        sent_ms=pl.lit(round(sent.timestamp() * 1000), pl.Int64),
    )
    encoded = [value.encode() if isinstance(value, str) else value for value in values]
    return Messages(encoded, places, {partition: span})


def parsed(project, values, **place):
    return parse_messages(poll(values, **place), project.source("gw"))


def haul_of(project, *polls):
    haul = LineBuffer()
    for messages in polls:
        haul.add(messages, parse_messages(messages, project.source("gw")))
    return haul


def land(project, *polls):
    report = LandingReport("gw")
    with landing(project, MARKS, report) as staging:
        staging.add(haul_of(project, *polls))
    return report
