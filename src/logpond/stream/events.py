"""Live events: what is published for a batch of records, as a `key` and a JSON `value` each."""

import polars as pl

from logpond.config.project import HasSettings, Source
from logpond.stream.labels import LABELS, Labeller

VISIT_FIELDS = ("subscriber", "region", "host", "url", "total_bytes", *LABELS)


def has_visits(project: HasSettings, source: Source) -> bool:
    return source.format.dataset == "http" and project.settings.interests.enabled


def has_events(project: HasSettings, source: Source) -> bool:
    return has_visits(project, source) or source.format.dataset == "user_action"


def behaviour(records: pl.DataFrame, source: Source, labeller: Labeller) -> pl.DataFrame:
    """The requests that can be counted to someone."""
    needs_device = source.name in labeller.sources_with_devices
    return records.drop_nulls(["subscriber", "device_id"] if needs_device else "subscriber")


def visit_events(
    records: pl.DataFrame, source: Source, topic_id: str, labeller: Labeller
) -> pl.DataFrame:
    labelled = labeller.label(records).with_columns(
        total_bytes=pl.col("up_bytes") + pl.col("down_bytes"),
        **{f"{name}_version": number for name, number in labeller.versions.items()},
    )
    fields = [*VISIT_FIELDS, *(f"{name}_version" for name in labeller.versions)]
    return labelled.select(key="subscriber", value=_json("visit", source, topic_id, fields))


def action_events(
    records: pl.DataFrame, source: Source, topic_id: str, labeller: Labeller
) -> pl.DataFrame:
    listed_as = pl.col("user_id").str.strip_prefix("+").str.to_lowercase()
    allowed = records.remove(listed_as.is_in(labeller.opted_out.implode()))
    fields = ["region", *(column.name for column in source.dataset.columns)]
    return allowed.select(key="user_id", value=_json("action", source, topic_id, fields))


def _json(kind: str, source: Source, topic_id: str, fields: list[str]) -> pl.Expr:
    # Where identical lines count once they share an id, so that Flume's replays can be told too.
    place = pl.format("{}-{}-{}-{}", pl.lit(topic_id[:8]), "partition", "offset", "line_no")
    identity = pl.col("line_hash") if source.format.dedupe else place
    return pl.struct(
        pl.format("{}:{}", "source", identity).alias("event_id"),
        pl.lit(kind).alias("kind"),
        "source",
        pl.col("event_time").dt.to_string("%Y-%m-%dT%H:%M:%S%.6fZ"),
        "dt",
        *fields,
    ).struct.json_encode()
