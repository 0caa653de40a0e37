"""Fetching a file from the web, and checking what arrives."""

import hashlib
import io
import logging
import time
from collections.abc import Sequence

_log = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 30
_RETRY_SECONDS = (1, 3)
_FINAL_ANSWERS = (401, 403, 404, 410)


def downloaded(url: str, checksum: str | None) -> bytes:
    """`checksum` is `sha256:…` or `git-blob:…`. A failure is an OSError."""
    return _with_retries(url, checksum, _RETRY_SECONDS)


def _with_retries(url: str, checksum: str | None, pauses: Sequence[float]) -> bytes:
    """Try again after each pause, unless the server says that the request itself is wrong."""
    import pooch

    try:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, file := io.BytesIO(), None)
        if checksum and _checksum(file.getvalue(), checksum.partition(":")[0]) != checksum:
            raise OSError("what arrived has the wrong checksum")
    except OSError as error:
        if not pauses or getattr(getattr(error, "response", None), "status_code", None) in _FINAL_ANSWERS:
            raise
        _log.info("That failed. Trying again.")
        time.sleep(pauses[0])
        return _with_retries(url, checksum, pauses[1:])
    return file.getvalue()


def _checksum(data: bytes, kind: str) -> str:
    if kind == "git-blob":
        return "git-blob:" + hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
    return "sha256:" + hashlib.sha256(data).hexdigest()
