"""The failures that lie between Ray and Kubernetes."""

from collections.abc import Iterator

from ....analysis.figures import Measurements
from ....analysis.findings.finding import Finding, SystemFindings, worst_first
from ....analysis.lives import Lives
from . import ray_jobs, settings, workers


class KubeRayFindings(SystemFindings):
    def own_findings(self, measured: Measurements) -> Iterator[Finding]:
        """Work that cannot run comes before waste."""
        lives = Lives(measured.run)
        checks = (
            *(ray_jobs.never_submitted, ray_jobs.failed, workers.never_joined, workers.taken_away),
            *(settings.gang_off, settings.small_placeholder, settings.offer_above_request),
            *(ray_jobs.cluster_kept, workers.waves, workers.two_timers),
        )
        for check in checks:
            yield from worst_first(each for view in measured.run.children.values() for each in check(view, lives))
