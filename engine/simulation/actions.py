"""Carrying out a scenario's actions."""

import math
from dataclasses import dataclass, field

from ..notation.durations import TICKS_PER_SECOND, ticks
from ..registry import Feature
from ..scenario.model import actions
from ..scenario.model.queues import Queue, effective_limit
from . import action_outcomes as outcomes
from .asks import AskLifecycle
from .causes import AutoscalerResumed, Cause, NodeFailed, NoSuchNode, SchedulerRestarted
from .clock import Agenda
from .cluster import Cluster
from .events import ActionTaken, Noted
from .log import ClusterLog
from .nodes import NodeLifecycle
from .passes import Passes
from .policies import Admission, ClusterListener, ManagedService, NodeAutoscaler
from .state import NodeState


@dataclass
class ActionRunner:
    cluster: Cluster
    agenda: Agenda
    log: ClusterLog
    asks: AskLifecycle
    nodes: NodeLifecycle
    passes: Passes
    listener: ClusterListener
    autoscaler: NodeAutoscaler | None
    admission: Admission | None
    scheduler_back_at: int = 0
    _queues: dict[str, Queue] = field(default_factory=dict)

    def take(self, action: actions.Action) -> None:
        self.log.record(ActionTaken(self.agenda.clock.now, action))
        match action:
            case actions.Cancel():
                self._cancel(action)
            case actions.Resize() | actions.Suspend() | actions.Resume():
                if self.asks.controller:
                    self.asks.controller.take(action)
                else:
                    self._note(outcomes.NoController(action.job))
            case actions.Scale():
                self._scale(action)
            case actions.FailNode() | actions.Interrupt():
                self._fail_or_interrupt(action)
            case actions.NoCapacity() | actions.NeverJoin():
                self.nodes.provider.inject_fault(action)
            case actions.StopAutoscaler():
                self._stop_autoscaler(action.lasts)
            case actions.RestartScheduler():
                self._restart_scheduler(action.lasts)
            case actions.SetQueue():
                self._set_queue(action)
            case actions.RequestResources():
                self._request_resources(action)

    def _note(self, cause: Cause) -> None:
        self.log.record(Noted(self.agenda.clock.now, cause))

    def _cancel(self, action: actions.Cancel) -> None:
        job = self.cluster.jobs[action.job]
        has_results = job.spec.keeps_result and any(job in node.results for node in self.cluster.nodes())
        has_asks = job.uncreated or any(each.asks for each in job.with_variants())
        if not (has_asks or has_results or (job.children and job.children.asks)):
            self._note(outcomes.NoAsksToCancel(action.job, job.cancelled))
        self.asks.cancel(job, gracefully=action.graceful)

    def _scale(self, action: actions.Scale) -> None:
        nodes = self.cluster.nodes_of(action.pool)
        if isinstance(self.autoscaler, ManagedService) and (refusal := self.autoscaler.refusal(action)):
            self._note(refusal)
        elif action.to == sum(node.state is not NodeState.DRAINING for node in nodes):
            self._note(outcomes.AlreadyThatSize(action.pool, action.to))
        else:
            self.nodes.resize(self.cluster.pools[action.pool], nodes, action.to)

    def _fail_or_interrupt(self, action: actions.FailNode | actions.Interrupt) -> None:
        node = self.cluster.nodes_by_name.get(action.node)
        if node is None:
            self._note(NoSuchNode(action.node))
        elif isinstance(action, actions.FailNode):
            self.nodes.terminate(node, NodeFailed())
        elif node.reclaimed_at is not None:
            self._note(outcomes.AlreadyInterrupted(node.name))
        else:
            self.nodes.interrupt(node)

    def _set_queue(self, action: actions.SetQueue) -> None:
        scenario = self.cluster.scenario
        self._queues = self._queues or scenario.queue_tree()
        before = self._queues[action.queue]
        queue = self._queues[action.queue] = action.applied_to(before)
        if not scenario.has(Feature.QUEUE_TREE):
            self._note(outcomes.NoQueueLimits(action.queue))
        elif _limits(queue) == _limits(before):
            self._note(outcomes.SameLimits(action.queue))
        self.listener.queue_changed(queue, self.agenda.clock.now)
        if self.admission:
            self.admission.queue_changed(queue, self.agenda.clock.now)

    def _request_resources(self, action: actions.RequestResources) -> None:
        cluster, scenario = self.cluster, self.cluster.scenario
        request = tuple(
            (cluster.shape(cluster.space.vector(each.resources), {}), each.count) for each in action.bundles
        )
        if not (scenario.has(Feature.STANDING_REQUESTS) and scenario.autoscaler.scales):
            self._note(outcomes.RequestNotRead())
        elif request == cluster.standing_request:
            self._note(outcomes.SameRequest(is_empty=not request))
        cluster.standing_request = request

    def _stop_autoscaler(self, lasts: float | None) -> None:
        back_at = None if lasts is None else self.agenda.clock.now + ticks(lasts)
        down_until = self.passes.stopped_until
        if not self.cluster.scenario.autoscaler.scales:
            self._note(outcomes.NoAutoscalerToStop())
        elif down_until >= (back_at or math.inf):
            until = None if math.isinf(down_until) else down_until / TICKS_PER_SECOND
            self._note(outcomes.AutoscalerAlreadyDown(until))
        elif back_at is None:
            self.passes.stop_until(math.inf)
        else:
            self.passes.stop_until(back_at)
            self.agenda.wake(back_at).calls.append(self._autoscaler_resumed)

    def _autoscaler_resumed(self) -> None:
        if not self.passes.is_stopped():
            self._note(AutoscalerResumed())

    def _restart_scheduler(self, lasts: float) -> None:
        back_at = self.agenda.clock.now + ticks(lasts)
        if self.scheduler_back_at > self.agenda.clock.now and self.scheduler_back_at >= back_at:
            self._note(outcomes.SchedulerAlreadyDown(self.scheduler_back_at / TICKS_PER_SECOND))
            return
        self.scheduler_back_at = back_at
        if lasts:
            self.agenda.wake(back_at).calls.append(self._scheduler_restarted)
        else:
            self._scheduler_restarted()

    def _scheduler_restarted(self) -> None:
        if self.agenda.clock.now >= self.scheduler_back_at:
            self.listener.restarted()
            self._note(SchedulerRestarted())


def _limits(queue: Queue) -> object:
    limits = {"guaranteed": effective_limit(queue.guaranteed), "max": effective_limit(queue.max)}
    return dict(queue) | limits | {"max_applications": queue.max_applications or None}
