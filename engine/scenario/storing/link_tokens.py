"""Plain data as a token for a link: `VERSION.BODY.CHECKSUM`.

The body is JSON, deflated and then in URL-safe base64. The checksum is its CRC-32 in eight hex digits. It comes last,
so that a link that was cut off can be told from one that was changed.
"""

import base64
import json
import re
import zlib
from typing import Any

from pydantic_core import from_json

from ...notation.errors import ScenarioError, refuse
from ...notation.limits import MAX_UNPACKED_BYTES, TO_RAISE

VERSION = 1
MAX_LINK_CHARACTERS = 8_000
"""Common proxies refuse a longer address."""

_TOKEN = re.compile(r"(?P<body>[\w-]+)\.(?P<checksum>[0-9a-f]{8})", re.ASCII)
_START_OF_TOKEN = re.compile(r"[\w-]*(\.[0-9a-f]{0,7})?", re.ASCII)
# What mail and chat programs add: line breaks inside a link, and the punctuation of the sentence around it.
_ADDED_SPACE = re.compile(r"[\s\u200b\u00ad]")
_PUNCTUATION = ".,;:!?)]>'\"*`"
_REMEDY = "Copy the whole link again, or ask its sender for a new one or for the file."


def pack(data: object) -> str:
    """`data` is anything that JSON can hold. The token needs no escaping in an address."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    body = base64.urlsafe_b64encode(zlib.compress(text.encode())).rstrip(b"=")
    return f"{VERSION}.{body.decode()}.{zlib.crc32(body):08x}"


def unpack(token: str, most_bytes: int = MAX_UNPACKED_BYTES) -> Any:
    """What was packed. Anybody can make a token, so the caller must check its shape. Raises `ScenarioError`."""
    body = _body(token)
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(base64.urlsafe_b64decode(f"{body}=="), most_bytes + 1)
        if len(text) > most_bytes:
            remedy = f"Ask its sender for the file. On the server, {TO_RAISE}"
            raise refuse("", f"The link unpacks to more than {most_bytes // 2**20} MiB. {remedy}")
        return from_json(text, allow_inf_nan=False)
    except (zlib.error, ValueError):
        raise damaged_link() from None


def damaged_link() -> ScenarioError:
    return refuse("", f"The link is damaged: it has changed since Scalescope wrote it. {_REMEDY}")


def _body(token: str) -> str:
    version, _, rest = _ADDED_SPACE.sub("", token).rstrip(_PUNCTUATION).partition(".")
    if re.fullmatch("[1-9][0-9]{0,3}", version) and int(version) > VERSION:
        raise refuse("", f"The link is of version {version}, from a newer release. Upgrade Scalescope to open it.")
    if not version + rest or (version == str(VERSION) and _START_OF_TOKEN.fullmatch(rest)):
        raise refuse("", f"The link was cut off before its end. {_REMEDY}")
    parts = _TOKEN.fullmatch(rest)
    if version != str(VERSION) or not parts or zlib.crc32(parts["body"].encode()) != int(parts["checksum"], 16):
        raise damaged_link()
    return parts["body"]
