"""A finding, and the phrases that findings share."""

from dataclasses import asdict, dataclass
from typing import Any

from ...notation.durations import TICKS_PER_SECOND, format_clock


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

    @property
    def moment(self) -> str:
        return clock(self.time)

    def to_data(self) -> dict[str, Any]:
        return asdict(self) | {"time": self.time / TICKS_PER_SECOND}


def clock(ticks: int) -> str:
    return format_clock(ticks / TICKS_PER_SECOND)


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if part * 100 >= whole else "under 1%"
