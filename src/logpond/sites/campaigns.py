"""Reading a campaign from a URL's query."""

from collections.abc import Sequence
from urllib.parse import parse_qsl

import polars as pl

COLUMNS = ("target", "campaign", "campaign_source", "campaign_medium")


def describe_campaigns(targets: pl.Series, names: Sequence[str]) -> pl.DataFrame:
    """A row for each URL with a campaign, a source or a medium. Of `names`, the first counts."""
    rows = []
    for target in targets.to_list():
        # `combined` keeps a logged byte as the server spelled it.
        query = target.partition("#")[0].partition("?")[2].replace("\\x", "%")
        values = {name: value.strip() or None for name, value in reversed(parse_qsl(query))}
        campaign = next(filter(None, map(values.get, names)), None)
        if any(found := (campaign, values.get("utm_source"), values.get("utm_medium"))):
            rows.append((target, *found))
    return pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")
