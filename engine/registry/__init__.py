"""The one list of systems. Adding a system is a folder in engine/systems and a line here."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import TypeVar

from .declaration import Part, Policy, System, SystemSettings, Variant
from .features import Feature

__all__ = ["Feature", "Part", "Policy", "System", "SystemSettings", "Variant"]

_FOLDERS = (
    "yunikorn",
    "kube_scheduler",
    "kueue",
    "ray",
    "kuberay",
    "vertex",
    "cluster_autoscaler",
    "karpenter",
)

_Part = TypeVar("_Part", bound=Part)

POD_CONTROLLERS = f"{__name__.rpartition('.')[0]}.kubernetes.controllers:start_controllers"
"""What makes the workload controller that comes with any scheduler of pods. It is loaded only for a run."""
NO_AUTOSCALER = Policy(kind="none", title="No autoscaler")
NO_ADMISSION = Policy(kind="none", title="No admission")


@cache
def systems() -> tuple[System, ...]:
    return tuple(import_module(f"..systems.{folder}", __name__).SYSTEM for folder in _FOLDERS)


@cache
def schedulers() -> dict[str, Policy]:
    """By the value of `scheduler.kind`."""
    return _by_kind(system.placement for system in systems())


def default_scheduler() -> Policy:
    return next(iter(schedulers().values()))


@cache
def autoscalers() -> dict[str, Policy]:
    """By the value of `autoscaler.kind`."""
    return _by_kind([NO_AUTOSCALER, *(system.node_autoscaler for system in systems())])


@cache
def admissions() -> dict[str, Policy]:
    """By the value of `admission.kind`."""
    return _by_kind([NO_ADMISSION, *(system.admission for system in systems())])


@cache
def child_system() -> Policy:
    return next(system.child_clusters for system in systems() if system.child_clusters)


def policies_by_section() -> dict[str, dict[str, Policy]]:
    return {"scheduler": schedulers(), "autoscaler": autoscalers(), "admission": admissions()}


def parts(kind: type[_Part]) -> list[_Part]:
    """That part of every system, whether a scenario has chosen the system or not."""
    return [kind.of(system) for system in systems()]


def settings_for(section: str) -> list[type[SystemSettings]]:
    """The fields that the systems add to one kind of section, such as `pool`."""
    return [settings for system in systems() for settings in system.settings if settings.section == section]


def titles_with(traits: Collection[str]) -> Iterator[str]:
    """The titles of the policies, or else of their variants, that have any of what a field's `only` can name."""
    for section, policies in (*policies_by_section().items(), ("child", {"": child_system()})):
        for kind, policy in policies.items():
            if not {f"{section}:{kind}", *policy.has}.isdisjoint(traits):
                yield policy.title
            else:
                yield from (each.title for name, each in policy.variants.items() if {name, *each.has} & {*traits})


def _by_kind(policies: Iterable[Policy | None]) -> dict[str, Policy]:
    return {policy.kind: policy for policy in policies if policy}
