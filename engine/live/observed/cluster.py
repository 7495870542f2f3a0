"""Reads a recording from its start, and on as it grows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from ...formats import Value
from ...kubernetes.manifests.objects import Identity
from ...notation.durations import TICKS_PER_SECOND, format_duration, ticks
from ...notation.errors import ScenarioError, refuse
from ...notation.limits import MAX_ASKS, MAX_POOLS, MAX_SECONDS, TO_RAISE
from ...notation.phrases import counted, some_of, verb
from ...run import Run
from ...scenario.imported.stand_ins import marked
from ...scenario.model.scenario import Scenario
from ...simulation.causes import GapBegan, GapEnded
from ...simulation.events import Event, Noted
from ..entries import Changed, Deleted, Document, Entry, Lost, Objects, Started, Stopped, Synced, Unseen, kind_of
from ..limitations import one_namespace_sentence, unseen_sentences
from ..reader import Reader, Source
from ..trimming.kinds import NODES, PODS, Watching, watchings
from ..values import value_of
from .early_pods import EarlyPods
from .jobs import JobBook
from .messages import Waiting
from .nodes import NodeLog
from .pods import PodLog

Listener = Callable[[int, str, Document], None]
"""Is given the tick, the key and the object, which is empty once it is deleted. It must not change the object."""


@dataclass
class Gap:
    """In ticks. What changed in it is logged late, and what came and went in it may be missing."""

    start: int
    end: int | None
    """`None` while it lasts."""
    why: str


class ObservedRun(Run):
    """Its scenario only names what is in the log. Simulating it, as answers and fixes do, would mean nothing."""

    is_observed = True
    chart_notes: Sequence[str] = ()

    def __init__(self, scenario: Scenario, events: list[Event], end: int, limitations: list[str]) -> None:
        self.scenario, self.events, self.end, self.limitations = scenario, events, end, limitations
        self.is_partial = self.stopped_early = False

    @property
    def stop_notice(self) -> None:
        return None


class ObservedCluster:
    """Tick 0 is the moment when the first watch had listed everything. Its methods raise `ScenarioError`."""

    def __init__(self, source: Source, until: int | None = None, listener: Listener | None = None) -> None:
        """It reads what there is, or up to the tick `until`."""
        self._reader, self._until, self._listener = Reader(source), until, listener
        self.header, self.objects = self._reader.header, Objects()
        self.events: list[Event] = []
        """It only grows. An earlier launch may gain its GPUs, and an earlier preemption its `for_job`."""
        self.gaps: list[Gap] = []
        self.unseen: dict[str, str] = {}
        """The resources that could not be read, at any time so far, each with the reason."""
        self.began_at: datetime | None = None
        """`None` until the first watch has listed everything."""
        self.end = 0
        self.is_stopped = False
        """Whether the last watch was ended in good order. Otherwise it is running, or has crashed."""
        self._origin: int | None = None
        self._is_past_until = False
        self._unreadable: set[str] = set()
        self._nodes, self._jobs = NodeLog(self.events), JobBook(self.objects)
        self._pods = PodLog(self.events, self._nodes, self._jobs)
        self.pods, self._early = self._pods.histories, EarlyPods(self.objects, self.unseen)
        self.refresh()

    def refresh(self) -> bool:
        """Reads what has been appended, and no more. Gives whether there was anything."""
        is_changed = False
        for entry in () if self._is_past_until else self._reader.new_entries():
            time = 0 if self._origin is None else entry.t - self._origin
            if self._until is not None and time > self._until:
                if isinstance(entry, Started | Lost):
                    self._lose(entry)
                self.end, self._is_past_until = self._until, True
                break
            try:
                self._apply(time, entry)
            except RecursionError:
                raise refuse("", "An object in the recording is nested too deeply. Check what wrote it.") from None
            if len(self.pods) > MAX_ASKS or len(self._nodes.pools) > MAX_POOLS or time > ticks(MAX_SECONDS):
                limits = f"{MAX_ASKS:,} pods and {MAX_POOLS:,} pools, over ten years"
                raise refuse("", f"A recording can show at most {limits}. Keep its first part, with head. {TO_RAISE}")
            self.end, is_changed = time, True
        return is_changed

    def run(self) -> ObservedRun:
        """The log so far. Later changes to the recording do not add to it."""
        if self.began_at is None:
            raise refuse("", "The recording is empty: its watch has not yet listed the cluster. Let it run for longer.")
        about = f"What happened in the {self._span(self.end)} from {self.began_at:%Y-%m-%d %H:%M:%S} UTC."
        own = {
            "name": f"Recording of {self.header.context or 'a cluster'}",
            "description": f"{about} {self.header.note}".strip(),
            "pools": tuple(self._nodes.pools.values()),
        }
        prices = (f"pools[{name}].price_per_hour" for name in sorted(self._nodes.made_up_prices))
        scenario = marked(self._jobs.scenario().model_copy(update=own), prices)
        systems = [Watching.of(policy) for policy in scenario.policies if policy.package]
        blind_spots = [each.blind_spot for each in systems if each.blind_spot]
        run = ObservedRun(scenario, self.events[:], self.end, [*self.limitations(), *blind_spots])
        run.chart_notes = [each.chart_note for each in systems if each.chart_note]
        run.gaps = [(gap.start, self.end if gap.end is None else gap.end) for gap in self.gaps]
        return run

    def waiting_at(self, time: int) -> list[Waiting]:
        """The pods that are pending or stuck at that tick, the oldest first, with the cluster's own messages."""
        return list(self._pods.messages.waiting_at(time, self.pods))

    def date_of(self, time: int) -> datetime:
        return (self.began_at or datetime.fromtimestamp(0, UTC)) + timedelta(seconds=time / TICKS_PER_SECOND)

    def family_of(self, pod: Value) -> Identity:
        return self._jobs.family_of(pod)

    def limitations(self, *, of_the_end: bool = False) -> list[str]:
        """What the recording does not show, as plain text: of its whole length, or of its last moment."""
        sentences = [one_namespace_sentence(self.header.namespace)] if self.header.namespace else []
        sentences += unseen_sentences(self.unseen)
        if of_the_end and self._pods.is_in_gap:
            sentences.append("This moment is in a gap of the recording, so the cluster may have changed unseen.")
        elif self.gaps and not of_the_end:
            length = sum((self.end if gap.end is None else gap.end) - gap.start for gap in self.gaps)
            sentences.append(
                f"The recording has {counted(len(self.gaps), 'gap')}, of {self._span(length)} in all. In a gap the "
                "cluster is shown as it last was, changes appear late, and pods that came and went may be missing."
            )
        if self._unreadable:
            names = some_of(sorted(self._unreadable))
            sentences.append(f"{names} could not be read, and {verb(len(self._unreadable), 'is', 'are')} left out.")
        if self._jobs.refusal:
            sentences.append(f"The queues' configuration could not be read: {self._jobs.refusal}")
        return sentences

    @staticmethod
    def _span(length: int) -> str:
        return format_duration(max(round(length / TICKS_PER_SECOND), 1))

    def _apply(self, time: int, entry: Entry) -> None:
        match entry:
            case Changed() | Deleted():
                document = self.objects.apply(entry)
                self._early.see(entry.key)
                is_new_pod = kind_of(entry.key) == PODS.kind and not self._pods.knows(entry.key)
                is_early = is_new_pod and self._early.holds(time, entry.key, value_of(document))
                if self._origin is not None and not is_early:
                    self._log(time, entry.key, document)
            case Unseen():
                self.unseen |= entry.resources
                self._pods.sees_nodes = NODES.resource not in entry.resources
            case Synced() if self._origin is None:
                self._origin, self.is_stopped = entry.t, False
                self.began_at = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=entry.t)
                self._begin()
            case Synced() if self._pods.is_in_gap:
                self.gaps[-1].end, self._pods.is_in_gap = time, False
                self.events.append(Noted(time, GapEnded((time - self.gaps[-1].start) / TICKS_PER_SECOND)))
            case Started() | Lost() if self._origin is not None:
                self._lose(entry)
            case Stopped():
                self.is_stopped = True
        for key in self._early.release(time):
            self._log(time, key, self.objects[key])

    def _lose(self, entry: Started | Lost) -> None:
        """A silent connection is noticed late, so a gap can reach back, even over an earlier one."""
        start, why, noticed = self.end, "no watch was running", self.end
        if isinstance(entry, Lost):
            noticed, why = entry.t - (self._origin or 0), entry.why
            start = max(min(entry.since - (self._origin or 0), noticed), 0)
        if self._until is not None and start > self._until:
            return
        if not self._pods.is_in_gap:
            self.events.append(Noted(noticed if self._until is None else min(noticed, self._until), GapBegan(why)))
        while self.gaps and ((last := self.gaps[-1]).end is None or last.end >= start):
            start, why = min(start, last.start), last.why
            self.gaps.pop()
        self.gaps.append(Gap(start, None, why))
        self._pods.is_in_gap, self.is_stopped = True, False

    def _begin(self) -> None:
        """Nodes come first, then what owns pods, then the running pods, and last those that wait, the oldest first."""
        order = {}
        for key in self.objects:
            document = value_of(self.objects[key])
            try:
                if kind_of(key) == NODES.kind:
                    self._nodes.begin_with(key.rpartition("/")[2], document)
                is_pod, created = kind_of(key) == PODS.kind, document["metadata"]["creationTimestamp"].text()
                order[key] = is_pod, is_pod and not document["spec"]["nodeName"], created
            except ScenarioError:
                self._unreadable.add(key)
        self._nodes.make_ready(0)
        for key in sorted(order, key=order.__getitem__):
            self._log(0, key, self.objects[key])

    def _log(self, time: int, key: str, document: Document) -> None:
        if self._listener:
            self._listener(time, key, document)
        kind, name, value = kind_of(key), key.rpartition("/")[2], value_of(document)
        try:
            if kind == PODS.kind and document:
                self._pods.change(time, key, value)
            elif kind == PODS.kind:
                self._pods.delete(time, key)
            elif kind == NODES.kind and document:
                self._nodes.change(time, name, value)
                self._pods.node_came(time, name)
            elif kind == NODES.kind:
                self._pods.node_goes(time, name)
                self._nodes.remove(time, name)
            elif not document:
                self._pods.hold(time, key, None)
            else:
                for whole in filter(None, (each.whole_workload(value) for each in watchings())):
                    self._jobs.send(whole.owner, whole.marks)
                for held in filter(None, (each.held(value) for each in watchings())):
                    self._pods.hold(time, key, held)
                self._jobs.configure(key, document)
                for verdict in filter(None, (each.verdict(value) for each in watchings())):
                    self._pods.messages.judge(time, verdict)
            self._unreadable.discard(key if document else "")
        except ScenarioError:
            self._unreadable.add(key)
