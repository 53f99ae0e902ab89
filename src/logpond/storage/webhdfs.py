"""WebHDFS clients that time out, try again and verify TLS. They need the `hive` extra."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from requests import PreparedRequest, RequestException, Response, Session, exceptions
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from logpond.base.errors import LogpondError, SettingsError
from logpond.config.connections import Connection, airflow_connection

try:
    from hdfs import Client, HdfsError, InsecureClient
except ImportError:
    raise SettingsError("HDFS needs more libraries. Install logpond[hive].") from None

__all__ = [
    "FAILURES",
    "Client",
    "HdfsError",
    "Transport",
    "client_for_connection",
    "client_for_url",
]

# What a client's calls raise.
FAILURES = (HdfsError, RequestException)
# What a proxy or load balancer answers while the server behind it is away.
_UNAVAILABLE = (502, 503, 504)


@dataclass(frozen=True)
class Transport:
    # How long the server may stay silent.
    timeout_seconds: float = 60
    retries: int = 3
    # Trusted in place of the usual certificate authorities.
    ca_file: str | None = None


class _Adapter(HTTPAdapter):
    def __init__(self, transport: Transport, verify: bool | str) -> None:
        # Any call is tried again if it never reached the server. After that only reads are, since
        # a rename or an upload may have taken effect.
        retry = Retry(
            total=transport.retries,
            other=0,
            allowed_methods=["GET"],
            status_forcelist=_UNAVAILABLE,
            raise_on_status=False,
            backoff_factor=0.5,
        )
        super().__init__(max_retries=retry)
        self._timeout = transport.timeout_seconds
        self._verify = verify

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        options["timeout"] = self._timeout
        # Text here is REQUESTS_CA_BUNDLE, which stands for the usual authorities.
        if self._verify is not True or not isinstance(options.get("verify"), str):
            options["verify"] = self._verify
        response = super().send(request, *args, **options)
        status = f"HTTP {response.status_code} {response.reason}"
        if response.status_code in _UNAVAILABLE:
            response.close()
            # As for a server that is down, the other name node is tried next.
            raise exceptions.ConnectionError(status, request=request)
        # The library can only explain Hadoop's own errors. A 401 is a step of a Kerberos login.
        is_error = not response.ok and response.status_code != 401
        if is_error and b'"RemoteException"' not in response.content:
            raise HdfsError(status)
        return response


def _prepared(session: Session, transport: Transport, verify: bool | str = True) -> Session:
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter(transport, transport.ca_file or verify))
    return session


def client_for_url(
    url: str, user: str | None = None, *, kerberos: bool = False, transport: Transport | None = None
) -> Client:
    """`url` is `http(s)://namenode:port`, or several joined by `;` for high availability.

    With `kerberos`, the ticket that `kinit` left is used, and `user` is not.
    """
    session = _prepared(Session(), transport or Transport())
    if not kerberos:
        return InsecureClient(url, user=user, session=session)
    from hdfs.ext.kerberos import KerberosClient

    return KerberosClient(url, session=session)


def client_for_connection(
    conn_id: str, state_dir: Path | None = None, *, transport: Transport | None = None
) -> Client:
    """The HDFS provider's client for the active name node. Airflow's `core.security` sets Kerberos.

    Unlike the provider, it verifies TLS unless the connection's `verify` extra is false.
    """
    connection = airflow_connection(conn_id, state_dir)
    if not (connection.host and connection.port):
        raise SettingsError(f"Give the connection '{conn_id}' the name node's host and HTTP port.")
    from airflow.providers.apache.hdfs.hooks.webhdfs import AirflowWebHDFSHookException, WebHDFSHook

    class Hook(WebHDFSHook):
        @classmethod
        def get_connection(cls, conn_id: str) -> Any:
            return SimpleNamespace(**vars(connection), extra_dejson=_extras(connection))

        def _get_client(self, *args: Any, **options: Any) -> Any:
            # The hook calls the server before it hands the client over.
            client = super()._get_client(*args, **options)
            _prepared(client._session, transport or Transport(), _verification(connection))
            return client

    try:
        return Hook(conn_id).get_conn()
    except (AirflowWebHDFSHookException, OSError) as error:
        raise LogpondError(
            f"WebHDFS at {connection.host}:{connection.port} cannot be used: {error} "
            f"Check that it is up, and the connection '{conn_id}'."
        ) from None


def _extras(connection: Connection) -> Mapping[str, Any]:
    # The hook would take the text "false" for true.
    return {**connection.extra, "use_ssl": connection.flag("use_ssl")}


def _verification(connection: Connection) -> bool | str:
    given = str(connection.extra.get("verify", True))
    return {"true": True, "false": False}.get(given.lower(), given)
