"""What deserves a look in a run, found without being asked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from ...registry import child_system
from ...run import ChildRun, Run
from ..figures import Measurements
from ..wording import wording_for
from .asks import never_fitting, rejected
from .finding import Finding, SystemFindings, worst_first
from .nodes import idle_nodes, relaunch_loops
from .queues import below_guarantee, lost_work
from .workloads import failed_jobs, refused_pods, stuck_pods

__all__ = ["Finding", "findings", "findings_in"]

_MOST_OF_A_KIND = 5
_CHECKS = (
    *(never_fitting, stuck_pods, rejected, failed_jobs, refused_pods),
    *(below_guarantee, relaunch_loops, lost_work, idle_nodes),
)
"""Work that cannot run comes before waste. Each check gives its worst finding first."""


def findings(run: Run) -> list[Finding]:
    return findings_in(Measurements(run))


def findings_in(measured: Measurements) -> list[Finding]:
    """For a caller that wants the figures too, from one reading of the log."""
    scenario = measured.run.scenario
    operators = [child_system()] if measured.run.children else []
    systems = dict.fromkeys(map(SystemFindings.of, (*scenario.policies, *operators)))
    # A system's own checks read its decisions, which a recording lacks.
    own = [] if measured.run.is_observed else [system.own_findings for system in systems]
    checks = [*own, *_CHECKS, _of_children]
    kinds = (kind for check in checks for _, kind in groupby(check(measured), attrgetter("code")))
    return [finding for kind in kinds for finding in _worst(list(kind))]


def _of_children(measured: Measurements) -> Iterator[Finding]:
    """The same checks in each child cluster, in its own words. Its tasks count with the queue of its pods."""
    inside = {view: Measurements(view) for view in measured.run.children.values()}
    for check in _CHECKS:
        yield from worst_first(_in_parent(each, view, measured) for view, own in inside.items() for each in check(own))


def _in_parent(finding: Finding, view: ChildRun, measured: Measurements) -> Finding:
    name, renamed = view.child.name, wording_for(view.scenario).renamed
    title, text = f"Ray cluster {name}: {renamed(finding.title)}", renamed(finding.text)
    queue = None if finding.pool else measured.ledger.jobs[view.child.pods.head].queue
    return replace(finding, title=title, text=text, queue=queue, pool=finding.pool and f"{name}/{finding.pool}")


def _worst(found: list[Finding]) -> list[Finding]:
    if len(found) <= _MOST_OF_A_KIND:
        return found
    *shown, last = found[:_MOST_OF_A_KIND]
    more = len(found) - _MOST_OF_A_KIND
    return [*shown, replace(last, text=f"{last.text} The list leaves out {more:,} more of this kind.")]
