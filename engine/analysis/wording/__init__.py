"""Puts causes and reasons into words. The general ones are worded here, and a system's own in its `wording` module."""

from ...registry import child_system
from ...scenario.model.children import ChildScenario
from ...scenario.model.scenario import Scenario
from . import actions, admission, causes, choices, layers, nodes, pending, workloads
from .describing import SystemWording, Wording

__all__ = ["Wording", "wording_for"]

_GENERAL = (
    layers.between_layers,
    *(causes.nodes_and_faults, causes.applications, causes.recordings, actions.action_outcomes),
    *(pending.why_pending, pending.why_no_preemption, nodes.why_no_node, nodes.why_still_up, choices.why_chosen),
    *(workloads.workloads, workloads.why_not_created, admission.why_held),
)


def wording_for(scenario: Scenario) -> Wording:
    """The systems are asked first, so that they can word their own subclass of a general reason."""
    systems = (SystemWording.of(policy) for policy in (*scenario.policies, child_system()))
    own = dict.fromkeys(describer for system in systems for describer in system.describers)
    pool_noun = SystemWording.of(scenario.node_autoscaler).pool_noun
    renamed = layers.sparing_names(scenario) if isinstance(scenario, ChildScenario) else str
    return Wording(scenario.placement.ask_noun, pool_noun, (*own, *_GENERAL), renamed)
