"""A scenario as the layers that work passes through, from its jobs down to the machines."""

from typing import Literal, NamedTuple

from ...notation.phrases import counted
from ...registry import Feature, child_system
from ..model.children import children_of
from ..model.scenario import Scenario

LayerName = Literal["work", "child", "pods", "admission", "scheduler", "autoscaler", "cloud"]


class StackLayer(NamedTuple):
    name: LayerName
    role: str
    title: str
    """The system that plays the role, or what the layer holds."""
    does: str
    is_off: bool = False


def stack_layers(scenario: Scenario) -> list[StackLayer]:
    noun, scales = scenario.placement.ask_noun, scenario.has(Feature.AUTOSCALER)
    work = StackLayer("work", "Workload", counted(len(scenario.jobs), "job"), f"Submit {noun}s")
    layers = _child_layers(scenario) if scenario.ray_clusters else [work]
    if scenario.has(Feature.ADMISSION):
        layers.append(StackLayer("admission", "Admission", scenario.admission.policy.title, "Holds pods for quota"))
    elif scenario.has(Feature.PODS):
        layers.append(StackLayer("admission", "Admission", "None", "Pods go straight on", is_off=True))
    autoscaler = (scenario.autoscaler.title, "Adds and removes nodes") if scales else ("None", "Pools keep their size")
    pools = scenario.pools
    return [
        *layers,
        StackLayer("scheduler", "Scheduler", scenario.placement.title, f"Places {noun}s on nodes"),
        StackLayer("autoscaler", "Node autoscaler", *autoscaler, is_off=not scales),
        StackLayer("cloud", "Cloud", counted(len(pools), "pool"), "Boots and bills nodes", not pools),
    ]


def _child_layers(scenario: Scenario) -> list[StackLayer]:
    children = children_of(scenario).values()
    jobs = sum(len(child.entry.jobs) for child in children)
    scales = any(child.scenario.has(Feature.AUTOSCALER) for child in children)
    others = len(scenario.jobs) - sum(len(child.templates) for child in children)
    beside = f", beside {counted(others, 'other job')}" if others else ""
    return [
        StackLayer("work", "Tasks", counted(jobs, "job"), "Submit tasks to Ray", not jobs),
        StackLayer(
            "child", "Ray", counted(len(children), "cluster"), "Asks for workers" if scales else "Runs tasks on workers"
        ),
        StackLayer("pods", "Ray's pods", child_system().title, f"Creates them{beside}"),
    ]
