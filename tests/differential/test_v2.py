"""v2 leaves ties to an arbitrary order, so only decisions that survive a shuffle of that order are compared."""

import random
from collections import Counter
from unittest import mock

from engine.simulation.decisions import Cordon, Note, Terminate
from engine.systems.ray import causes
from engine.systems.ray.policy.autoscaler.launch_queue import LaunchQueue, allowance
from engine.systems.ray.policy.autoscaler.v2 import RayAutoscalerV2
from tests.differential.real_v2 import real_decision, real_launches
from tests.differential.situations import DECISIONS, NOW, situation

SHUFFLES = 3
SHUFFLES_FOR_A_RARE_TIE = 300


class RecordingQueue(LaunchQueue):
    def __init__(self, queued):
        super().__init__()
        for pool, count in queued.items():
            super().add(pool, count, causes.ForAsks(count), 0)
        self.changes = Counter()

    def add(self, pool, count, reason, now):
        self.changes["added", pool.spec.name] += count
        super().add(pool, count, reason, now)

    def cancel(self, pool):
        self.changes["above a max", pool.spec.name] += 1
        super().cancel(pool)


def our_decision(given):
    queue = RecordingQueue(given.queued)
    with mock.patch("engine.systems.ray.policy.autoscaler.v2.LaunchQueue", return_value=queue):
        decisions = RayAutoscalerV2(given.cluster).decide(NOW, given.demand())
    answer = queue.changes
    for decision in decisions:
        match decision:
            case Cordon(node, cause) | Terminate(node, cause):
                answer["idle" if isinstance(cause, causes.IdleTooLong) else "above a max", node.pool.spec.name] += 1
            case Note(causes.RequestTooLarge()):
                answer["refused", "request"] += 1
            case Note(causes.GroupTooLarge(job) | causes.FitsNoPool(job)):
                answer["refused", "group"] += bool(given.cluster.jobs[job].spec.placement_group)
    return +answer


def test_v2_adds_removes_and_refuses_what_rays_does():
    disagreements, seen = {}, Counter()
    for seed in range(2 * DECISIONS):
        given = situation(seed, "v2")
        theirs = real_decision(given, 0)
        if theirs is None:
            seen["beyond Ray"] += 1
        elif any(real_decision(given, shuffle) != theirs for shuffle in range(1, SHUFFLES)):
            seen["ties"] += 1
        elif (ours := our_decision(given)) == theirs:
            seen.update({"compared", *(what for what, _ in theirs)})
        # A few shuffles can miss a tie. It counts as one only if Ray, too, comes to our answer.
        elif any(real_decision(given, shuffle) == ours for shuffle in range(SHUFFLES, SHUFFLES_FOR_A_RARE_TIE)):
            seen["ties"] += 1
        else:
            disagreements[seed] = {"ours": ours, "Ray's": theirs}
        if seen["compared"] == DECISIONS or len(disagreements) == 5:
            break
    print(dict(seen))
    assert disagreements == {}
    assert seen["compared"] == 500
    assert seen["added"] >= 250
    assert min(seen["idle"], seen["above a max"], seen["refused"]) >= 50


def test_v2_sends_as_many_queued_nodes_as_rays_reconciler():
    for seed in range(DECISIONS):
        draw, queue = random.Random(seed), LaunchQueue()
        pools = list(situation(seed, "v2").cluster.pools.values())
        queued, running = (draw.choices(pools, k=draw.randint(1, most)) for most in (25, 12))
        speed = draw.choice([0, 0.0001, 0.25, 1, 1.5, 1000])
        for pool in queued:
            queue.add(pool, 1, causes.ForAsks(1), 0)
        launches = queue.send({pool: allowance(speed, running.count(pool)) for pool in pools}, 0)
        names = ([pool.spec.name for pool in nodes] for nodes in (queued, running))
        assert Counter(launch.pool.spec.name for launch in launches) == real_launches(*names, speed), seed
