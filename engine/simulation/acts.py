"""Carrying out a scenario's actions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from ..scenario import actions
from ..scenario.durations import ticks
from ..scenario.queues import Queue
from .asks import AskLifecycle
from .causes import AutoscalerResumed, NodeFailed, NoSuchNode, SchedulerRestarted
from .clock import Clock
from .events import ActionTaken, Event, Noted
from .nodes import NodeLifecycle
from .passes import Passes
from .policies import Autoscaler, Gatekeeper, Scheduler
from .state import Cluster, Node


@dataclass
class Acts:
    cluster: Cluster
    clock: Clock
    asks: AskLifecycle
    nodes: NodeLifecycle
    passes: Passes
    scheduler: Scheduler
    autoscaler: Autoscaler | None
    log: Callable[[Event], None]
    scheduler_back_at: int = 0
    _queues: dict[str, Queue] = field(default_factory=dict)

    def take(self, action: actions.Action) -> None:
        self.log(ActionTaken(self.clock.now, action))
        match action:
            case actions.Cancel():
                self.asks.cancel(self.cluster.jobs[action.job])
            case actions.Scale():
                self._scale(action)
            case actions.FailNode() | actions.Interrupt():
                self._hit_node(action)
            case actions.NoCapacity():
                self.nodes.cloud.run_short(action)
            case actions.NeverJoin():
                self.nodes.cloud.spoil_launches(action)
            case actions.StopAutoscaler():
                self._stop_autoscaler(action.lasts)
            case actions.RestartScheduler():
                self._restart_scheduler(action.lasts)
            case actions.SetQueue():
                self._queues = self._queues or self.cluster.scenario.queue_tree()
                queue = self._queues[action.queue] = action.applied_to(self._queues[action.queue])
                self.scheduler.queue_changed(queue, self.clock.now)
            case actions.RequestResources():
                self.cluster.standing_request = tuple(
                    (self.cluster.shape(self.cluster.space.vector(bundles.resources), {}), bundles.count)
                    for bundles in action.bundles
                )

    def _scale(self, action: actions.Scale) -> None:
        if isinstance(self.autoscaler, Gatekeeper) and (refusal := self.autoscaler.refusal(action)):
            self.log(Noted(self.clock.now, refusal))
        else:
            self.nodes.resize(self.cluster.pools[action.pool], self.cluster.nodes_of(action.pool), action.to)

    def _hit_node(self, action: actions.FailNode | actions.Interrupt) -> None:
        nodes = self.cluster.nodes_of(action.node.rpartition("-")[0])
        node: Node | None = next((node for node in nodes if node.name == action.node), None)
        if node is None:
            self.log(Noted(self.clock.now, NoSuchNode(action.node)))
        elif isinstance(action, actions.FailNode):
            self.nodes.terminate(node, NodeFailed())
        else:
            self.nodes.interrupt(node)

    def _stop_autoscaler(self, lasts: float | None) -> None:
        if lasts is None:
            self.passes.stop_until(math.inf)
        elif self.autoscaler:
            back_at = self.clock.now + ticks(lasts)
            self.passes.stop_until(back_at)
            self.clock.wake(back_at).calls.append(self._autoscaler_resumed)

    def _autoscaler_resumed(self) -> None:
        if not self.passes.is_stopped():
            self.log(Noted(self.clock.now, AutoscalerResumed()))

    def _restart_scheduler(self, lasts: float) -> None:
        self.scheduler_back_at = max(self.scheduler_back_at, self.clock.now + ticks(lasts))
        if lasts:
            self.clock.wake(self.scheduler_back_at).calls.append(self._scheduler_restarted)
        else:
            self._scheduler_restarted()

    def _scheduler_restarted(self) -> None:
        if self.clock.now >= self.scheduler_back_at:
            self.scheduler.restarted()
            self.log(Noted(self.clock.now, SchedulerRestarted()))
