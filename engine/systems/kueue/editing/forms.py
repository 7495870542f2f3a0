"""The forms of Kueue's Configuration, flavors, cohorts and ClusterQueues, and what its model covers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

from ....notation.phrases import counted, some_of
from ....scenario.editing.drafts import Draft, Edit
from ....scenario.editing.edits import QUEUES, Address, value_at
from ....scenario.editing.new_entries import new_entry_in
from ....scenario.forms.blocks import AddButton, Block, Folded, Group, Heading, Input, RemoveButton, Row, Text
from ....scenario.forms.form import Form
from ....scenario.forms.system_part import Changeable, Coverage, Forms, JobGroup, QueueLine
from ....scenario.model.queues import ROOT, Queue, is_at_or_below, parent_of
from ....scenario.model.scenario import Scenario
from ..queue_tree import cluster_queues, cohort_of, cohorts, object_name, stated_quotas
from ..settings import (
    ALL_NAMESPACES,
    DEFAULT_FLAVOR,
    PODS_READY_FIELDS,
    FlavorQuota,
    KueueQueueSettings,
    KueueSettings,
    StopPolicy,
)
from .entries import FLAVORS, flavor_names, new_cluster_queue, no_quota_in

_AMOUNTS = {"nominal_quota": "none", "borrowing_limit": "no limit", "lending_limit": "no limit"}
"""What each means while it is empty."""
_PREEMPTION = ("within_cluster_queue", "reclaim_within_cohort", "borrow_within_cohort", "max_priority_threshold")
_FUNGIBILITY = ("when_can_borrow", "when_can_preempt", "flavor_preference")
_FLAVORS = Text(
    "A **ResourceFlavor** is a kind of node, such as a GPU model or spot capacity. A queue has its own quota in each "
    "flavor, and tries them in its own order. If all nodes are alike, you need none.",
    is_caption=False,
)


class KueueForms(Forms):
    job_traits = {"pod_by_pod": "admitted pod by pod", "bypasses_kueue": "bypasses Kueue", "elastic": "elastic"}
    queue_columns = tuple(_AMOUNTS)
    queue_introduction = (
        "Kueue holds a workload back from the scheduler until its **ClusterQueue** has quota for all of it. A queue "
        "owns its **nominal quota**, and may **borrow** what the others in its **cohort** leave unused."
    )
    new_queue_hint = "A new path, such as root.COHORT.QUEUE"

    def admission_coverage(self, scenario: Scenario) -> Coverage:
        return Coverage(
            "the quotas, cohorts, flavors, queueing strategies, preemption, fair sharing, waitForPodsReady and stop "
            "policies of Kueue v0.19",
            "reference cases that were recorded from Kueue",
            assumed="Kueue decides in no time, and of workloads that tie it takes the one that came first; and a "
            "preemption that repeats without end is slowed down",
            left_out="topology-aware scheduling, MultiKueue, admission checks, partial admission, dynamic resource "
            "allocation, resource transformations and fair sharing between LocalQueues",
        )

    def admission_form(self, form: Form) -> list[Block]:
        form.skip("flavors")
        if not KueueSettings.of(form.section).fair_sharing:
            form.skip("preemption_strategies")
        return [
            Group(form.rows(["fair_sharing"], 1) + form.rows(["preemption_strategies"], 1)),
            Heading("waitForPodsReady", "What happens to an admitted workload whose pods do not all start."),
            *form.rows(["pods_ready_timeout", *PODS_READY_FIELDS], 3),
            Heading("Which resources count"),
            *form.rows([*form.usual, *form.rare], 2),
        ]

    def admission_tabs(self, form: Form) -> dict[str, list[Block]]:
        cards = [
            Group(
                [Row([each.input(name) for name in each.usual], (2, 4, 3, 3)), RemoveButton("Remove", each.address)],
                True,
            )
            for index, name in enumerate(flavor_names(form.scenario))
            for each in [form.inner("flavors", index, subject=f"flavor {name}")]
        ]
        add = AddButton("Add a flavor", FLAVORS, lambda now, at, _: new_entry_in(now, at))
        return {"Flavors": [form.heading("flavors"), _FLAVORS, Group(cards), add]}

    def new_queues(self, scenario: Scenario, path: str) -> dict[str, dict[str, Any]]:
        return {"Add a ClusterQueue": new_cluster_queue(scenario, path), "Add a cohort": {"is_cohort": True}}

    def queue_lines(self, form: Form, resource: str) -> list[QueueLine]:
        """A line for each flavor that has the resource, or for every flavor if none has."""
        queue, stated = form.section, stated_quotas(form.section)
        if queue.path == ROOT and not queue.is_cohort:
            return [QueueLine("", ["", "", ""])]
        used = [] if stated else form.scenario.quotas.flavors(form.scenario.scheduler.queues)
        if used and DEFAULT_FLAVOR not in used:  # Nobody could borrow quota that has no flavor.
            return [QueueLine("", ["none of its own", "", ""])]
        places = [each for each in stated if resource in each.quota.nominal_quota] or stated
        lines = []
        for flavor, location in [(each.quota.name if each.location else "", each.location) for each in places] or [
            ("", ())
        ]:
            holder, whose = form.inner(*location), f"{queue.path}{flavor and f' in {flavor}'} ({resource})"
            cells: list[Input | str] = [
                holder.amount(name, resource, label=f"{holder.fields[name].title} of {whose}", placeholder=hint)
                for name, hint in _AMOUNTS.items()
            ]
            if not cohort_of(queue.path, cohorts(form.scenario.scheduler.queues)):
                cells[1:] = [one if isinstance(one, Input) and one.value else "in no cohort" for one in cells[1:]]
            lines.append(QueueLine(flavor, cells))
        return lines

    def queue_form(self, form: Form) -> list[Block]:
        if form.subject == ROOT and not form.section.is_cohort:
            return [Row([_root_toggle(form)])]
        first = [_root_toggle(form)] if form.subject == ROOT else [_cohort_picker(form)]
        if form.subject not in cluster_queues(form.scenario):
            return [Row([*first, form.input("weight"), form.input("object_name")], 3), *_flavor_blocks(form)]
        return [
            Row([*first, form.input("queueing_strategy"), form.input("stop_policy")], 3),
            Heading("Preemption"),
            *form.rows(_PREEMPTION, 2),
            *_flavor_blocks(form),
            *form.rows(["local_queues"], 3),
            Folded([*form.rows(_FUNGIBILITY, 3), *form.rows(form.rare, 3)]),
        ]

    def queue_captions(self, scenario: Scenario) -> dict[str, list[str]]:
        queues = cluster_queues(scenario)
        return {path: list(_caption(queue, path in queues)) for path, queue in scenario.queue_tree().items()}

    def changeable(self, queue: Queue, *, is_leaf: bool) -> list[Changeable]:
        own = KueueQueueSettings.of(queue)
        amounts = [
            Changeable(str(FlavorQuota.model_fields[name].title), (*location, name), getattr(quota, name), hint, group)
            for quota, location in stated_quotas(queue)
            for group in [f"Quota in {quota.name}" if location else "Quota"]
            for name, hint in _AMOUNTS.items()
        ]
        if own.is_cohort or not is_leaf:
            return amounts
        stops = [("Stop policy", ("stop_policy",), own.stop_policy)] + [
            (f"LocalQueue {each.namespace}/{each.name}", ("local_queues", row, "stop_policy"), each.stop_policy)
            for row, each in enumerate(own.local_queues)
        ]
        return amounts + [
            Changeable(title, at, now, "", "Stop policy", get_args(StopPolicy)) for title, at, now in stops
        ]

    def job_rows(self, form: Form, group: JobGroup) -> list[Block]:
        if group != "structure":
            return []
        form.skip(*(name for name in ("created_ago", "admitted_ago") if not getattr(form.section, name)))
        names = ["admitted_flavors", "created_ago", "admitted_ago", "counted_requests"]
        return form.rows([*names, "inadmissible", "breaks_limit_range"], 2)

    def job_admission(self, form: Form) -> list[Block]:
        queue = cluster_queues(form.scenario).get(form.section.queue)
        local = KueueQueueSettings.of(queue).local_queues if queue else ()
        names = {"": "Any of its namespace"} | {e.name: e.name for e in local if e.namespace == form.section.namespace}
        picker = form.choice("local_queue", names, value=form.section.local_queue or "", read=lambda name: name or None)
        return [
            Heading("How Kueue admits it", "The jobs of one application are one workload, which is admitted whole."),
            Row([form.input("workload_priority"), replace(picker, open_ended=True)], 3),
            *form.rows(["pod_by_pod", "elastic", "bypasses_kueue"], 3),
        ]


def _root_toggle(form: Form) -> Input:
    return form.input("is_cohort", label="The root is a cohort", help="The queues right below it can then borrow too.")


def _cohort_picker(form: Form) -> Input:
    scenario, path = form.scenario, form.subject
    queues = cluster_queues(scenario)
    options = {each: each for each in scenario.queue_tree() if each not in queues and not is_at_or_below(each, path)}
    options[ROOT] = ROOT if ROOT in cohorts(scenario.scheduler.queues) else "None"
    explanation = "Choosing another moves it there, with its jobs and all that is below it."
    address = (*form.address, "cohort")
    return Input(address, "Cohort", parent_of(path), "choice", explanation, options=options, apply=_moved)


def _moved(draft: Draft, address: Address, cohort: str) -> Draft:
    path = str(address[2])
    return draft.applying({(*QUEUES, path, "path"): Edit("Path", f"{cohort}.{path.rpartition('.')[2]}")})


def _flavor_blocks(form: Form) -> list[Block]:
    """The amounts are in the table. Here are which flavors the queue has, and their order."""
    heading, queue, names = form.heading("flavors"), form.section, flavor_names(form.scenario)
    if not names and not queue.flavors:
        return [
            heading,
            Text("Its quota has no flavor. To split it by kind of node, add flavors on the **Flavors** tab."),
        ]
    explanation = "The flavors in which it has quota, in the order in which they are tried. Amounts go in the table."
    chosen = [each.name for each in queue.flavors]
    options = {name: name for name in names}
    picker = Input((*form.address, "flavors"), "Flavors, in order", chosen, "choices", explanation, "none", options)
    return [heading, Row([replace(picker, apply=_with_flavors)])]


def _with_flavors(draft: Draft, address: Address, names: list[str]) -> Draft:
    """Quota that had no flavor goes to the first, and that of the last flavor stays when it is taken off."""
    scenario, where = draft.scenario, address[:-1]
    queue, listed = scenario.queue_tree()[str(where[-1])], value_at(scenario, address)
    known = {each["name"]: each for each in listed}
    if names and KueueQueueSettings.of(queue).nominal_quota:
        known[names[0]] = {"name": names[0]} | {name: value_at(scenario, (*where, name)) for name in _AMOUNTS}
    plain = {(*where, name): listed[0][name] if listed and not names else None for name in _AMOUNTS}
    return draft.changed({address: [known.get(name) or no_quota_in(scenario, queue, name) for name in names], **plain})


def _caption(queue: Queue, is_cluster_queue: bool) -> Iterator[str]:
    own = KueueQueueSettings.of(queue)
    if queue.path == ROOT and not own.is_cohort:
        yield "Not a cohort: nothing is lent across it"
        return
    kind = "Missing ClusterQueue" if own.missing else "ClusterQueue" if is_cluster_queue else "Cohort"
    yield f"{kind} {object_name(queue)}" if own.object_name else kind
    if own.stop_policy != "None":
        yield f"stopped: {own.stop_policy}"
    if is_cluster_queue:
        reclaims = {"Never": "never reclaims", "LowerPriority": "reclaims from lower priorities", "Any": "reclaims"}
        yield from [own.queueing_strategy] if own.queueing_strategy == "StrictFIFO" else []
        yield reclaims[own.reclaim_within_cohort]
    if own.weight != 1:
        yield f"weight {own.weight:g}"
    if ALL_NAMESPACES not in own.namespaces:
        yield f"admits {some_of(own.namespaces, 2) or 'no namespace'}"
    if own.local_queues:
        names = some_of((f"{each.namespace}/{each.name}" for each in own.local_queues), 2)
        yield f"{counted(len(own.local_queues), 'LocalQueue')}: {names}"
