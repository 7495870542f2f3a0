"""The questions that can be put to a finished run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...notation.errors import quote, refuse, suggest
from ...notation.phrases import counted
from ...run import Run, check_reached
from ...scenario.model.queues import lineage
from ...simulation.events import Event, NodeLaunched, NodeRemoved
from ...simulation.reasons import JobReason, Question
from ...simulation.reasons.pending import NextInLine
from ...simulation.reasons.still_up import GoesNext
from ...simulation.state import JobState, Node
from ..feed import Entry, feed
from ..wording import wording_for
from .admission import after_eviction, when_admitted
from .answer import Answer, Explanation, answers_for_asks, answers_for_nodes
from .asks import explain_asks
from .choices import explain_choices
from .nodes import why_up
from .outlook import (
    ends_of_waits,
    exact_time,
    instead_of_pending,
    position_after,
    removals,
    restarts_so_far,
    when_asks_start,
    when_nodes_go,
)
from .replay import Replay, replay_to


class ClusterExplainer:
    """Questions share one replay, which starts afresh to go back or far on. It is not for two threads at once.

    Times are ticks. Answers describe the end of their instant, when the policies have done all that they can. A
    `position`, the number of events that have happened, may lie inside the instant: what is still to happen in it
    then gets an answer of its own. A name that the run does not have raises `ScenarioError`.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._words = wording_for(run.scenario)
        self._replay: Replay | None = None

    def job(self, name: str, time: int, position: int | None = None) -> Explanation:
        """A job that has no pending asks of its own answers for its nested tasks."""
        replay = self._at(time)
        job = replay.cluster.jobs[known("job", name, {each.spec.name: None for each in replay.cluster.jobs.values()})]
        if job.children and not replay.pending[job] and replay.pending[job.children]:
            job = job.children
        return self._asks(replay, f"job {job.spec.name}", list(job.with_variants()), position)

    def queue(self, path: str, time: int, position: int | None = None) -> Explanation:
        """For the jobs in it and below it."""
        groups = self._run.scenario.groups()
        path = known("queue", path.lower(), groups.tree)
        replay = self._at(time)
        jobs = [job for job in replay.cluster.jobs.values() if path in lineage(groups.of(job.spec))]
        return self._asks(replay, f"{groups.noun} {groups.label(path)}", jobs, position)

    def namespace(self, name: str, time: int, position: int | None = None) -> Explanation:
        known("namespace", name, self._run.scenario.namespaces())
        replay = self._at(time)
        jobs = [job for job in replay.cluster.jobs.values() if job.spec.namespace == name]
        return self._asks(replay, f"namespace {name}", jobs, position)

    def pool(self, name: str, time: int, position: int | None = None) -> Explanation:
        replay = self._at(time)
        nodes = replay.cluster.nodes_of(known("pool", name, replay.cluster.pools))
        going = [event for event in self._going(time, position).values() if event.pool == name]
        standing = f"At {exact_time(time)}, pool {name} has {counted(len(nodes), 'node') if nodes else 'no nodes'}."
        if not nodes:
            return Explanation(time, standing, self._gone_this_instant(going))
        outlook, answers = self._nodes(replay, nodes)
        return Explanation(time, f"{standing} {outlook}", (*self._gone_this_instant(going), *answers))

    def node(self, name: str, time: int, position: int | None = None) -> Explanation:
        events = self._run.events
        launches = {event.node: event for event in events if isinstance(event, NodeLaunched)}
        launch, replay = launches[known("node", name, launches)], self._at(time)
        if node := next((node for node in replay.cluster.nodes() if node.name == name), None):
            outlook, answers = self._nodes(replay, [node])
            return Explanation(time, f"At {exact_time(time)}, node {name} is {node.state.value}. {outlook}", answers)
        if launch.time > time:
            return Explanation(
                time, f"At {exact_time(time)}, node {name} is not up yet. It is launched at {exact_time(launch.time)}."
            )
        removal = next(event for event in events if isinstance(event, NodeRemoved) and event.node == name)
        going = self._gone_this_instant([removal] if name in self._going(time, position) else [])
        cause = self._words.describe(removal.cause)
        return Explanation(time, f"Node {name} was removed at {exact_time(removal.time)}, because {cause}.", going)

    def event(self, index: int) -> Explanation:
        """For the event at that index of the log, as things stood just before it. Only a decision has answers."""
        events = self._run.events
        if not 0 <= index < len(events):
            raise refuse("", f"The run has no event {index}. Use a number from 0 to {len(events) - 1}.")
        event = events[index]
        text = next((entry.text for entry in self._entries_at(event.time) if index in entry.events), None)
        (answers,) = explain_choices(self._at(event.time - 1), [event])
        headline = f"At {exact_time(event.time)}{f': {text}' if text else '.'}"
        return self._with_history(Explanation(event.time, headline, answers), event)

    def instant(self, time: int) -> list[Explanation]:
        """For the first event of each feed entry of the latest instant, up to that time, at which anything happened."""
        events = self._run.events
        if not (position := position_after(self._run, time)):
            return []
        time = events[position - 1].time
        entries = self._entries_at(time)
        answers = explain_choices(self._at(time - 1), [events[entry.events[0]] for entry in entries])
        return [
            self._with_history(Explanation(time, f"At {exact_time(time)}: {entry.text}", each), events[entry.events[0]])
            for entry, each in zip(entries, answers, strict=True)
        ]

    def _with_history(self, found: Explanation, event: Event) -> Explanation:
        """One cluster's events have no causes in other layers."""
        return found

    def _entries_at(self, time: int) -> list[Entry]:
        return feed(self._run, range(position_after(self._run, time - 1), position_after(self._run, time)))

    def _at(self, time: int) -> Replay:
        check_reached(self._run, time)
        self._replay = replay_to(self._run, time, self._replay)
        return self._replay

    def _asks(self, replay: Replay, subject: str, jobs: Sequence[JobState], position: int | None) -> Explanation:
        run, words, time, names = self._run, self._words, replay.now, {job.spec.name for job in jobs}
        rest_of_instant = [] if position is None else run.events[position : position_after(run, time)]
        next_up = Counter(event.job for event in ends_of_waits(rest_of_instant, names))
        held = (JobReason(replay.cluster.jobs[name], count, NextInLine()) for name, count in next_up.items())
        answers = tuple(answers_for_asks(Question.PENDING, held, words))
        when = f"At the end of the instant {exact_time(time)}" if next_up else f"At {exact_time(time)}"
        restarts = restarts_so_far(run, time, jobs, words)
        if not (pending := sum(replay.pending[job] for job in jobs)):
            instead = instead_of_pending(run, time, names) + restarts
            return Explanation(time, f"{when}, {subject} has no pending {words.noun}s. {instead}", answers)
        answers += tuple(explain_asks(replay, dict.fromkeys(job for job in jobs if replay.pending[job]), words))
        outlook = when_asks_start(run, time, names, pending, words.noun)
        if replay.admission:
            outlook = when_admitted(run, time, names, pending) + outlook + after_eviction(run, time, names, pending)
        outlook += restarts
        return Explanation(time, f"{when}, {subject} has {words.asks(pending, 'pending')}. {outlook}", answers)

    def _nodes(self, replay: Replay, nodes: Sequence[Node]) -> tuple[str, tuple[Answer, ...]]:
        run, words = self._run, self._words
        removed = removals(run.events[position_after(run, replay.now) :])
        answers = tuple(
            replace(answer, text=f"{answer.text} {when_nodes_go(run, removed, answer.nodes, words)}")
            if len(nodes) > 1
            else answer
            for answer in answers_for_nodes(why_up(replay, nodes), words)
        )
        return when_nodes_go(run, removed, [node.name for node in nodes], words), answers

    def _gone_this_instant(self, going: Sequence[NodeRemoved]) -> tuple[Answer, ...]:
        reason, names = GoesNext(this_instant=True), tuple(event.node for event in going)
        text = f"{self._words.describe(reason)}."
        return (Answer(Question.STILL_UP, reason.code, len(names), text, (reason,), nodes=names),) if names else ()

    def _going(self, time: int, position: int | None) -> dict[str, NodeRemoved]:
        return {} if position is None else removals(self._run.events[position : position_after(self._run, time)])


def known(noun: str, name: str, names: Iterable[str]) -> str:
    names = list(names)
    if name not in names:
        raise refuse("", f"There is no {noun} {quote(name)}. {suggest(name, names) if names else 'The run has none.'}")
    return name
