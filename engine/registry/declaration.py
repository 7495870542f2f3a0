"""What a system's `__init__.py` declares, and how the other files of its folder are found."""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar, Literal, Self, cast

from ..notation.fields import Section, read_by
from .features import Feature


class SystemSettings(Section):
    """Fields that a system adds to a section of the scenario. They stand in the file beside the section's own."""

    section: ClassVar[Literal["autoscaler", "scheduler", "admission", "pool", "queue", "set_queue", "job", "child"]]
    after: ClassVar[str] = ""
    """The section's own field that these follow, in files and forms. By default they come last."""
    facts: ClassVar[tuple[str, ...]] = ()
    """The fields that an import fills in under any system, so that no note says that they have no effect."""

    @classmethod
    def of(cls, section: Section) -> Self:
        """The same section, which has every system's fields, typed so that this system's can be read."""
        return cast(Self, section)

    def timers(self) -> list[float]:
        """The waits, in seconds, that these settings put between the steps of a healthy run. Call it on the class."""
        return []


@dataclass(frozen=True)
class Variant:
    """A release or mode of a policy. It is chosen when `setting` is `value`, or is a list that holds it."""

    title: str
    setting: str
    value: str
    has: tuple[Feature, ...] = ()
    """What it has in addition to the policy's own features."""

    def is_chosen(self, section: Section) -> bool:
        chosen = getattr(section, self.setting)
        return self.value in chosen if isinstance(chosen, tuple) else bool(chosen == self.value)


@dataclass(kw_only=True, eq=False)
class Policy:
    """A system in one role: admitting workloads, placing asks on nodes, or adding and removing nodes."""

    kind: str
    """The value of `admission.kind`, `scheduler.kind` or `autoscaler.kind` that chooses it."""
    title: str
    package: str = field(default="", init=False)
    """The system's package, which holds its parts."""
    factory: str = ""
    """What makes the policy for a cluster, as `module:name` inside the package. It is loaded only for a run."""
    has: tuple[Feature, ...] = ()
    variants: dict[str, Variant] = field(default_factory=dict)
    """By the name that a field's `only` can give."""
    ask_noun: str = "ask"
    """For a scheduler: its own word for one of a job's asks."""
    scheduler_name: str = ""
    """For a scheduler of pods: the schedulerName by which a pod asks for it."""
    usual_scheduler: str = ""
    """For any other role: the kind of scheduler that comes with it, unless the scenario names another."""
    seconds_between_passes: float = 5.0

    def chosen_variants(self, section: Section) -> dict[str, Variant]:
        """`section` is the scenario's scheduler or autoscaler."""
        return {name: variant for name, variant in self.variants.items() if variant.is_chosen(section)}

    def traits(self, section: Section) -> set[str]:
        """Its features as `section` sets it, and the names of its chosen variants."""
        chosen = self.chosen_variants(section)
        return {*self.has, *chosen, *(feature for variant in chosen.values() for feature in variant.has)}


@dataclass(frozen=True, kw_only=True)
class System:
    package: str
    admission: Policy | None = None
    placement: Policy | None = None
    node_autoscaler: Policy | None = None
    child_clusters: Policy | None = None
    """The operator of clusters whose nodes are pods. Its features are those of such a cluster."""
    settings: tuple[type[SystemSettings], ...] = ()

    def __post_init__(self) -> None:
        roles = {"admission": self.admission, "scheduler": self.placement, "autoscaler": self.node_autoscaler}
        for policy in filter(None, (*roles.values(), self.child_clusters)):
            policy.package = self.package
        names = [f"{section}:{policy.kind}" for section, policy in roles.items() if policy]
        for each in (each for settings in self.settings for each in settings.model_fields.values()):
            if not read_by(each):  # Unless its `only` says otherwise, a system's field is read by that system alone.
                read_by(each).extend(names)


class Part:
    """What general code needs of each system for one job, such as checking its settings.

    That code defines a subclass whose methods do nothing or the usual thing. A system that has more to say subclasses
    it again, in the module of its folder that `module` names.
    """

    module: ClassVar[str]

    @classmethod
    def of(cls, owner: System | Policy) -> Self:
        return cast(Self, cls._load(owner.package))

    @classmethod
    @cache
    def _load(cls, package: str) -> "Part":
        """This runs on first use, so that a command loads only the parts that it needs, of the systems that it uses."""
        name = f"{package}.{cls.module}"
        defined = vars(import_module(name)).values() if package and find_spec(name) else ()
        subclasses = (each for each in defined if isinstance(each, type) and issubclass(each, cls))
        return next((each for each in subclasses if each.__module__.startswith(name)), cls)()
