"""Gives a section of the scenario the fields that the registered systems add to it."""

from collections.abc import Callable
from typing import TypeVar, cast

from pydantic import create_model

from ...notation.fields import Section
from ...registry import settings_for

_Section = TypeVar("_Section", bound=type[Section])


def with_system_settings(section: str) -> Callable[[_Section], _Section]:
    """A class decorator. A type checker sees only the class's own fields, so general code cannot read a system's."""

    def extend(own: _Section) -> _Section:
        bases = (*reversed(settings_for(section)), own)  # pydantic lists the fields of the last base first.
        return cast(
            _Section, create_model(own.__name__, __base__=bases, __module__=own.__module__, __doc__=own.__doc__)
        )

    return extend
