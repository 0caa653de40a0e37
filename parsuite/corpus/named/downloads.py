"""Fetching a file from the web, and checking what arrives."""

import hashlib
import logging
import math
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from parsuite.base.messages import counted
from parsuite.errors import InputError

_log = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 30
_BLOCK_BYTES = 1 << 20
_RETRIES = 2
_BACKOFF_SECONDS = 1.5
_LONGEST_WAIT = 60  # seconds; if the server asks for longer, fail and say how long
_GITHUB_HOSTS = ("api.github.com", "raw.githubusercontent.com")


def downloaded(url: str, checksum: str | None) -> bytes:
    """`checksum` is `sha256:…` or `git-blob:…`. A failure is an OSError."""
    import requests
    from urllib3.util import Retry

    class PatientRetry(Retry):
        def sleep_for_retry(self, response: Any) -> bool:
            if (wait := self.get_retry_after(response) or 0) > _LONGEST_WAIT:
                raise OSError(_asked_to_wait(wait))
            _log.info("That failed. Trying again%s.", f" in {wait:.0f} seconds, as the server asks" if wait else "")
            return super().sleep_for_retry(response)

    retries = PatientRetry(
        _RETRIES, backoff_factor=_BACKOFF_SECONDS, status_forcelist=(500, 502, 503, 504), raise_on_status=False
    )
    token = os.environ.get("GITHUB_TOKEN") if urlsplit(url).hostname in _GITHUB_HOSTS else None
    with requests.Session() as session:
        session.mount(urlsplit(url).scheme + "://", requests.adapters.HTTPAdapter(max_retries=retries))
        response = session.get(
            url, headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=_TIMEOUT_SECONDS
        )
    headers = response.headers
    if response.status_code in (403, 429) and headers.get("Retry-After", "").isdecimal():
        raise OSError(_asked_to_wait(int(headers["Retry-After"])))
    if (
        not response.ok
        and headers.get("X-RateLimit-Remaining") == "0"
        and headers.get("X-RateLimit-Reset", "").isdecimal()
    ):
        raise OSError(_asked_to_wait(int(headers["X-RateLimit-Reset"]) - time.time()))
    response.raise_for_status()
    if checksum and checksum_of(response.content, checksum.partition(":")[0]) != checksum:
        raise OSError("what arrived has the wrong checksum")
    return response.content


def streamed(url: str, limit: int, check_route: Callable[[str], None]) -> Iterator[bytes]:
    """Yield a file of at most `limit` bytes. `check_route` sees each redirection before it is followed.

    A failure is an OSError, whose message never holds the address.
    """
    import requests

    def check(response: Any, **_: Any) -> None:
        if response.is_redirect:
            check_route(urljoin(response.url, response.headers["Location"]))

    too_large = OSError(f"it has more than {limit >> 30} GB")
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS, hooks={"response": check}) as response:
            if not response.ok:
                raise OSError(f"the server answers with the status {response.status_code}")
            if (declared := response.headers.get("Content-Length", "")).isdecimal() and int(declared) > limit:
                raise too_large
            for block in response.iter_content(_BLOCK_BYTES):
                if (limit := limit - len(block)) < 0:
                    raise too_large
                yield block
    except requests.RequestException as error:
        raise OSError(f"the connection failed, or ended early ({type(error).__name__})") from None


def _asked_to_wait(seconds: float) -> str:
    wait = counted(max(1, math.ceil(seconds / 60)), "minute")
    return f"the server has had too many requests, and asks you to wait {wait} (GITHUB_TOKEN raises GitHub's limit)"


def checksum_of(data: bytes, kind: str) -> str:
    if kind == "git-blob":
        return "git-blob:" + hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
    return "sha256:" + hashlib.sha256(data).hexdigest()


def cannot_fetch(name: str, url: str, cause: Exception, path: Path) -> InputError:
    return InputError(
        f"Cannot fetch {name} from {url}: {cause}. Nothing was kept. "
        f"Try again, or download the file yourself to {path}."
    )
