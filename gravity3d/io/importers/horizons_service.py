"""Ask JPL's Horizons and Horizons Lookup APIs, and keep their answers."""

import hashlib
import http.client
import json
import os
import ssl
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...model.errors import SceneError
from ..writing.atomic import keep_bytes

#: The environment variable that names a mirror.
ADDRESS = "GRAVITY3D_HORIZONS"
_JPL = "https://ssd.jpl.nasa.gov/api"
_PATIENCE = 20  # seconds
_LARGEST_ANSWER = 4 * 1024**2
#: Orbits are fitted again as observations come in, so older answers serve only without a network.
_FRESH_DAYS = 30
# JPL asks for one request at a time.
_turn = threading.Lock()


class UnreachableError(SceneError):
    """The service gave no answer at all."""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("gravity3d", appauthor=False) / "horizons"


def ask(
    api: str, query: dict[str, str], is_useful: Callable[[Any], object], notes: list[str]
) -> dict[str, Any]:
    """The JSON answer of "horizons" or "horizons_lookup". Those that are useful are kept."""
    words = urllib.parse.urlencode({"format": "json", **query}, quote_via=urllib.parse.quote)
    url = f"{(os.environ.get(ADDRESS) or _JPL).rstrip('/')}/{api}.api?{words}"
    file = cache_folder() / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.json"
    kept, days = None, 0.0
    with suppress(OSError, SceneError):
        days = (time.time() - file.stat().st_mtime) / 86_400
        kept = answer if is_useful(answer := _parsed(file.read_bytes())) else None
    if kept is not None and days < _FRESH_DAYS:
        return kept
    try:
        answer = _parsed(data := _fetched(url))
    except UnreachableError:
        if kept is None:
            raise
        notes.append(f"Horizons could not be reached, so an answer {days:.0f} days old was used.")
        return kept
    if is_useful(answer):
        with suppress(OSError, SceneError):  # with no cache, it is asked again next time
            keep_bytes(file, data)
    return answer


def _fetched(url: str) -> bytes:
    import certifi

    # Python's own installer for macOS brings no certificates.
    trust = ssl.create_default_context()
    trust.load_verify_locations(certifi.where())
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "gravity3d"})
        with _turn, urllib.request.urlopen(request, timeout=_PATIENCE, context=trust) as reply:
            return bytes(reply.read(_LARGEST_ANSWER))
    except urllib.error.HTTPError as error:
        with error, suppress(OSError, http.client.HTTPException):
            if error.code == 400:  # its JSON says what is wrong with the question
                return error.read(_LARGEST_ANSWER)
        raise UnreachableError(
            f"JPL Horizons is busy or out of service (HTTP {error.code}). Try again later"
        ) from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise UnreachableError(
            f"JPL Horizons could not be reached ({getattr(cause, 'strerror', None) or cause}). "
            "Check the network connection, or open a table that was saved from its web page"
        ) from None


def _parsed(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(answer := json.loads(data), dict):
            return answer
    raise UnreachableError(
        "what answered was not JPL Horizons, or was cut short. The network may want you to sign in"
    )
