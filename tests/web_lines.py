"""One request as each server logs it, written from the makers' field references."""

import json
import re
from dataclasses import dataclass

CLOUDFRONT_FIELDS = (
    "#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status "
    "cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id "
    "x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher "
    "x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port "
    "time-to-first-byte x-edge-detailed-result-type sc-content-type sc-content-len "
    "sc-range-start sc-range-end"
)
IIS_FIELDS = (
    "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip "
    "cs(User-Agent) cs(Referer) cs-host sc-status sc-substatus sc-win32-status sc-bytes cs-bytes "
    "time-taken X-Forwarded-For"
)
HEADERS = {
    "cloudfront": ["#Version: 1.0", CLOUDFRONT_FIELDS],
    "w3c": ["#Software: Microsoft IIS 10.0", "#Date: 2024-03-02 00:00:04", IIS_FIELDS],
}


def _escaped(text, unsafe, mark):
    """`text` with each byte of the `unsafe` characters, or beyond ASCII, as `mark` and its hex."""
    return re.sub(
        rf"[{re.escape(unsafe)}]|[^ -~]",
        lambda found: "".join(f"{mark}{byte:02X}" for byte in found[0].encode()),
        text,
    )


def _nginx(text):
    return _escaped(text, '"\\', "\\x")


def _compact(record):
    return json.dumps(record, separators=(",", ":"))


