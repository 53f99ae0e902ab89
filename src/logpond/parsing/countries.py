"""Finding addresses' countries in an .mmdb file."""

from ipaddress import IPv6Address, ip_address
from pathlib import Path
from typing import Any

import maxminddb
import polars as pl

from logpond.base.errors import InputError

# The key of `extra` that holds the country of an address that landed as a hash.
LANDED_COUNTRY = "geoip_country"


def countries_of(addresses: pl.Series, file: Path) -> pl.Series:
    """ISO codes. NULL for an address that the file lacks, and for text that is no address."""
    distinct = addresses.drop_nulls().unique()
    try:
        with maxminddb.open_database(file) as reader:
            has_ipv6 = reader.metadata().ip_version == 6
            codes = [_country(reader, each, has_ipv6) for each in distinct.to_list()]
    except (OSError, ValueError, maxminddb.InvalidDatabaseError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not a whole .mmdb file"
        raise InputError(
            f"'site.geoip' names {file}, which cannot be read: {cause}. Put MaxMind's or DB-IP's "
            "country or city file there, unpacked, or remove the key."
        ) from None
    found = pl.Series(codes, dtype=pl.String)
    return addresses.replace_strict(distinct, found, default=None, return_dtype=pl.String)


def with_countries(extra: pl.Series, addresses: pl.Series, file: Path) -> pl.Series:
    """`extra`, with each address's country as one more key. Text that is no JSON object stays."""
    countries = countries_of(addresses, file).str.extract("^([A-Z]+)$")
    member = f'{{"{LANDED_COUNTRY}":"' + countries + '"'
    others = extra.fill_null("{}").str.extract(r"(?s)^\{\s*(.*\})$")
    joined = member + others.zip_with(others == "}", "," + others)
    return joined.fill_null(extra).alias(extra.name)


def _country(reader: maxminddb.Reader, text: str, has_ipv6: bool) -> str | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    record: Any = reader.get(address) if has_ipv6 or address.version == 4 else None
    match record:
        case {"country": {"iso_code": str(code)}} | {"country_code": str(code)}:
            return code.upper()
        case {"registered_country": {"iso_code": str(code)}}:
            return code.upper()
    return None
