"""Addresses and URLs are judged here as values. Nothing in this file opens a socket."""

from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.knowledge.crawl.guard import RefusedError, check_url, is_permitted, is_public
from logpond.knowledge.crawl.network import AddressBook

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.192
    192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808
    2002:7f00:1:: 2001::1 2001:db8::1 3fff::1 fc00::1 fe80::1%lo fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_special_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2400:da00::1", "64:ff9b::808:808"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_wrapping_an_ipv4_address_changes_nothing(address):
    number = int(address)
    for wrapped in (0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80):
        assert is_public(IPv6Address(wrapped)) == is_public(address)


def test_allow_networks_opens_only_what_it_lists():
    allowed = [ip_network("10.1.0.0/16")]
    assert is_permitted(ip_address("10.1.2.3"), allowed)
    assert not is_permitted(ip_address("10.2.2.3"), allowed)
    assert not is_permitted(ip_address("64:ff9b::10.1.2.3"), allowed)


@pytest.mark.parametrize(
    "host",
    ["2130706433", "0x7f000001", "0X7F.1", "0177.0.0.1", "127.1", "127.0.0.1.", "0", "%31.1.1.1"],
)
def test_odd_spellings_of_addresses_are_refused(host):
    with pytest.raises(RefusedError):
        check_url(f"http://{host}/")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.test/page",
        "ftp://a.test/",
        "file:///a",
        "http:///a",
        "http://me:secret@a.test/",
        "http://a.test:99999/",
        "http://a.test/\r\nX: y",
        "http://a..test/",
        "http://xn--/",
        "http://[fe80::1%25lo]/",
    ],
)
def test_other_unusable_urls_are_refused(url):
    with pytest.raises(RefusedError):
        check_url(url)


def test_a_url_is_made_fit_to_send():
    assert (
        str(check_url("HTTP://例子.Test:80/页?q=1#top")) == "http://xn--fsqu00a.test/%E9%A1%B5?q=1"
    )


@settings(deadline=None)
@given(st.sampled_from(["", "//", "http://", "http://a.test/"]), st.text("a1./:[]@%#?-\\ 例\0"))
def test_any_link_is_parsed_or_refused(start, rest):
    with suppress(RefusedError):
        assert check_url(start + rest, check_url("http://a.test/")).scheme == "http"


def test_a_name_with_mixed_addresses_keeps_the_public_ones_but_is_not_given_to_a_proxy():
    book = AddressBook(lambda host: ["10.0.0.1", "8.8.8.8"], [])
    assert book.permitted("a.test") == ["8.8.8.8"]
    with pytest.raises(RefusedError, match=r"10\.0\.0\.1"):
        book.check_all("a.test")
