"""The kinds of list that can be imported."""

from enum import StrEnum


class Kind(StrEnum):
    V2FLY = "v2fly"
    UT1 = "ut1"
    HOSTS = "hosts"
