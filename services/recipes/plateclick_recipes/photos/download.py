"""Downloads photos by URL, with protection against server-side request forgery (SSRF)."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection
from ipaddress import IPv6Address, ip_address, ip_network

import httpx

from plateclick_client.schemas.recipes import MAX_PHOTO_BYTES
from plateclick_recipes.photos.normalization import InvalidPhotoError

DOWNLOAD_TIMEOUT_SECONDS = 30
CONNECT_TIMEOUT_SECONDS = 5
MAX_REDIRECTS = 5
NAT64_NETWORK = ip_network("64:ff9b::/96")
# Compression is disabled because one chunk of a small response could decompress to more than MAX_PHOTO_BYTES.
REQUEST_HEADERS = {"user-agent": "PlateClick", "accept": "image/*", "accept-encoding": "identity"}

type HostResolver = Callable[[str], Awaitable[list[str]]]


async def resolve_host(host: str) -> list[str]:
    """Return the IP addresses of `host`."""
    address_infos = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(socket_address[0]) for *_, socket_address in address_infos]


def is_public_address(address_text: str) -> bool:
    """Return whether an IP address, or the IPv4 address embedded in it, is a global unicast address."""
    address = ip_address(address_text)
    if isinstance(address, IPv6Address):
        nat64_address = ip_address(address.packed[-4:]) if address in NAT64_NETWORK else None
        address = address.ipv4_mapped or address.sixtofour or nat64_address or address
    return address.is_global and not address.is_multicast


class PhotoDownloader:
    """Connects only to public addresses, unless the URL's host is in `allowed_hosts`."""

    def __init__(self, allowed_hosts: Collection[str], resolver: HostResolver = resolve_host) -> None:
        self._allowed_hosts = allowed_hosts
        self._resolve_host = resolver
        # The pool is keyed by IP address, so a reused connection could serve a host that its certificate omits.
        self._transport = httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    async def download_photo(self, url: str) -> bytes:
        """Return the response body of `url`, truncated soon after MAX_PHOTO_BYTES, or raise InvalidPhotoError."""
        try:
            async with asyncio.timeout(DOWNLOAD_TIMEOUT_SECONDS):
                return await self._fetch_with_redirects(httpx.URL(url))
        except TimeoutError as error:
            raise InvalidPhotoError(f"download timed out after {DOWNLOAD_TIMEOUT_SECONDS} seconds") from error
        except InvalidPhotoError:
            raise
        except Exception as error:  # no URL or remote server may fail the other downloads of its batch
            raise InvalidPhotoError(f"could not be fetched ({error or type(error).__name__})") from error

    async def _fetch_with_redirects(self, url: httpx.URL) -> bytes:
        for _ in range(MAX_REDIRECTS + 1):
            response = await self._send_checked_request(url)
            try:
                if not response.has_redirect_location:
                    return await _read_body(response)
                url = url.join(response.headers["location"])
            finally:
                await response.aclose()
        raise InvalidPhotoError(f"URL exceeds the limit of {MAX_REDIRECTS} redirects")

    async def _send_checked_request(self, url: httpx.URL) -> httpx.Response:
        """Check the host's addresses and connect to one of them, because a second DNS lookup could return others."""
        host = url.raw_host.decode()
        addresses = await self._resolve_host(host)
        if host not in self._allowed_hosts and not all(map(is_public_address, addresses)):
            raise InvalidPhotoError(
                f"is on a private address; to allow it, add {host} to PLATECLICK_FETCH_ALLOWED_HOSTS"
            )

        async def send_request(address: str) -> httpx.Response:
            headers = {**REQUEST_HEADERS, "host": url.netloc.decode()}
            extensions = {"sni_hostname": host, "timeout": {"connect": CONNECT_TIMEOUT_SECONDS}}
            request = httpx.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
            return await self._transport.handle_async_request(request)

        for address in addresses[:-1]:
            try:
                return await send_request(address)
            except httpx.ConnectError, httpx.ConnectTimeout:
                continue
        return await send_request(addresses[-1])


async def _read_body(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise InvalidPhotoError(f"could not be fetched (HTTP status {response.status_code})")
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > MAX_PHOTO_BYTES:
            break  # normalize_photo rejects it
    return bytes(body)
