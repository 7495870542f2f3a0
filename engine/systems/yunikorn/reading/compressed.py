"""A ConfigMap whose queues.yaml is gzipped, as YuniKorn allows for one that is too large for Kubernetes."""

import base64
import gzip
import io
import zlib
from dataclasses import replace
from typing import Any

from ....formats.documents import embedded, text_of
from ....formats.found import Found, Reader
from ....formats.values import Value
from ....notation.limits import MAX_FILE_BYTES
from . import config

_KEY = "queues.yaml.gz"


def _recognises(document: dict[Any, Any]) -> bool:
    return isinstance(binary := document.get("binaryData"), dict) and _KEY in binary


def _read(document: Value, found: Found) -> None:
    holder = document["binaryData"][_KEY]
    try:
        with gzip.open(io.BytesIO(base64.b64decode(holder.text()))) as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (ValueError, OSError, EOFError, zlib.error):
        raise holder.refuse("It is not gzip in base64, or was cut off. Fetch the ConfigMap again.") from None
    config.read_file(embedded(replace(holder, value=text_of(holder.source.file, content))), found)


READER = Reader(config.READER.title, _recognises, _read)
