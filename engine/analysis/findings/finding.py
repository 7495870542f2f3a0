"""A finding, the part through which a system adds its own, and the phrases that findings share."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from ...notation.durations import TICKS_PER_SECOND, format_clock
from ...registry import Part
from ..figures import Measurements


@dataclass(frozen=True)
class Finding:
    code: str
    title: str
    """One line. Like the text, it is plain and holds users' names."""
    text: str
    time: int
    """The tick that shows it best, after every event of that instant."""
    job: str | None = None
    queue: str | None = None
    pool: str | None = None
    size: float = 0
    """How bad it is, in a unit of its kind's own. It orders the findings of several child clusters."""

    @property
    def moment(self) -> str:
        return clock(self.time)

    def to_data(self) -> dict[str, Any]:
        data = {name: value for name, value in asdict(self).items() if name != "size"}
        return data | {"time": self.time / TICKS_PER_SECOND}


class SystemFindings(Part):
    module = "findings"

    def own_findings(self, measured: Measurements) -> Iterable[Finding]:
        """Kind by kind, and of each the worst first. They are listed ahead of the general ones."""
        return ()

    def preemption_delay(self, measured: Measurements, queue: str) -> int:
        """For a scheduler: the ticks for which a queue that is below its guarantee waits before it may preempt."""
        return 0


def worst_first(found: Iterable[Finding]) -> list[Finding]:
    """For one check's findings in several clusters. Those of no size go by time."""
    return sorted(found, key=lambda each: (each.code, -each.size, each.time))


def clock(ticks: int) -> str:
    return format_clock(ticks / TICKS_PER_SECOND)


def share_of(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if part * 100 >= whole else "under 1%"
