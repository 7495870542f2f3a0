"""A recording's objects have no file or line for a message to point to."""

from ..formats import Value
from ..formats.values import Source
from .entries import Document

NAME = "the recording"
_NO_PLACE = Source(NAME, lambda _: None)


def value_of(document: Document) -> Value:
    return Value(document, _NO_PLACE)
