"""How the knowledge base fills itself: the `crawl:` and `recognise:` blocks."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, IPvAnyNetwork, SecretStr, field_validator

from logpond.config.section import ONE_OR_MANY, ByteSize, Duration, Section


class CrawlSettings(Section):
    """What is crawled and when, and the politeness, budget and limits of one crawl."""

    enabled: bool = False
    """Nothing is ever fetched until this is `true`."""
    hour: int = Field(default=4, ge=0, le=23)
    """The hour at which the crawl's DAG starts each day, in the project's time zone."""
    days: int = Field(default=7, ge=1)
    """How many of the latest published days supply the URLs to fetch, and are labelled again
    afterwards."""
    min_subscribers: int = Field(default=3, ge=1)
    """A URL is fetched only if this many subscribers requested it successfully, by GET, in one
    day."""
    examples_per_category: int = Field(default=200, ge=0)
    """How many pages that rules already label are fetched for each category, to train the
    classifier."""
    retry_dead: Duration = timedelta(days=30)
    """How long to wait before trying a URL again that gave no page."""

    user_agent: str = Field(
        default="Logpond/1 (page categorisation crawler)",
        pattern=r"^[A-Za-z_-]+([/ ][ -~]*[!-~])?$",
    )
    """The User-Agent header of every request. Its first word is the name that is looked up in
    robots.txt."""
    proxy: SecretStr | None = None
    """A proxy, as `http://[user:password@]host:port`. Proxy variables in the environment are
    ignored."""
    proxy_resolves: bool = False
    """Whether to leave host names unchecked, for networks where only the proxy can resolve them."""
    allow_networks: Annotated[tuple[IPvAnyNetwork, ...], ONE_OR_MANY] = ()
    """Networks that may be fetched from although they are not public."""

    concurrency: int = Field(default=32, ge=1, le=512)
    """How many requests may be under way at once. One host never has more than one."""
    host_delay: Duration = timedelta(seconds=1)
    """The pause between one reply from a host and the next request to it."""
    backoff: Duration = timedelta(seconds=2)
    """The pause after a host's first failure. It doubles with each further one in a row."""
    max_wait: Duration = timedelta(minutes=1)
    """A host that needs a longer pause than this is left for another crawl."""
    retries: int = Field(default=2, ge=0)
    """How many more times a URL is tried after a temporary failure."""
    max_host_failures: int = Field(default=5, ge=1, le=100)
    """After this many failures in a row, a host is left for another crawl."""

    max_pages: int = Field(default=10_000, ge=1)
    """The most URLs that one crawl takes from the queue."""
    max_links: int = Field(default=2_000, ge=0)
    """The most links that one crawl follows in addition to those URLs."""
    max_pages_per_host: int = Field(default=1_000, ge=1)
    """The most pages fetched from one host, so that a large site cannot use up the whole crawl."""
    max_time: Duration = timedelta(minutes=30)
    """No request starts later than this into the crawl."""

    timeout: Duration = timedelta(seconds=20)
    """The time limit for a whole request, up to the last byte of the reply."""
    max_page_size: ByteSize = Field(default=ByteSize(2 * 1024 * 1024), gt=0)
    """The largest page that is read. The limit applies both before and after decompression."""
    max_redirects: int = Field(default=5, ge=0)
    """The most redirects that are followed from one URL."""

    @field_validator("timeout", "max_time")
    @classmethod
    def _positive(cls, duration: timedelta) -> timedelta:
        if duration <= timedelta(0):
            raise ValueError("must be longer than zero, such as 20s")
        return duration

    @field_validator("proxy")
    @classmethod
    def _http_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        if proxy is not None and not _is_http_address(proxy.get_secret_value()):
            raise ValueError("must look like http://host:port or http://user:password@host:port")
        return proxy


class RecogniseSettings(Section):
    """Where the templates and the lists' categories are, and when the classifier abstains."""

    templates: Path = Path("templates")
    """The folder of templates, which has one YAML file for each."""
    list_categories: Path = Path("list_categories.csv")
    """A CSV file that maps the categories of imported site lists to your own."""
    min_confidence: float = Field(default=0.7, ge=0, le=1)
    """Below this estimated chance of being right, the classifier gives no label."""
    expire_after: Duration = timedelta(days=90)
    """A page and its label are forgotten this long after it was fetched."""


def _is_http_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme == "http" and bool(parts.hostname) and parts.port != 0
    except ValueError:  # Its message may quote the password.
        return False
