"""Gives a section of the scenario the fields that the registered systems add to it."""

from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import create_model

from ...notation.fields import Section
from ...registry import settings_for

_Section = TypeVar("_Section", bound=type[Section])


def with_system_settings(section: str) -> Callable[[_Section], _Section]:
    """A class decorator. A type checker sees only the class's own fields, so general code cannot read a system's."""

    def extend(own: type[Section]) -> Any:
        added, order = settings_for(section), list[str]()
        for name in dict.fromkeys([*own.__annotations__, *own.model_fields]):
            order += [name, *(field for each in added if each.after == name for field in each.model_fields)]
        order += [field for each in added for field in each.model_fields]
        # Dumps and links keep the fields' order, which pydantic takes from the last base that names them.
        ordered: Any = type("Ordered", (), {"__annotations__": dict.fromkeys(order, object)})
        bases: tuple[type[Section], ...] = (*added, own, ordered)
        return create_model(own.__name__, __base__=bases, __module__=own.__module__, __doc__=own.__doc__)

    return extend
