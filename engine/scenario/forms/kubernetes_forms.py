"""The forms of what only Kubernetes has: a job's controller and placement rules, named nodes, budgets and quotas."""

from collections.abc import Mapping
from dataclasses import replace

from ...notation.phrases import some_of
from ..editing.drafts import Draft
from ..editing.edits import Address
from ..editing.new_entries import with_controller
from ..model.pods import CONTROLLER_SETTINGS, DEFAULT_NAMESPACE, RULE_LISTS
from ..model.scenario import Scenario
from .blocks import Block, Folded, Group, Heading, Input, Row, Text
from .form import Form, sets_fields
from .pool_inputs import machine_options

_CONTROLLERS = {
    "": "All pods are created at once, and a pod that is lost is replaced once it has gone.",
    "Deployment": "A Deployment keeps its number of pods, and replaces an evicted pod at once.",
    "StatefulSet": "A StatefulSet replaces a pod only once the old one has gone.",
    "Job": "A Job runs its number of pods at a time, until enough have succeeded or too many have failed.",
    "DaemonSet": "A DaemonSet has one pod on every node that its rules below allow.",
}
_POD_SLOTS = {"pods": "The most pods that there may be."}
_OTHER_LIMIT = {"min_available": "max_unavailable", "max_unavailable": "min_available"}


def namespace_input(form: Form) -> Input:
    names = sorted({DEFAULT_NAMESPACE, *(job.namespace for job in form.scenario.jobs)})
    one = form.choice("namespace", names, open_ended=True)
    return replace(one, help=f"{one.help} Pick one, or type a new one.")


def controller_blocks(form: Form) -> list[Block]:
    """Another controller's setting is shown only if it is set, so that it can be taken off."""
    job = form.section
    form.skip(*(name for name in CONTROLLER_SETTINGS if not job.uses(name) and _is_default(form, name)))
    options = {"": "None: plain pods"} | {kind: kind for kind in _CONTROLLERS if kind}
    controller = form.input("controller", options=options, apply=sets_fields(with_controller))
    namespace = [namespace_input(form)] if form.unplaced(["namespace"]) else []
    return [
        Heading("What creates its pods"),
        Row([controller, form.input("startup_time"), *namespace], 3),
        Text(_CONTROLLERS[job.controller or ""]),
        Group(form.rows(CONTROLLER_SETTINGS, 3)),
    ]


def _is_default(form: Form, name: str) -> bool:
    return bool(getattr(form.section, name) == form.fields[name].default)


def placement_blocks(form: Form) -> list[Block]:
    tolerations = form.input("tolerations")
    if taints := _taints(form.scenario):
        tolerations = replace(tolerations, help=f"{tolerations.help} The nodes have {some_of(taints, 8)}.")
    selector = form.input("label_selector", placeholder="Labels that the node must have, such as disk: ssd")
    labels = form.input("labels", placeholder="Labels for rules and budgets to select, such as app: web")
    return [
        Heading("Where it may run"),
        Row([replace(selector, help=f"Kubernetes calls this nodeSelector. {selector.help}"), labels], 2),
        Row([tolerations, form.input("host_ports"), form.input("scheduling_gates")], 3),
        *form.rows(RULE_LISTS, 1),
    ]


def _taints(scenario: Scenario) -> Mapping[str, None]:
    lists = [pool.taints for pool in scenario.pools] + [node.taints for pool in scenario.pools for node in pool.nodes]
    return dict.fromkeys(taint for taints in lists for taint in taints)


def node_form(form: Form) -> list[Block]:
    options = {"": "The pool's", **machine_options(form.scenario)}
    machine = form.input("machine_type", kind="choice", options=options)
    return [
        Row([form.input("name"), form.input("taints"), form.input("unschedulable")], (2, 2, 1)),
        *form.rows(form.usual, 3),
        Folded([Row([machine]), *form.amounts("resources", "as its type", _POD_SLOTS), *form.rows(form.rare, 3)]),
    ]


def namespace_limit_form(form: Form) -> list[Block]:
    """Of a PodDisruptionBudget or a ResourceQuota."""
    first = [form.input("name"), namespace_input(form)]
    if "hard" in form.fields:
        limits_on_limits = Folded(form.amounts("limits", "no limit"), is_open=bool(form.section.limits))
        return [Row(first, 5), *form.amounts("hard", "no limit", _POD_SLOTS), limits_on_limits, *form.all_rows(4)]
    limits = [form.input(name, apply=_with_one_limit) for name in _OTHER_LIMIT]
    return [Row([*first, form.input("selector"), *limits], 5), *form.all_rows(4)]


def _with_one_limit(draft: Draft, address: Address, typed: str) -> Draft:
    """A budget takes one of its two limits, so giving one clears the other."""
    other = {(*address[:-1], _OTHER_LIMIT[str(address[-1])]): None} if typed.strip() else {}
    return draft.changed({address: typed.strip() or None, **other})
