"""A child cluster whose nodes are pods of its parent, through a provider that the test brings."""

from functools import partial

from engine import parse_scenario
from engine.notation.durations import ticks
from engine.run import Run, build, policies_for
from engine.simulation.causes import NodeFailed
from engine.simulation.cluster import Cluster
from engine.simulation.events import AskEnded, AskPlaced, ChildClusterEvent, NodeReady, NodeRemoved, Outcome
from engine.simulation.state import Application

POD_START_UP = 10
WORKER_PODS = "{name: worker, count: 0, resources: {cpu: 4}, runtime: forever, on_preempt: drop}"
RAY = """
autoscaler: {kind: ray, idle_timeout: 1m, head: {cpu: 0}}
pools: [{name: workers, resources: {cpu: 4}, max: 2, price_per_hour: 1000}]
jobs: [{name: tasks, count: 2, resources: {cpu: 4}, runtime: 10m}]
"""


class PodProvider:
    def __init__(self, parent, nodes):
        self.parent, self.nodes, self.pods = parent, nodes, {}
        parent.log.observe(self.see)

    def has_capacity(self, pool, now):
        return True

    def provision(self, node, *, is_initial):
        if node.pool.is_head:
            self.nodes.boot_at(node, 0)
            return
        job = self.parent.cluster.jobs["worker"]
        application = Application(node.name, job.spec.queue, (job,), None)
        self.parent.placement.listener.application_submitted(application)
        (self.pods[node],) = self.parent.asks.submit(job, application, [None])

    def release(self, node):
        self.parent.asks.end(self.pods.pop(node), Outcome.CANCELLED)

    def see(self, event):
        for node in [node for node, pod in self.pods.items() if pod.id == getattr(event, "ask", None)]:
            if isinstance(event, AskPlaced):
                self.nodes.boot_at(node, event.time + ticks(POD_START_UP))
            elif isinstance(event, AskEnded):
                self.nodes.terminate(node, NodeFailed())


def run_ray_inside(kubernetes, ray=RAY):
    simulation = build(parse_scenario(f"{kubernetes}\njobs: [{WORKER_PODS}]"), check_invariants=True)
    child, root = Cluster(parse_scenario(ray)), simulation.root
    simulation.add_cluster(root, "ray", child, *policies_for(child), partial(PodProvider, root))
    simulation.run()
    return Run(simulation)


def seconds(events, kind, **fields):
    alike = (event for event in events if isinstance(event, kind))
    return [each.time / ticks(1) for each in alike if all(getattr(each, name) == fields[name] for name in fields)]


def of_ray(run):
    return [event.event for event in run.events if isinstance(event, ChildClusterEvent) and event.cluster == "ray"]


def test_a_childs_node_boots_once_the_parent_has_bought_a_machine_and_placed_its_pod():
    run = run_ray_inside(
        "autoscaler: {kind: cluster-autoscaler}\npools: [{name: vm, resources: {cpu: 8}, max: 1, boot_time: 2m}]"
    )
    (machine_ready,) = seconds(run.events, NodeReady)
    assert machine_ready >= 120
    assert seconds(run.events, AskPlaced) == [machine_ready] * 2
    assert seconds(of_ray(run), AskPlaced) == [machine_ready + POD_START_UP] * 2
    assert [event.time for event in run.events] == sorted(event.time for event in run.events)

    # The two idle timers add up: Ray's minute, and then Cluster Autoscaler's ten.
    done, workers_gone = seconds(of_ray(run), AskEnded)[-1], seconds(of_ray(run), NodeRemoved)
    assert len(workers_gone) == 2
    assert done + 60 <= workers_gone[0] <= done + 70
    assert seconds(run.events, AskEnded) == workers_gone
    (machine_gone,) = seconds(run.events, NodeRemoved)
    assert machine_gone >= workers_gone[-1] + 600


def test_evicting_a_pod_kills_the_childs_node_and_its_task_starts_again_on_another():
    run = run_ray_inside(
        "pools: [{name: vm, resources: {cpu: 4}, initial: 3}]\nactions: [{at: 5m, do: fail_node, node: vm-1}]"
    )
    assert seconds(run.events, AskEnded, outcome=Outcome.EVICTED) == [300]
    assert seconds(of_ray(run), NodeRemoved, cause=NodeFailed()) == [300]
    assert seconds(of_ray(run), AskEnded, outcome=Outcome.EVICTED) == [300]
    _, restarted = seconds(of_ray(run), AskEnded, outcome=Outcome.COMPLETED)
    assert restarted == 300 + POD_START_UP + 600


def test_only_the_roots_nodes_are_billed():
    run = run_ray_inside("duration: 1h\npools: [{name: vm, resources: {cpu: 8}, initial: 1, price_per_hour: 3}]")
    assert len(seconds(of_ray(run), NodeReady, pool="workers")) == 2
    assert run.summary()["cost"] == 3


def test_a_run_with_recurring_faults_lasts_until_the_childs_work_is_done():
    spot = "{name: vm, resources: {cpu: 8}, min: 1, max: 2, spot: true}"
    run = run_ray_inside(
        f"autoscaler: {{kind: cluster-autoscaler}}\npools: [{spot}]\nfaults: {{spot_lifetime: 2h}}",
        RAY.replace("runtime: 10m", "runtime: 30h, checkpoint_every: 1m"),
    )
    assert len(seconds(of_ray(run), AskEnded, outcome=Outcome.EVICTED)) > 5
    assert len(seconds(of_ray(run), AskEnded, outcome=Outcome.COMPLETED)) == 2
