"""The questions that can be put to a finished run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...notation.errors import quote, refuse, suggest
from ...notation.phrases import counted
from ...run import Run, check_reached
from ...scenario.model.queues import lineage
from ...simulation.events import NodeLaunched, NodeRemoved
from ...simulation.reasons import Held, Question
from ...simulation.reasons.pending import NextInLine
from ...simulation.reasons.still_up import GoesNext
from ...simulation.state import JobState, Node
from ..feed import Entry, feed
from ..wording import because
from .answer import Answer, Explanation, answers_for_asks, answers_for_nodes, sentence
from .asks import explain_asks
from .choices import explain_choices
from .nodes import why_up
from .outlook import (
    exact_time,
    instead_of_pending,
    leaving_the_line,
    position_after,
    removals,
    when_asks_start,
    when_nodes_go,
)
from .replay import Replay
from .restarts import restarts_so_far


class Explainer:
    """Questions share one replay, which starts afresh only to go back in time. It is not for two threads at once.

    Times are ticks. Answers describe the end of their instant, when the policies have done all that they can. A
    `position`, the number of events that have happened, may lie inside the instant: what is still to happen in it
    then gets an answer of its own. A name that the run does not have raises `ScenarioError`.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._replay: Replay | None = None

    def job(self, name: str, time: int, position: int | None = None) -> Explanation:
        """A job that has no pending asks of its own answers for its nested tasks."""
        replay = self._at(time)
        job = replay.cluster.jobs[_known("job", name, replay.cluster.jobs)]
        if job.children and not replay.pending[job] and replay.pending[job.children]:
            job = job.children
        return self._asks(replay, job.spec.name, [job], position)

    def queue(self, path: str, time: int, position: int | None = None) -> Explanation:
        """For the jobs in it and below it."""
        path = _known("queue", path.lower(), self._run.scenario.queue_tree())
        replay = self._at(time)
        jobs = [job for job in replay.cluster.jobs.values() if path in lineage(job.spec.queue)]
        return self._asks(replay, path, jobs, position)

    def pool(self, name: str, time: int, position: int | None = None) -> Explanation:
        replay = self._at(time)
        nodes = replay.cluster.nodes_of(_known("pool", name, replay.cluster.pools))
        going = [event for event in self._going(time, position).values() if event.pool == name]
        standing = f"At {exact_time(time)}, pool {name} has {counted(len(nodes), 'node') if nodes else 'no nodes'}."
        if not nodes:
            return Explanation(time, standing, _gone_this_instant(going))
        outlook, answers = self._nodes(replay, nodes)
        return Explanation(time, f"{standing} {outlook}", (*_gone_this_instant(going), *answers))

    def node(self, name: str, time: int, position: int | None = None) -> Explanation:
        events = self._run.events
        launches = {event.node: event for event in events if isinstance(event, NodeLaunched)}
        launch, replay = launches[_known("node", name, launches)], self._at(time)
        if node := next((node for node in replay.cluster.nodes() if node.name == name), None):
            outlook, answers = self._nodes(replay, [node])
            return Explanation(time, f"At {exact_time(time)}, {name} is {node.state.value}. {outlook}", answers)
        if launch.time > time:
            return Explanation(
                time, f"At {exact_time(time)}, {name} is not up yet. It is launched at {exact_time(launch.time)}."
            )
        removal = next(event for event in events if isinstance(event, NodeRemoved) and event.node == name)
        going = _gone_this_instant([removal] if name in self._going(time, position) else [])
        return Explanation(time, f"{name} is removed at {exact_time(removal.time)}: {because(removal.cause)}.", going)

    def event(self, index: int) -> Explanation:
        """For the event at that index of the log, as things stood just before it. Only a decision has answers."""
        events = self._run.events
        if not 0 <= index < len(events):
            raise refuse("", f"The run has no event {index}. Use a number from 0 to {len(events) - 1}.")
        event = events[index]
        told = next((entry.text for entry in self._entries_at(event.time) if index in entry.events), None)
        (answers,) = explain_choices(self._at(event.time - 1), [event])
        return Explanation(event.time, f"At {exact_time(event.time)}{f': {told}' if told else ''}.", answers)

    def instant(self, time: int) -> list[Explanation]:
        """For the first event of each feed entry of the latest instant, up to that time, at which anything happened."""
        events = self._run.events
        if not (position := position_after(self._run, time)):
            return []
        time = events[position - 1].time
        entries = self._entries_at(time)
        answers = explain_choices(self._at(time - 1), [events[entry.events[0]] for entry in entries])
        return [
            Explanation(time, f"At {exact_time(time)}: {entry.text}.", each)
            for entry, each in zip(entries, answers, strict=True)
        ]

    def _entries_at(self, time: int) -> list[Entry]:
        return feed(self._run, range(position_after(self._run, time - 1), position_after(self._run, time)))

    def _at(self, time: int) -> Replay:
        check_reached(self._run, time)
        if self._replay is None or self._replay.now > time:
            self._replay = Replay(self._run)
        self._replay.play_to(time)
        return self._replay

    def _asks(self, replay: Replay, subject: str, jobs: Sequence[JobState], position: int | None) -> Explanation:
        run, time, names = self._run, replay.now, {job.spec.name for job in jobs}
        rest_of_instant = [] if position is None else run.events[position : position_after(run, time)]
        next_up = Counter(event.job for event in leaving_the_line(rest_of_instant, names))
        held = (Held(replay.cluster.jobs[name], count, NextInLine()) for name, count in next_up.items())
        answers = tuple(answers_for_asks(Question.PENDING, held))
        when = f"At the end of the instant {exact_time(time)}" if next_up else f"At {exact_time(time)}"
        restarts = restarts_so_far(run, time, jobs)
        if not (pending := sum(replay.pending[job] for job in jobs)):
            instead = instead_of_pending(run, time, names) + restarts
            return Explanation(time, f"{when}, {subject} has no pending asks. {instead}", answers)
        answers += tuple(explain_asks(replay, dict.fromkeys(job for job in jobs if replay.pending[job])))
        outlook = when_asks_start(run, time, names, pending) + restarts
        return Explanation(time, f"{when}, {subject} has {counted(pending, 'pending ask')}. {outlook}", answers)

    def _nodes(self, replay: Replay, nodes: Sequence[Node]) -> tuple[str, tuple[Answer, ...]]:
        run = self._run
        removed = removals(run.events[position_after(run, replay.now) :])
        answers = tuple(
            replace(answer, text=f"{answer.text} {when_nodes_go(run, removed, answer.nodes)}")
            if len(nodes) > 1
            else answer
            for answer in answers_for_nodes(why_up(replay, nodes))
        )
        return when_nodes_go(run, removed, [node.name for node in nodes]), answers

    def _going(self, time: int, position: int | None) -> dict[str, NodeRemoved]:
        return {} if position is None else removals(self._run.events[position : position_after(self._run, time)])


def _gone_this_instant(going: Sequence[NodeRemoved]) -> tuple[Answer, ...]:
    reason, names = GoesNext(this_instant=True), tuple(event.node for event in going)
    answer = Answer(Question.STILL_UP, reason.code, len(names), sentence(reason), (reason,), nodes=names)
    return (answer,) if names else ()


def _known(noun: str, name: str, names: Iterable[str]) -> str:
    known = list(names)
    if name not in known:
        raise refuse("", f"There is no {noun} {quote(name)}. {suggest(name, known) if known else 'The run has none.'}")
    return name
