"""The forms of a RayCluster or RayJob, and what the editors say about KubeRay."""

from contextlib import suppress
from dataclasses import replace

from ....notation.errors import ScenarioError
from ....notation.quantities import describe_resources, format_quantity
from ....scenario.editing.child_entries import job_address
from ....scenario.editing.drafts import Draft
from ....scenario.editing.edits import Address
from ....scenario.forms.blocks import Block, Folded, Group, Heading, Input, Row, Text
from ....scenario.forms.child_forms import ChildForms, PodCard
from ....scenario.forms.form import Form
from ....scenario.forms.job_form import queue_input
from ....scenario.forms.system_part import Coverage
from ....scenario.model.children import Child, children_of
from ....scenario.model.workload import Job
from ..children import offer, submission_mode
from ..settings import KubeRaySettings
from .entries import NEW_RAY_JOB

_COVERAGE = Coverage(
    "what a pod requests and what it offers Ray, the sidecar and the submitter, Pending pods that Ray counts as "
    "booting, hosts in a replica, a RayJob's life, gangs, admission, and the loss of a worker or the head. It is "
    "worked out from the source of KubeRay 1.7 and Ray 2.61, not observed",
    assumed="A RayJob's tasks are not pending until they are submitted. Drivers run on the head. A suspended cluster's "
    "unfinished work is submitted again. Retries and a lost head follow Ray's documentation",
    left_out="The seconds that the operator takes, a RayJob on an existing cluster, InteractiveMode, new placeholders "
    "after a retry, the object store's memory, and objects that are lost with a worker",
)
_AUTOSCALING = {"ray": "On", "none": "Off"}
_USUAL_FOR_PODS = ("tolerations", "priority", "do_not_disrupt", "safe_to_evict", "label_selector")


class KubeRayForms(ChildForms):
    def coverage(self) -> Coverage:
        return _COVERAGE

    def sections(self, form: Form) -> dict[str, list[Block]]:
        child, settings = _child(form), KubeRaySettings.of(form.section)
        head = _pod_form(form, child.pods.head)
        form.skip("pools", "jobs", "actions", "autoscaler", "ray_job")
        return {
            "The cluster": [
                Row([form.input("name"), form.input("at"), queue_input(head)], 3),
                *form.all_rows(2),
            ],
            "Ray's autoscaler": _autoscaler(form.inner("autoscaler"), settings, head),
            "Its life": _life(form, settings),
        }

    def pod_card(self, form: Form, job: str) -> PodCard | None:
        child, settings = _child(form), KubeRaySettings.of(form.section)
        pods = _pod_form(form, job)
        served = next(each for each in form.scenario.served_jobs() if each.name == job)
        if job == child.pods.head:
            blocks = _pod_blocks(pods, served, [], form.inner("autoscaler", subject="the head's offer"), "head")
            return PodCard("Head", "", pods.address, blocks)
        if job == child.pods.submitter:
            has_pod = submission_mode(settings) == "K8sJobMode"
            return (
                PodCard("Submitter", "It runs no tasks.", pods.address, _pod_blocks(pods, served)) if has_pod else None
            )
        position = [*child.pods.workers.values()].index(job)
        own, pool = settings.pools[position], child.scenario.pools[position]
        group = form.inner("pools", position, subject=f"worker group {own.name}")
        group.skip(*settings.unread(own))
        sizes = [group.input(name) for name in ("name", "min", "max", "initial")]
        total = {name: amount * (pool.max or 0) for name, amount in pool.resources.items() if amount}
        summary = "It has no max." if pool.max is None else f"At its max, Ray has {describe_resources(total)}."
        blocks = _pod_blocks(pods, served, sizes, group, "resources")
        return PodCard(
            f"Worker group {own.name}",
            summary if total or pool.max is None else "",
            pods.address,
            blocks,
            group.address,
        )


def _child(form: Form) -> Child:
    return children_of(form.scenario)[form.section.name]


def _pod_form(form: Form, job: str) -> Form:
    return Form(form.scenario, job_address(form.scenario, job), job)


def _autoscaler(form: Form, settings: KubeRaySettings, head: Form) -> list[Block]:
    form.skip("head", *settings.unread(settings.autoscaler))
    kind = form.input("kind", options=_AUTOSCALING)
    inputs = [kind, *(form.input(name) for name in form.unplaced(form.usual))]
    elastic = head.rows(["elastic"], 1) if "elastic" in head.fields else []  # Kueue lets no other cluster autoscale.
    if settings.autoscaler.kind == "none":
        return [Row(inputs, 2), *elastic, Text("Each worker group keeps its replicas, unless an action resizes it.")]
    return [Row(inputs, 2), *elastic, Folded(form.rows(form.rare, 2))]


def _life(form: Form, settings: KubeRaySettings) -> list[Block]:
    explanation = "A RayJob makes its cluster for one run of its tasks, and submits them once the cluster is ready."
    toggle = Row([form.toggle("ray_job", NEW_RAY_JOB, help=explanation, apply=_as_ray_job)])
    if not settings.ray_job:
        return [toggle, Text("A RayCluster stays until an action cancels its head's job.")]
    return [toggle, *form.inner("ray_job").all_rows(2)]


def _as_ray_job(draft: Draft, address: Address, is_on: bool) -> Draft:
    """A RayCluster has no submitter. Its job stays only while a slider or an action names it."""
    draft = draft.changed({address: NEW_RAY_JOB if is_on else None})
    child = [*children_of(draft.scenario).values()][int(address[1])]
    if not is_on and child.pods.submitter in child.templates:
        with suppress(ScenarioError):
            return draft.removed(job_address(draft.scenario, child.pods.submitter))
    return draft


def _pod_blocks(
    pods: Form, served: Job, sizes: list[Input] | None = None, ray: Form | None = None, offered: str = ""
) -> list[Block]:
    """`ray` is the section whose field `offered` says what these pods offer Ray."""
    job: Job = pods.section
    _, *requests = pods.amounts("resources")
    limits = pods.amounts("limits")
    added = f"With what KubeRay adds, the pod requests {describe_resources(served.resources)}."
    more = [*pods.rows([name for name in _USUAL_FOR_PODS if name in pods.fields], 2), *([] if job.limits else limits)]
    offers = _offers(ray, offered, job) if ray else []
    return [
        Row(sizes or [], 4),
        Heading("What the pod requests from Kubernetes", "The sum of the containers in its template."),
        *requests,
        Text(added if served.resources != job.resources else ""),
        Group(limits if job.limits else []),
        *offers,
        Row([pods.input("startup_time"), pods.input("grace_period")], 4),
        Folded([*(ray.rows(ray.rare, 3) if ray and sizes else []), *more]),
    ]


def _offers(form: Form, name: str, job: Job) -> list[Block]:
    """An empty input shows the amount that follows from the pod."""
    derived, from_limits = offer(job, {}), offer(job.model_copy(update={"resources": {}}), {})

    def with_hint(one: Input) -> Input:
        if one.kind != "text":
            return one
        resource = str(one.address[-1])
        source = "limit" if resource in from_limits else "request"
        hint = f"{format_quantity(derived[resource], resource)}, its {source}" if resource in derived else "none"
        return replace(one, placeholder=hint)

    heading, row = form.amounts(name)
    assert isinstance(row, Row)
    return [heading, row._replace(inputs=list(map(with_hint, row.inputs)))]
