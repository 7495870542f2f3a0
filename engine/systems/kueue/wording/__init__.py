"""Words for Kueue's causes and reasons."""

from ....analysis.wording.describing import SystemWording
from . import causes, choices, no_preemption, pending


class KueueWording(SystemWording):
    describers = (
        *(causes.decisions, pending.why_not_queued, pending.why_no_quota, pending.circumstances),
        *(no_preemption.why_no_preemption, choices.choice_of_flavor, choices.choice_of_victim),
    )
