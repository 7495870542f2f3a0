"""Plain data as YAML that every reader takes the same way."""

import io
import re
from collections.abc import Iterable

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

# Kubernetes and PyYAML read YAML 1.1, in which `no` is false and `1e3` or `1:30` may be numbers.
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*|(?:[0-9]+(?:[hms]|[KMGTP]i|[kMGTP]))+")
_NOT_TEXT = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_UNBROKEN = 10**9


def documents_text(documents: Iterable[object]) -> str:
    return "---\n".join(f"{block(document)}\n" for document in documents)


def block(value: object) -> str:
    """A mapping or a list, over several lines."""
    return _dump(value, flow=False)


def inline(value: object) -> str:
    """Any value, on one line."""
    return _dump(value, flow=True) if isinstance(value, dict | list) else _dump([value], flow=True)[1:-1]


def _dump(value: object, *, flow: bool) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, _UNBROKEN
    yaml.dump(_quoted(value), text)
    return text.getvalue().removesuffix("\n")


def _quoted(value: object) -> object:
    if isinstance(value, dict):
        return {_quoted(key): _quoted(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_quoted(each) for each in value]
    if isinstance(value, str) and (not _WORD.fullmatch(value) or value.lower() in _NOT_TEXT):
        return DoubleQuotedScalarString(value)
    return value
