"""How to reach a source's server."""

import re
from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import unquote

from pydantic import Field, SecretStr

from logpond.config.section import Duration, Section

HDFS_SCHEMES = ("hdfs", "webhdfs", "swebhdfs")
BUCKET_SCHEMES = ("s3", "gs", "abfs")
SCHEMES = ("ftp", "ftps", "sftp", *HDFS_SCHEMES, *BUCKET_SCHEMES)
ENDPOINT_URL = r"^https?://[^@?\s]+$"

_SERVER = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]*))(?::(\d{1,5}))?")


class RemoteSettings(Section):
    connection: str | None = None
    """The id of an Airflow connection. Its host, port and login replace those in `path`."""
    user: str | None = None
    """The user to log in as, in place of the one in `path`. For S3, the id of an access key."""
    password: SecretStr | None = None
    """The password. With `key_file` it is the key's passphrase, and for S3 the access key's
    secret."""
    timeout: Duration = Field(timedelta(seconds=60), gt=timedelta(0))
    """How long to wait for an answer from the server."""
    retries: int = Field(3, ge=0)
    """How many reconnections in a row may bring no new bytes before Logpond gives up."""
    quiet: Duration | None = None
    """How long a recently changed file must stay the same to count as fully uploaded. The default
    is `3s`, or `0s` on HDFS."""
    ca_file: str | None = None
    """The certificate of the authority to trust for TLS, in place of the usual authorities."""

    key_file: str | None = None
    """An SSH private key for SFTP. With no key and no password, the SSH agent and `~/.ssh` are
    tried."""
    known_hosts: str | None = None
    """The file in which the SFTP server's key is looked up. The default is `~/.ssh/known_hosts`."""
    host_key: str | None = None
    """The SFTP server's public key, such as `ssh-ed25519 AAAAC3Nz...`, in place of
    `known_hosts`."""

    webhdfs_url: str | None = Field(None, pattern=r"^https?://[^@]+$")
    """The name node's web address, such as `http://nn1:9870`. Join several with `;`."""
    kerberos: bool = False
    """Whether to log in to HDFS with Kerberos, using `hive.keytab` or else the ticket that `kinit`
    left."""

    # These three are left out of fingerprints.
    endpoint_url: str | None = Field(None, pattern=ENDPOINT_URL, exclude=True)
    """The address of an S3 server other than Amazon's, such as `https://minio.example.com:9000`."""
    region: str | None = Field(None, exclude=True)
    """The S3 bucket's region. By default it is found as the `aws` command finds it."""
    profile: str | None = Field(None, exclude=True)
    """The AWS profile to use for S3."""


@dataclass(frozen=True)
class Address:
    """A source's `path` on a server."""

    scheme: str
    host: str
    port: int | None
    # Absolute. It may be a glob.
    path: str
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    @property
    def netloc(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host

    @property
    def server(self) -> str:
        """The address up to its path, fit to show: it has no login."""
        return f"{self.scheme}://{self.netloc}"


def _bucket_address(scheme: str, bucket: str, key: str) -> Address:
    """The key is taken as it is written, as the clouds' own commands take it."""
    if not re.fullmatch(r"[\w.-]+(@[\w.-]+)?" if scheme == "abfs" else r"[\w.-]+", bucket):
        raise ValueError(
            f"write the address as {scheme}://bucket/prefix, with no login, server or port."
        )
    return Address(scheme, bucket, None, f"/{key}")


def parse_address(text: str) -> Address | None:
    """None unless it is one of `SCHEMES`. `?` and `#` are ordinary, in globs as in passwords."""
    scheme, is_address, rest = text.partition("://")
    if not is_address or scheme.lower() not in SCHEMES:
        return None
    authority, _, path = rest.partition("/")
    if scheme.lower() in BUCKET_SCHEMES:
        return _bucket_address(scheme.lower(), authority, path)
    if "@" in path:
        raise ValueError(
            "it is unclear where the password ends. Give it as 'remote: {password: ...}', "
            "and write an @ in a folder's name as %40."
        )
    login, _, server = authority.rpartition("@")
    match = _SERVER.fullmatch(server)
    if not match or int(match[3] or 0) > 65535:
        raise ValueError(f"write the address as {scheme}://user@host:port/folder.")
    user, _, password = login.partition(":")
    return Address(
        scheme=scheme.lower(),
        host=match[1] or match[2],
        port=int(match[3] or 0) or None,
        path=f"/{unquote(path)}",
        user=unquote(user) or None,
        password=unquote(password) or None,
    )
