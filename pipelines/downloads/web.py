"""Downloads over HTTP."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from json import JSONDecodeError
from typing import Any

import httpx2

from pipelines.downloads import redacted
from pipelines.downloads.retries import Setback
from pipelines.downloads.transfer import Transfer
from tracking.errors import UserError

TIMEOUT = 30.0
"""Seconds of silence."""
LONGEST_RANGE = 20 * 10**9
"""The hub's client expects a plain request for a file over 50 GB to fail, so such files come in ranges."""

_PASSING = {408, 425, 429}
_DENIED = (
    "Check your credentials and that the link hasn't expired, "
    "or download the archive in a browser and add the file."
)
_MISSING = "Check the address. If it has moved, download the archive in a browser and add the file."


@cache
def _client() -> httpx2.Client:
    """It drops the Authorization header when a redirect leads to another origin."""
    logging.getLogger("httpx2").setLevel(logging.WARNING)  # Or it logs each URL, with its secrets.
    return httpx2.Client(follow_redirects=True, headers={"Accept-Encoding": "identity"})


def read(url: str) -> tuple[bytes, str]:
    """A small file, and the address that it came from after redirects."""
    with explained(url):
        response = _client().get(url, timeout=TIMEOUT).raise_for_status()
    return response.content, str(response.url)


def pages(url: str, headers: dict[str, str], remedy: str) -> Iterator[Any]:
    """Each page's JSON. Only the query of a link to the next is used, so the headers stay with this host."""
    address = httpx2.URL(url)
    while True:
        with explained(url, remedy):
            response = _client().get(address, headers=headers, timeout=TIMEOUT).raise_for_status()
            page = response.json()
        yield page
        if "next" not in response.links:
            return
        address = address.copy_with(query=httpx2.URL(response.links["next"]["url"]).query)


def pull(url: str, transfer: Transfer) -> None:
    """One attempt at the rest of a file."""
    part, version = transfer.part, transfer.version()
    offset = transfer.received() if version else 0
    headers = dict(part.headers)
    if part.size and part.size - offset > LONGEST_RANGE:
        headers["Range"] = f"bytes={offset}-{offset + LONGEST_RANGE - 1}"
    elif offset:
        headers["Range"] = f"bytes={offset}-"
    if offset:
        headers["If-Range"] = version

    with (
        explained(url, part.remedy),
        _client().stream("GET", url, headers=headers, timeout=TIMEOUT) as response,
    ):
        if not (offset and response.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE):
            response.raise_for_status()
        start, size = _extent(response)
        encoded = _is_encoded(response, part.name)
        if start == 0:
            transfer.restart("" if encoded else _version(response))
        elif start != offset or encoded or _version(response) not in ("", version):  # Many ignore If-Range.
            transfer.restart()
            raise Setback("the file changed on the server")
        if encoded:
            transfer.extend(response.iter_bytes(), part.size)
        else:
            transfer.extend(response.iter_raw(), size or part.size)


def _extent(response: httpx2.Response) -> tuple[int | None, int | None]:
    """Where in the file the body starts, and the file's size, as far as the server tells."""
    if response.status_code == httpx2.codes.OK:
        length = response.headers.get("Content-Length")
        return 0, int(length) if length else None
    extent = re.fullmatch(r"bytes (\d+)-\d+/(?:(\d+)|\*)", response.headers.get("Content-Range", ""))
    return (int(extent[1]), int(extent[2]) if extent[2] else None) if extent else (None, None)


def _version(response: httpx2.Response) -> str:
    tag = response.headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified", "")


def _is_encoded(response: httpx2.Response, name: str) -> bool:
    """Whether the file was compressed for the journey. Some servers call a .tar.gz's own gzip an encoding."""
    encoding = response.headers.get("Content-Encoding", "identity").lower()
    return encoding != "identity" and not ("gzip" in encoding and name.lower().endswith("gz"))


@contextmanager
def explained(url: str, remedy: str = "") -> Iterator[None]:
    """Turns the client's errors, which may quote secrets, into setbacks and refusals that don't."""
    shown = redacted(url)
    try:
        yield
    except httpx2.HTTPStatusError as error:
        raise failure(error.response, shown, remedy) from None
    except httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.LocalProtocolError:
        raise UserError("The address is not a valid URL. Percent-encode any special characters.") from None
    except httpx2.TooManyRedirects:
        raise UserError(f"{shown} redirects without end, perhaps to a login. {_DENIED}") from None
    except httpx2.RequestError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise UserError(
                f"The certificate of {shown} is not trusted. If it is your organisation's own, "
                "set SSL_CERT_FILE to the file of its authority."
            ) from None
        raise Setback(str(error) or type(error).__name__) from None
    except JSONDecodeError:
        raise UserError(f"{shown} answers with a page, not data. Check HF_ENDPOINT and your proxy.") from None
    except ValueError as error:
        if "proxy URL" not in str(error):
            raise
        raise UserError(
            "A proxy variable, such as ALL_PROXY, must start with http://, https:// or socks5://."
        ) from None


def failure(response: httpx2.Response, shown: str, remedy: str = "") -> Setback | UserError:
    status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
    if response.is_server_error or response.status_code in _PASSING:
        return Setback(f"the server answered {status}", _seconds_to_wait(response))
    remedy = remedy or (_DENIED if response.status_code in (401, 403) else _MISSING)
    return UserError(f"The server answered {status} for {shown}. {remedy}")


def _seconds_to_wait(response: httpx2.Response) -> float:
    if spent := re.search(r"\br=0; *t=(\d+)", response.headers.get("RateLimit", "")):  # As the hub tells it.
        return int(spent[1])
    if (retry_after := response.headers.get("Retry-After", "")).isdecimal():
        return int(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0
