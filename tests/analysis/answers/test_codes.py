import re
from enum import EnumType
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

from engine import registry
from engine.analysis.wording import wording_for
from engine.scenario.model.near_misses import NearToleration
from engine.simulation import causes
from engine.simulation.reasons import Reason
from tests.support import descendants

PAGE = Path(__file__).parents[3] / "docs/reason-codes.md"

import_module("engine.kubernetes.reasons")
import_module("engine.kubernetes.unschedulable.reasons")
for system in registry.systems():
    for name in (f"{system.package}.{each}" for each in ("causes", "reasons", "wording")):
        if find_spec(name):
            import_module(name)

KINDS = [each for each in descendants(causes.Cause) if each.__module__.startswith("engine.")]
REASONS = [each for each in KINDS if hasattr(each, "code")]
NEVER_WORDED = {"Reason", "Blocker", "LackOfRoom", "ShutOut", "Tally", "NotScheduling", "Circumstance"}
NEVER_WORDED |= {"NeverAdmitted", "FlavorsFail", "NotReadyInTime"}
NEVER_WORDED |= {"LaunchLimit", "Selection", "CountsOn", "ActionOutcome", "Refused", "ByOperator"}
"""Base classes, and one that answers always turn into another."""
PLAIN = {str: "gpu", int: 2, float: 2.0, bool: False}


def example(annotation):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return arguments[0]
    if annotation is NearToleration:
        return NearToleration("gpu=a", "gpu=b", "value")
    if isinstance(annotation, EnumType):
        return next(iter(annotation))
    if origin in (Union, UnionType):
        return example(next(each for each in arguments if each is not NoneType))
    if origin is tuple:
        return tuple(example(each) for each in arguments if each is not ...)
    if annotation is causes.Cause or annotation is Reason:
        return causes.NodeFailed()
    if fields := getattr(annotation, "__struct_fields__", None) or getattr(annotation, "_fields", None):
        hints = get_type_hints(annotation)
        return annotation(**{name: example(hints[name]) for name in fields})
    return PLAIN[annotation] if annotation in PLAIN else annotation()


def wording_that_meets(kind):
    """With the policies of the system that defines it. A general kind needs none, unless it is Kubernetes'."""
    scheduler, autoscaler = next(iter(registry.schedulers().values())), registry.NO_AUTOSCALER
    for system in registry.systems():
        on_kubernetes = system.node_autoscaler and registry.Feature.KUBERNETES_NODES in system.node_autoscaler.has
        if system.package in kind.__module__ or (on_kubernetes and "engine.kubernetes" in kind.__module__):
            scheduler, autoscaler = system.placement or scheduler, system.node_autoscaler or autoscaler
    policies = scheduler, autoscaler, *registry.admissions().values()
    return wording_for(SimpleNamespace(policies=policies, placement=scheduler, node_autoscaler=autoscaler))


def test_the_manual_lists_the_codes_of_every_registered_system_and_no_other():
    tables = PAGE.read_text()
    listed = {code for cell in re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE) for code in re.findall(r"\w+", cell)}
    assert listed == {each.code for each in REASONS}


@pytest.mark.parametrize("kind", [each for each in KINDS if each.__name__ not in NEVER_WORDED])
def test_every_cause_and_reason_has_words_that_say_pod_or_task_and_never_ask(kind):
    text = wording_that_meets(kind).describe(example(kind))
    assert text
    assert not re.search(r"\basks?\b|\bNone\b|[{}]|\.$", text)
