"""Findings on settings of a Ray cluster that did not do what they seem to."""

from collections.abc import Iterator

from ....analysis.findings.finding import Finding, clock
from ....analysis.lives import Lives
from ....notation.durations import ticks
from ....notation.quantities import describe_resources
from ....registry import Feature
from ....run import ChildRun
from ....simulation.events import AskEnded, Outcome
from ..settings import KubeRaySettings


def gang_off(view: ChildRun, _: Lives) -> Iterator[Finding]:
    child, scenario = view.child, view.parent.scenario
    has_gang = scenario.has(Feature.GANGS) and any(job.gang for job in scenario.jobs if job.name in child.pods.names())
    empty = next((group for group in KubeRaySettings.of(child.entry).pools if not group.min), None)
    if has_gang and empty and view.events:
        yield Finding(
            "gang_off",
            f"Ray cluster {child.name} asks for gang scheduling, but gets none",
            f"Group {empty.name} has minReplicas 0. {scenario.placement.title} rejects a task group with no members, "
            "and then ignores all the cluster's task groups, so its pods were scheduled one by one. Give every group "
            "a minReplicas of 1 or more.",
            ticks(child.entry.at),
            job=child.pods.workers[empty.name],
        )


def small_placeholder(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    name, run = view.child.pods.head, view.parent
    head = next(job for job in run.scenario.served_jobs() if job.name == name)
    if not head.placeholder_resources:
        return
    jobs = view.child.pods.names()
    ends = [each for each in run.events if isinstance(each, AskEnded) and each.placeholder and each.job in jobs]
    end = next((each for each in ends if each.job == name and each.outcome is Outcome.RELEASED), None)
    if not end or any(each.node is None for each in ends):  # A gang that times out releases it for another reason.
        return
    placed = next((pod.placed for pod in lives.pods.values() if pod.job == name and pod.placed), None)
    fate = "It never found any."
    if placed:
        fate = f"That took {clock(placed.time - end.time)}." if placed.time > end.time else "This time it did at once."
    yield Finding(
        "placeholder_too_small",
        f"The gang of Ray cluster {view.child.name} held too little room for its head",
        f"The head's placeholder requests {describe_resources(head.placeholder_resources)}, but with the containers "
        f"that KubeRay adds the pod requests {describe_resources(head.resources)}. The placeholder was released at "
        f"{clock(end.time)}, and the head had to find room by itself. {fate}",
        end.time,
        job=name,
    )


def offer_above_request(view: ChildRun, lives: Lives) -> Iterator[Finding]:
    """Rounding a request up to a whole CPU is left out, since nearly every small pod has that."""
    requests = {job.name: job.resources for job in view.parent.scenario.jobs}
    for pool in view.scenario.pools:
        job = view.child.job_of_pool(pool.name)
        asked: dict[str, float] = {
            name: requests[job].get(name, 0) for name in ("cpu", "gpu") if name in pool.resources
        }
        short = {name: amount for name, amount in asked.items() if pool.resources[name] >= amount + 1}
        workers = (each for each in lives.workers[view.child.name].values() if each.launch.pool == pool.name)
        if short and (used := next((each for each in workers if each.tasks), None)):
            offered = describe_resources({name: pool.resources[name] for name in short})
            yield Finding(
                "offer_above_request",
                f"A worker of {job} offers Ray {offered}, but requests {describe_resources(short)}",
                "Ray fills a worker by its offer, while Kubernetes packs and buys nodes by its request. Busy workers "
                "can therefore use more than their node has. The run does not slow them down for that, so its times "
                "and its cost may be too low.",
                used.joined_at or 0,
                job=job,
                size=max(pool.resources[name] - amount for name, amount in short.items()),
            )
