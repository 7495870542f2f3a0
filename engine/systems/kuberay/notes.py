"""Settings of a RayCluster or RayJob that do not do what they seem to."""

from collections.abc import Iterator

from ...notation.errors import Problem
from ...registry import Feature
from ...scenario.checks.system_notes import Notes
from ...scenario.model.children import Child
from ...scenario.model.scenario import Scenario
from .children import ASSUMED_CPUS, pods_without_cpus
from .settings import KubeRaySettings


class KubeRayNotes(Notes):
    def on_child(self, scenario: Scenario, child: Child) -> Iterator[Problem]:
        settings = KubeRaySettings.of(child.entry)
        scales = settings.autoscaler.kind == "ray"
        for job in pods_without_cpus(child):
            effect = "Ray's autoscaler stops on that, and " if scales else ""
            yield Problem(
                f"jobs[{job}].resources",
                f"These pods give Ray no CPU figure. {effect}Ray would count the CPUs of their node. Here each offers "
                f"{ASSUMED_CPUS}. Give them a cpu request.",
            )
        if scenario.has(Feature.GANGS) and any(job.gang for job in child.templates.values()):
            yield from _gang_notes(child, settings)
        for group in settings.pools:
            if group.initial is not None and group.initial != group.initial_replicas:
                message = f"KubeRay keeps this between the min and the max, so it starts with {group.initial_replicas}."
                if scenario.has(Feature.ADMISSION):
                    message += f" In a queue, {scenario.admission.policy.title} still counts {group.initial}."
                yield Problem(f"{child.path}.pools[{group.name}].initial", message)
            if scales and group.num_of_hosts > 1:
                yield Problem(
                    f"{child.path}.pools[{group.name}].num_of_hosts", _SEVERAL_HOSTS[settings.autoscaler.version]
                )
        for name in ("allocate_timeout", "pending_idle_timeout") if settings.autoscaler.version == "v1" else ():
            if getattr(settings.autoscaler, name) != type(settings.autoscaler).model_fields[name].default:
                yield Problem(f"{child.path}.autoscaler.{name}", "This has no effect: v1 waits for a pod for ever.")


_SEVERAL_HOSTS = {
    "v2": "Ray rounds the pods that it needs down to whole replicas, so work that needs only part of one gets none.",
    "v1": "Ray's autoscaler v1 writes its number of pods into replicas undivided, so it asks for too many.",
}


def _gang_notes(child: Child, settings: KubeRaySettings) -> Iterator[Problem]:
    if empty := next((group for group in settings.pools if not group.min), None):
        yield Problem(
            f"{child.path}.pools[{empty.name}].min",
            f"A min of 0 makes YuniKorn ignore all task groups of {child.name}, so there is no gang. Use 1 or more.",
        )
    elif settings.autoscaler.kind == "ray":
        yield Problem(
            f"{child.path}.autoscaler.sidecar",
            "KubeRay leaves the sidecar out of the head's placeholder. YuniKorn releases that as too small, so the "
            "head has to find room by itself.",
        )
