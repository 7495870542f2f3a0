"""What a system's `__init__.py` declares, and how the other files of its folder are found."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, ClassVar, Literal, Self, cast

from ..notation.fields import Section
from .features import Feature


class SystemSettings(Section):
    """Fields that a system adds to a section of the scenario. They stand in the file beside the section's own."""

    section: ClassVar[Literal["autoscaler", "scheduler", "pool", "queue", "job"]]

    @classmethod
    def of(cls, section: Section) -> Self:
        """The same section, which has every system's fields, typed so that this system's can be read."""
        return cast(Self, section)


@dataclass(frozen=True, kw_only=True)
class Policy:
    """A system in one role: placing asks on nodes, or adding and removing nodes."""

    kind: str
    """The value of `scheduler.kind` or `autoscaler.kind` that chooses it."""
    title: str
    package: str = ""
    """The system's package, which holds its parts."""
    factory: str = ""
    """What makes the policy for a cluster, as `module:name` inside the package. It is loaded only for a run."""
    has: tuple[Feature, ...] = ()
    also_has: Callable[[Any], Iterable[str]] = lambda _: ()
    """Given the scheduler's or autoscaler's settings: features that depend on them, and the names of its variants."""
    ask_noun: str = "ask"
    """For a scheduler: its own word for one of a job's asks."""
    usual_scheduler: str = ""
    """For an autoscaler: the kind of scheduler that comes with it, unless the scenario names another."""
    seconds_between_passes: float = 5.0


@dataclass(frozen=True, kw_only=True)
class System:
    package: str
    placement: Policy | None = None
    node_autoscaler: Policy | None = None
    settings: tuple[type[SystemSettings], ...] = ()


class Part:
    """What general code needs of each system for one job, such as checking its settings.

    That code defines a subclass whose methods do nothing or the usual thing. A system that has more to say subclasses
    it again, in the module of its folder that `module` names.
    """

    module: ClassVar[str]

    @classmethod
    def of(cls, owner: System | Policy) -> Self:
        return cast(Self, _load(cls, owner.package))


@cache
def _load(kind: type[Part], package: str) -> Part:
    """On first use, so that a command loads only the parts that it needs, of the systems that it uses."""
    name = f"{package}.{kind.module}"
    defined = vars(import_module(name)).values() if package and find_spec(name) else ()
    subclasses = (each for each in defined if isinstance(each, type) and issubclass(each, kind))
    return next((each for each in subclasses if each.__module__.startswith(name)), kind)()
