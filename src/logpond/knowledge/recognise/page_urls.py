"""URLs from logs and pages, any of which may be malformed."""

from urllib.parse import SplitResult, urljoin, urlsplit


def pattern_host(pattern: str) -> str:
    return pattern.partition("/")[0].lower()


def domains(url: SplitResult) -> list[str]:
    """The host, then each domain that it is under."""
    labels = (url.hostname or "").split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def split_url(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")


def absolute(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return ""
