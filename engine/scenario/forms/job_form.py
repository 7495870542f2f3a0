"""The form of a job."""

from typing import get_args

from ...registry import Feature, child_system
from ..editing.child_entries import child_editing
from ..editing.new_entries import NEW_CHILDREN, new_repeat, runtime_as
from ..model.children import Child, child_with_pods
from ..model.pods import CONTROLLER_SETTINGS
from ..model.queues import DEFAULT_QUEUE
from ..model.scenario import gang_of
from ..model.workload import Distribution, Job
from .blocks import Block, Columns, Folded, Group, Heading, Input, Row, Text
from .form import Form, sets_fields
from .kubernetes_forms import controller_blocks, namespace_input, placement_blocks
from .system_part import Forms, JobGroup, chosen_forms

_RUNTIME_KINDS = {"fixed": "A fixed time", "forever": "Forever"} | {
    name: f"Drawn at random: {name}" for name in get_args(Distribution.model_fields["distribution"].annotation)
}
_GANG_WORDS = {
    "unset": "Only in an application of several jobs",
    "on": "Yes: all pods start together",
    "off": "No: pods start one by one",
}
_STRUCTURE = (
    *("application", "driver", "stops_as_a_whole", "rendezvous_timeout", "checkpoint_every", "placement_group"),
    *("in_group", "detached"),
)
_PLACEMENT = (
    *("tolerations", "label_selector", "node_name", "running_on", "stuck", "other_scheduler", "can_preempt"),
    *("default_spread_selector", "holds_cpus"),
)


def job_form(form: Form) -> list[Block]:
    scenario, job = form.cluster, form.section
    if child := child_with_pods(scenario, job.name):
        return _template_form(form, child)
    members = [other for other in scenario.jobs if job.application and other.application == job.application]
    runtime, repeat = _runtime(form, f"Each {scenario.placement.ask_noun} runs for"), _repeat(form)
    if not job.uses("count") and scenario.has(Feature.PODS):
        form.skip("count")
        runtime, repeat = [Text("Each pod runs for as long as its node.")], [Text("The job is submitted once.")]
    is_inside = scenario.has(Feature.NODES_ARE_PODS)
    if is_inside:  # Tasks count under the queue of their cluster's pods, and its workers have no taints.
        form.skip("queue", "tolerations")
    admission = Forms.of(scenario.admission.policy).job_admission(form)
    main = [Row([form.input("name"), *([] if is_inside else [queue_input(form)])], 2), *form.rows(form.usual, 3)]
    for_pods = [controller_blocks(form), placement_blocks(form)] if scenario.has(Feature.PODS) else []
    shared = (
        f"This job's application has {len(members):,} jobs. "
        "A change to the queue, the repeats or the gang is made to all of them."
    )
    return [
        Columns([main, runtime, repeat], (2, 1, 1), has_border=True),
        Text(shared if members[1:] else ""),
        Group([Group(blocks, has_border=True) for blocks in (admission, *for_pods) if blocks]),
        Folded(_rare_settings(form, members)),
    ]


def queue_input(form: Form) -> Input:
    """A job's queue or, where there are no queues, its namespace."""
    scenario = form.cluster
    names = [*scenario.leaf_queues(), DEFAULT_QUEUE]
    queue = form.choice("queue", names, open_ended=not scenario.has(Feature.QUEUE_TREE))
    return namespace_input(form) if scenario.goes_by_namespace else queue


def _template_form(form: Form, child: Child) -> list[Block]:
    """Of a child cluster's pods, without what its operator decides."""
    form.skip("name", *child_editing().decided, *CONTROLLER_SETTINGS, "rendezvous_timeout", "checkpoint_every")
    first = [queue_input(form), form.input("startup_time")]
    first += [namespace_input(form)] if form.unplaced(["namespace"]) else []
    admission = Forms.of(form.cluster.admission.policy).job_admission(form)
    first += map(form.input, form.unplaced(["priority"]))
    main = [Row(first, 4), *form.rows(form.usual, 3)]
    return [
        Text(
            f"This is a pod template of a Ray cluster, so {child_system().title} decides when its pods start and stop. "
            "Their number is set on the Cluster page. A change to the queue, the namespace, the gang or the workload "
            f"is made to all {len(child.templates):,} jobs of the cluster."
        ),
        Group([Group(blocks, has_border=True) for blocks in (main, admission, placement_blocks(form)) if blocks]),
        Folded(_rare_settings(form, [])),
    ]


def _rare_settings(form: Form, members: list[Job]) -> list[Block]:
    def from_systems(group: JobGroup) -> list[Block]:
        return [block for forms in chosen_forms(form.cluster) for block in forms.job_rows(form, group)]

    children = [Group(_children(form), has_border=True)] if form.unplaced(["children"]) else []
    gang = [*_gang(form, members), *form.rows(["gang_members"], 2)] if form.unplaced(["gang"]) else []
    structure = [Heading("What it belongs to"), *form.rows(_STRUCTURE, 2), *from_systems("structure"), *gang]
    placement = [
        Heading("How it is placed" if form.cluster.has(Feature.PODS) else "Where it may run"),
        *form.rows(_PLACEMENT, 1),
        *from_systems("placement"),
    ]
    last = from_systems("ending")
    wide = form.rows([name for name in form.rare if form.is_amounts(name) or form.is_list(name)], 4)
    ending = [Heading("How it ends"), *form.rows(form.rare, 2), *last]
    return [Columns([structure, placement, ending], (1, 1, 1), has_border=True), *wide, *children]


def _children(form: Form) -> list[Block]:
    toggle = Row([form.toggle("children", NEW_CHILDREN, label="Each task submits nested tasks")])
    if not form.section.children:
        return [toggle]
    nested = form.inner("children")
    runtime = _runtime(nested, "Each nested task runs for")
    main = [Row([nested.input("count"), nested.input("wait")], 4), *nested.rows(nested.usual, 4)]
    return [toggle, Columns([main, runtime], (2, 1))]


def _runtime(form: Form, label: str) -> list[Block]:
    runtime = form.section.runtime
    kind = runtime.distribution if isinstance(runtime, Distribution) else "forever" if runtime == "forever" else "fixed"
    apply = sets_fields(lambda _, owner, choice: {"runtime": runtime_as(choice, owner.runtime)})
    picker = Row([form.choice("runtime", _RUNTIME_KINDS, value=kind, apply=apply)])
    if not isinstance(runtime, Distribution):
        return [picker, Row([form.input("runtime", label=label)] if kind == "fixed" else [])]
    drawn = form.inner("runtime")
    drawn.skip("distribution", *runtime.unused_fields)
    return [picker, *drawn.all_rows(2)]


def _repeat(form: Form) -> list[Block]:
    toggle = Row([form.toggle("repeat", new_repeat(form.cluster))])
    if form.section.repeat is None:
        return [toggle, Text("The job is submitted once.")]
    repeat = form.inner("repeat")
    if repeat.section.pattern != "daily":
        repeat.skip("peak", "swing")
    return [toggle, *repeat.all_rows(2)]


def _gang(form: Form, members: list[Job]) -> list[Block]:
    gang = form.section.gang
    value = "unset" if gang is None else "on" if gang else "off"
    picker = Row([form.choice("gang", _GANG_WORDS, value=value, read={"on": True, "off": False}.get)])
    if gang is None and members and gang_of(members):
        return [
            picker,
            Text("It forms a gang with the other jobs of its application. Choose Yes to set the style and timeout."),
        ]
    return [picker, *form.inner("gang").all_rows(2)] if gang else [picker]
