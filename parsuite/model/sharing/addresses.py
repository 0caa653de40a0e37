"""Models that are named by an address. Each is fetched once, and kept in the cache."""

import hashlib
import logging
import os
import re
from pathlib import Path
from typing import TypeGuard
from urllib.parse import SplitResult, urlsplit

from parsuite.base.files import cache_folder, make_folder, replacing
from parsuite.corpus.named.downloads import streamed
from parsuite.errors import ModelError, UsageError
from parsuite.model.archive import LARGEST_BYTES, DamagedFile, open_archive

_log = logging.getLogger(__name__)
_HUB = "https://huggingface.co"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_address(given: object) -> TypeGuard[str]:
    return isinstance(given, str) and given.startswith(("https://", "http://", "hf://"))


def fetched_model(address: str) -> Path:
    """Only a whole model with the right checksum is kept. Messages leave out any password or key in the address."""
    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise UsageError(f"The model's address is malformed: {error}. Check it.") from None
    shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    checksum = parts.fragment.lower().removeprefix("sha256=")
    if parts.fragment and not re.fullmatch("sha256=[0-9a-f]{64}", parts.fragment.lower()):
        raise UsageError(f"{shown} is followed by no checksum. Give #sha256= with 64 hexadecimal digits, or nothing.")
    path = cache_folder() / "downloads" / f"{hashlib.sha256(address.encode()).hexdigest()[:32]}.parsuite"
    if path.is_file():
        return path

    def check_route(url: str) -> None:
        route = urlsplit(url)
        if route.scheme != "https" and route.hostname not in _LOOPBACK and not checksum:
            raise ModelError(f"{shown} could be changed on its way, as it is not all https. Add its #sha256=.")

    url = _url_of(parts, shown)
    check_route(url)
    _log.info("Fetching %s into %s", shown, make_folder(path.parent))
    digest = hashlib.sha256()
    with replacing(path) as file:
        blocks = streamed(url, LARGEST_BYTES, check_route)
        while True:
            try:
                block = next(blocks, None)
            except OSError as error:
                raise ModelError(f"Cannot fetch {shown}: {error}. Nothing was kept. Try again.") from None
            if block is None:
                break
            digest.update(block)
            file.write(block)
        file.flush()
        if checksum and digest.hexdigest() != checksum:
            raise ModelError(f"{shown} has the SHA-256 {digest.hexdigest()}, not the one given. Nothing was kept.")
        try:
            with open_archive(file.name):
                pass
        except DamagedFile:
            raise ModelError(
                f"{shown} is no parsuite model, or is cut short. Give the address of the file itself."
            ) from None
    return path


def _url_of(parts: SplitResult, shown: str) -> str:
    if parts.scheme != "hf":
        return parts._replace(fragment="").geturl()
    name, _, file = parts.path.strip("/").partition("/")
    if not parts.netloc or not file:
        raise UsageError(f"{shown} names no file on the Hugging Face hub. Give hf://OWNER/NAME/FILE.")
    return f"{os.environ.get('HF_ENDPOINT') or _HUB}/{parts.netloc}/{name}/resolve/main/{file}"
