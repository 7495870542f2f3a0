"""v1 breaks every tie by pool name or by the provider's order, so every pass is compared, node for node."""

from collections import Counter

from engine.simulation.decisions import Launch, Note, Terminate
from engine.systems.ray.policy.autoscaler import ray_autoscaler
from tests.differential.real_v1 import real_pass
from tests.differential.situations import DECISIONS, NOW, situation


def test_v1_launches_and_removes_what_rays_does():
    disagreements, seen = {}, Counter()
    for seed in range(DECISIONS):
        given = situation(seed, "v1")
        launched, removed, causes = Counter(), set(), set()
        for decision in ray_autoscaler(given.cluster).decide(NOW, given.demand()):
            if isinstance(decision, Launch):
                launched[decision.pool.spec.name] += decision.count
                causes |= {"a launch", type(decision.cause.reason).__name__}
            elif isinstance(decision, Terminate):
                removed.add(decision.node.name)
            if isinstance(decision, Terminate | Note):
                causes.add(type(decision.cause).__name__)
        if (launched, removed) != (theirs := real_pass(given)):
            disagreements[seed] = {"ours": (launched, removed), "Ray's": theirs}
        seen.update(causes)
    print(dict(seen))
    assert disagreements == {}
    assert seen["a launch"] >= 250
    launches = ["BelowMin", "ForRequest", "ForGroup", "ForAsks", "HeldByBootingLimit", "DemandCapped", "GroupTooLarge"]
    assert [rule for rule in [*launches, "IdleTooLong", "AbovePoolMax", "AboveClusterMax"] if seen[rule] < 10] == []
