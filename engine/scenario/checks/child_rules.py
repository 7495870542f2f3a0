"""Rules for child clusters, whatever system runs them."""

from collections.abc import Callable, Iterable, Iterator

from ...notation.errors import LocatedProblem, quote
from ...notation.limits import MAX_ASKS, TO_RAISE
from ...registry import Feature, titles_with
from ..model.actions import Cancel, FailNode, RequestResources, StopAutoscaler
from ..model.child_clusters import SECTION
from ..model.children import Child, children_of
from ..model.scenario import Scenario
from .size_rules import expected_asks

ACTIONS_INSIDE = (Cancel, RequestResources, StopAutoscaler, FailNode)


def child_problems(
    scenario: Scenario, problems: Callable[[Scenario], Iterable[LocatedProblem]]
) -> Iterator[LocatedProblem]:
    """`problems` gives those of any scenario, which each child's own must be free of too."""
    if not scenario.has(Feature.PODS):
        schedulers = " or ".join(titles_with([Feature.PODS]))
        message = f"These clusters run as pods, and {scenario.placement.title} places none."
        yield (SECTION,), f"{message} Use {schedulers}, or remove them."
    taken, asks, is_sound = {job.name for job in scenario.jobs}, expected_asks(scenario), True
    for child in children_of(scenario).values():
        own = list(_foreign_actions(child)) or list(problems(child.scenario))
        yield from (((SECTION, child.index, *where), message) for where, message in own)
        for position, job in enumerate(child.entry.jobs):
            if job.name in taken:
                message = f"{quote(job.name)} is also the name of a job outside this cluster. Give each its own name."
                yield (SECTION, child.index, "jobs", position, "name"), message
        taken.update(job.name for job in child.entry.jobs)
        asks, is_sound = asks + expected_asks(child.scenario), is_sound and not own
    if is_sound and expected_asks(scenario) <= MAX_ASKS < asks:
        message = f"Their tasks bring the run to {asks:,.0f} pods and tasks; the limit is {MAX_ASKS:,}."
        yield (SECTION,), f"{message} Submit fewer, or less often. {TO_RAISE}"


def _foreign_actions(child: Child) -> Iterator[LocatedProblem]:
    for index, action in enumerate(child.entry.actions):
        if not isinstance(action, ACTIONS_INSIDE):
            message = (
                f"{action.do} cannot happen inside a Ray cluster. Use cancel, request_resources, stop_autoscaler or "
                f"fail_node here. The scenario's own actions can resize a worker group's job, and suspend, resume or "
                f"cancel job {child.pods.head}."
            )
            yield ("actions", index, "do"), message
