"""What the cluster itself says of the pods that wait."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...simulation.causes import ClusterSays
from ...simulation.events import Event, Noted
from ..trimming.kinds import Verdict
from .histories import PodHistory


class Waiting(NamedTuple):
    pod: str
    """NAMESPACE/NAME. Empty if its suspended workload has not created it."""
    job: str
    since: int
    message: str
    """The cluster's own words. Empty if it has given none yet."""
    node: str
    """Empty unless the pod has a node and is stuck there, as in ImagePullBackOff."""


class Messages:
    def __init__(self, events: list[Event]) -> None:
        self._events = events
        self._last_said: dict[str, str] = {}
        self._verdicts: dict[str, list[tuple[int, Verdict]]] = {}
        self.job_of_uid: dict[str, str] = {}
        """For owners, and for pods that are gated or have none."""

    def say(self, time: int, history: PodHistory, message: str) -> None:
        """The scheduler's figures change with every try, so only a pod's first message goes into the feed."""
        if message != (history.messages[-1][1] if history.messages else ""):
            if not history.messages:
                self.note(time, history.job, message)
            history.messages.append((time, sys.intern(message)))

    def note(self, time: int, job: str, message: str) -> None:
        if job and message and self._last_said.get(job) != message:
            self._last_said[job] = message
            self._events.append(Noted(time, ClusterSays(job, message)))

    def judge(self, time: int, verdict: Verdict) -> None:
        for uid in verdict.owners:
            if not (earlier := self._verdicts.setdefault(uid, [])) or earlier[-1][1] != verdict:
                earlier.append((time, verdict))
                self.note(time, self.job_of_uid.get(uid, ""), verdict.message)

    def verdict_on(self, history: PodHistory, time: int) -> Verdict | None:
        known = (self._verdicts.get(uid, ()) for uid in (history.uid, *history.belonging.owners))
        return next((verdict for each in known for at, verdict in reversed(each) if at <= time), None)

    def waiting_at(self, time: int, histories: Iterable[PodHistory]) -> Iterator[Waiting]:
        for each in histories:
            if each.submitted <= time and (each.ended is None or time < each.ended):
                is_placed = each.placed is not None and each.placed <= time
                message = next((text for at, text in reversed(each.messages) if at <= time), "")
                if (message or not is_placed) and not each.belonging.is_placeholder:
                    verdict = None if is_placed else self.verdict_on(each, time)
                    name = each.key.partition("/")[2] if each.created is not None and each.created <= time else ""
                    message = (verdict and verdict.message) or message
                    yield Waiting(name, each.job, each.submitted, message, each.node if is_placed else "")
