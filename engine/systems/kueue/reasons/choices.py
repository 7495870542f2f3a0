"""Why a flavor or a victim was chosen, and why the others lost."""

from typing import Literal

from ....simulation.causes import Cause
from ....simulation.reasons.choice import Selection, ThisVictim
from ..causes import Preempted
from .no_preemption import Trait
from .pending import FlavorFailure

Standing = Literal["fits", "borrows", "preempts", "tied", "borrows_further"]


class ThisFlavor(Selection, frozen=True):
    code = "this_flavor"
    resources: tuple[str, ...]
    pod_set: str | None


class BestFlavor(Cause, frozen=True):
    standing: Standing
    stopped_search: bool
    """Otherwise every flavor was tried."""


class FlavorFailed(Cause, frozen=True):
    failure: FlavorFailure


class FlavorWorse(Cause, frozen=True):
    standing: Standing


class FlavorNotTried(Cause, frozen=True):
    pass


class ThisWorkload(ThisVictim, frozen=True):
    pass


class FirstToGo(Cause, frozen=True):
    cause: Preempted
    is_fair: bool
    others: tuple[str, ...]
    """The other victims."""


class Spared(Cause, frozen=True):
    trait: Trait
