"""Words for kube-scheduler's causes and reasons."""

from ...analysis.wording import Wording
from ...analysis.wording.describing import SystemWording
from ...simulation.causes import Cause
from .causes import HighestScore


def _causes(cause: Cause, words: Wording) -> str | None:
    return "the node had the highest score" if isinstance(cause, HighestScore) else None


class KubeSchedulerWording(SystemWording):
    describers = (_causes,)
