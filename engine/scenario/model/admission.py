"""What holds whole workloads back from the scheduler until there is quota for them."""

from typing import TYPE_CHECKING, Annotated, Literal

from ...notation.fields import Lower, Section, setting
from ...registry import Policy, admissions
from .composition import with_system_settings

if TYPE_CHECKING:
    AdmissionKind = str
else:
    AdmissionKind = Literal[*admissions()]


@with_system_settings("admission")
class Admission(Section):
    """What admits whole workloads against quotas, before the scheduler sees their pods."""

    kind: Annotated[AdmissionKind, Lower] = setting(
        "Admission", "What holds a workload until there is quota for it. Its queues are the scheduler's queues.", "none"
    )

    @property
    def policy(self) -> Policy:
        return admissions()[self.kind]
