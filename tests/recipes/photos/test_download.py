"""Photo downloads. A fake resolver maps every host name to the test's own website on loopback."""

import asyncio

import pytest

from plateclick_recipes.photos import download
from plateclick_recipes.photos.download import PhotoDownloader, is_public_address
from plateclick_recipes.photos.normalization import InvalidPhotoError


async def resolve_to_loopback(_):
    return ["127.0.0.1"]


def download_photo(site, path, host="photos.test", resolver=resolve_to_loopback):
    return asyncio.run(
        PhotoDownloader(["photos.test"], resolver).download_photo(f"http://{host}:{site.server_port}{path}")
    )


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_and_reserved_addresses_are_not_public(address):
    assert not is_public_address(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"])
def test_global_addresses_are_public(address):
    assert is_public_address(address)


def test_allowed_host_is_fetched_from_the_checked_address_with_its_host_header(site):
    site.pages.update({"/old": "/new", "/new": b"bytes"})
    assert download_photo(site, "/old") == b"bytes"
    assert {host for host, _ in site.requests} == {f"photos.test:{site.server_port}"}


def test_private_host_is_never_contacted(site):
    with pytest.raises(InvalidPhotoError, match="PLATECLICK_FETCH_ALLOWED_HOSTS"):
        download_photo(site, "/photo", host="private.test")
    assert site.requests == []


def test_redirect_to_a_private_host_is_not_followed(site):
    site.pages["/photo"] = f"http://private.test:{site.server_port}/secret"
    with pytest.raises(InvalidPhotoError, match="private address"):
        download_photo(site, "/photo")
    assert len(site.requests) == 1


@pytest.mark.parametrize(("page", "cause"), [("/photo", "redirects"), (None, "404"), ("ftp://photos.test/", "fetched")])
def test_download_error_names_the_cause(site, page, cause):
    site.pages["/photo"] = page
    with pytest.raises(InvalidPhotoError, match=cause):
        download_photo(site, "/photo")


def test_download_stops_soon_after_the_size_limit(site, monkeypatch):
    monkeypatch.setattr(download, "MAX_PHOTO_BYTES", 1000)
    site.pages["/photo"] = bytes(2**22)
    assert 1000 < len(download_photo(site, "/photo")) < 2**20


def test_download_times_out(site, monkeypatch):
    monkeypatch.setattr(download, "DOWNLOAD_TIMEOUT_SECONDS", 0.01)
    with pytest.raises(InvalidPhotoError, match="timed out"):
        download_photo(site, "/photo", resolver=lambda _: asyncio.sleep(60))
