"""Puts causes and reasons into words. The general ones are worded here, and a system's own in its `wording` module."""

from ...scenario.model.scenario import Scenario
from . import actions, causes, choices, nodes, pending, preemption
from .describing import SystemWording, Wording

__all__ = ["Wording", "wording_for"]

_GENERAL = tuple(
    each for module in (causes, actions, pending, preemption, nodes, choices) for each in module.DESCRIBERS
)


def wording_for(scenario: Scenario) -> Wording:
    """The systems are asked first, so that they can word their own subclass of a general reason."""
    systems = (SystemWording.of(policy) for policy in (scenario.placement, scenario.node_autoscaler))
    own = dict.fromkeys(describer for system in systems for describer in system.describers)
    return Wording(scenario.placement.ask_noun, (*own, *_GENERAL))