@dataclass(frozen=True)
class Request:
    """A GET of 310 bytes at 2024-03-02 23:10:11 UTC, answered with 5,120 bytes in 125 ms."""

    target: str = "/cart?item=7"
    agent: str = "Shopper/2.1 (X11; Linux)"
    client: str = "203.0.113.5"
    referrer: str = "https://search.example/?q=red+shoes"

    @property
    def peer(self):
        return f"[{self.client}]:50111" if ":" in self.client else f"{self.client}:50111"

    def _balanced(self):
        return (
            f"{self.client}:50111 10.0.0.9:8080 0.001 0.122 0.002 200 201 310 5120 "
            f'"GET https://shop.example:443{_nginx(self.target)} HTTP/1.1" '
            f'"{_nginx(self.agent)}" ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2'
        )

    def alb(self):
        return (
            f"https 2024-03-02T23:10:11.000000Z app/shop/0a1b {self._balanced()} "
            'arn:aws:elasticloadbalancing:eu-west-1:111122223333:targetgroup/web/2c3d "Root=1-ab" '
            '"shop.example" "session-reused" 0 2024-03-02T23:10:10.875000Z "waf,forward" "-" "-" '
            '"10.0.0.9:8080" "201" "-" "-" TID_4e5f'
        )

    def elb(self):
        return f"2024-03-02T23:10:11.000000Z shop {self._balanced()}"

    def cloudfront(self):
        path, _, query = self.target.partition("?")
        path, query, referrer, agent = (
            _escaped(each, "<>\"#%{}|\\^~[]`' ", "%") or "-"
            for each in (path, query, self.referrer, self.agent)
        )
        return (
            f"2024-03-02 23:10:11 AMS1-P2 5120 {self.client} GET d1.cloudfront.net {path} 200 "
            f"{referrer} {agent} {query} session=secret Miss Zm9v== shop.example https 310 0.125 "
            "198.51.100.7,%20192.0.2.8 TLSv1.3 TLS_AES_128_GCM_SHA256 Miss HTTP/2.0 - - 50111 "
            "0.120 Miss text/html 4800 - -"
        ).replace(" ", "\t")

    def s3_access(self):
        return (
            f"0f1e2d shop-files [02/Mar/2024:23:10:11 +0000] {self.client} - 7C1D REST.GET.OBJECT "
            f'cart "GET {self.target} HTTP/1.1" 200 - 5120 9000 125 120 "{self.referrer}" '
            f'"{self.agent}" - aG9zdA== - TLS_AES_128_GCM_SHA256 - shop.example TLSv1.3 - -'
        )

    def w3c(self):
        path, _, query = self.target.partition("?")
        return (
            f"2024-03-02 23:10:11 10.0.0.9 GET {path.replace('%20', '+')} {query or '-'} 443 - "
            f"{self.client} {self.agent.replace(' ', '+')} {self.referrer} shop.example 200 0 64 "
            "5120 310 125 198.51.100.7,+192.0.2.8"
        )

    def haproxy(self):
        target = _escaped(self.target, '"#', "#")
        return (
            f"{self.client}:50111 [02/Mar/2024:23:10:11.000] www~ web/one 1/0/2/120/125 200 5120 "
            f'session=secret - ---- 3/3/1/1/0 0/0 "GET {target} HTTP/1.1"'
        )

    def caddy(self):
        headers = {
            "User-Agent": [self.agent],
            "Referer": [self.referrer],
            "Cookie": ["session=secret"],
            "X-Forwarded-For": ["198.51.100.7", "192.0.2.8"],
        }
        request = {"remote_ip": self.client, "remote_port": "50111", "client_ip": "192.0.2.8"}
        request |= {"proto": "HTTP/2.0", "method": "GET", "host": "shop.example"}
        request |= {"uri": self.target, "headers": headers, "tls": {"version": 772}}
        start = {"level": "info", "ts": 1709421011.0, "logger": "http.log.access.log0"}
        end = {"bytes_read": 310, "duration": 0.125, "size": 5120, "status": 200}
        return _compact(start | {"msg": "handled request", "request": request} | end)

    def traefik(self):
        record = {"ClientAddr": self.peer, "ClientHost": "192.0.2.8", "Duration": 125_000_000}
        record |= {"DownstreamContentSize": 5120, "DownstreamStatus": 200, "OriginStatus": 201}
        record |= {"RequestAddr": "shop.example:443", "RequestContentSize": 310}
        record |= {"RequestMethod": "GET", "RequestPath": self.target, "RequestScheme": "https"}
        record |= {"RouterName": "shop@file", "ServiceAddr": "10.0.0.9:8080"}
        record |= {"StartUTC": "2024-03-02T23:10:11.000000042Z", "level": "info", "msg": ""}
        record |= {"request_Referer": self.referrer, "request_User-Agent": self.agent}
        return _compact(record | {"request_X-Forwarded-For": "198.51.100.7, 192.0.2.8"})

    def ingress_nginx(self):
        return (
            f'{self.client} - - [03/Mar/2024:00:10:11 +0100] "GET {_nginx(self.target)} HTTP/2.0" '
            f'200 5120 "{_nginx(self.referrer)}" "{_nginx(self.agent)}" 310 0.125 [shop-web-80] [] '
            "10.0.0.9:8080 5120 0.124 201 9d8c7b"
        )

    def envoy(self):
        return (
            f'[2024-03-02T23:10:11.000Z] "GET {self.target} HTTP/1.1" 200 - 310 5120 125 120 '
            f'"198.51.100.7, 192.0.2.8" "{self.agent}" "5a6b-7c" "shop.example" "10.0.0.9:8080"'
        )

    def istio(self):
        line = self.envoy().replace(" 200 - ", ' 200 - via_upstream - "-" ')
        return f"{line} outbound|80||web 10.0.0.3:41000 10.0.0.3:8443 {self.peer} - default"

    def cloudflare(self, start=1709421011_000_000_000, end=1709421011_125_000_000):
        record = {"CacheCacheStatus": "miss", "ClientCountry": "nl", "ClientIP": self.client}
        record |= {"ClientRequestBytes": 310, "ClientRequestHost": "shop.example"}
        record |= {"ClientRequestMethod": "GET", "ClientRequestPath": self.target.split("?")[0]}
        record |= {"ClientRequestReferer": self.referrer, "ClientRequestScheme": "https"}
        record |= {"ClientRequestURI": self.target, "ClientRequestUserAgent": self.agent}
        record |= {"Cookies": {"session": "secret"}, "EdgeEndTimestamp": end}
        record |= {"EdgeResponseBytes": 5120, "EdgeResponseStatus": 200}
        record |= {"EdgeStartTimestamp": start, "EdgeTimeToFirstByteMs": 120}
        return _compact(record | {"OriginIP": "10.0.0.9", "RayID": "85e1"})
