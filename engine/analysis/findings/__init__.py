"""What deserves a look in a run, found without being asked."""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from ...run import Run
from ..figures import Measurements
from .asks import never_fitting, rejected
from .finding import Finding, SystemFindings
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
    systems = dict.fromkeys(map(SystemFindings.of, scenario.policies))
    checks = [*(system.own_findings for system in systems), *_CHECKS]
    kinds = (kind for check in checks for _, kind in groupby(check(measured), attrgetter("code")))
    return [finding for kind in kinds for finding in _worst(list(kind))]


def _worst(found: list[Finding]) -> list[Finding]:
    if len(found) <= _MOST_OF_A_KIND:
        return found
    *shown, last = found[:_MOST_OF_A_KIND]
    more = len(found) - _MOST_OF_A_KIND
    return [*shown, replace(last, text=f"{last.text} The list leaves out {more:,} more of this kind.")]
