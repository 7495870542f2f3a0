"""One v2 decision on 10,000 asks of three shapes, here and in Ray:  python -m tests.benchmarks.ray_decision"""

import logging
import time
from collections import Counter

import tests.differential.conftest  # noqa: F401  (it keeps Ray off the network, so it comes before Ray)
from engine.scenario.checks.validation import from_data
from engine.simulation.cluster import Cluster
from engine.simulation.state import Node, NodeState
from tests.benchmarks.measuring import tell
from tests.differential.real_v2 import real_decision
from tests.differential.situations import Situation
from tests.differential.test_v2 import our_decision

SCENARIO = {
    "pools": [
        {"name": "small", "resources": {"cpu": 16}, "max": 2000},
        {"name": "large", "resources": {"cpu": 64}, "max": 2000},
        {"name": "gpu", "resources": {"cpu": 32, "gpu": 8}, "max": 2000},
    ],
    "autoscaler": {"kind": "ray", "max_workers": 5000},
    "jobs": [
        {"name": "a", "count": 5000, "resources": {"cpu": 1}},
        {"name": "b", "count": 3000, "resources": {"cpu": 4}},
        {"name": "c", "count": 2000, "resources": {"cpu": 2, "gpu": 1}},
    ],
}


def timed(decide):
    cluster = Cluster(from_data(SCENARIO))
    kind = cluster.kinds.of(cluster.head, "head", {}, ())
    cluster.head.nodes["head"] = Node("head", cluster.head, 0, 0, cluster.head.capacity, kind, {}, NodeState.READY)
    start = time.process_time()
    answer = decide(Situation(cluster, Counter()))
    return time.process_time() - start, answer


if __name__ == "__main__":
    logging.disable(logging.CRITICAL)
    ours, our_answer = timed(our_decision)
    theirs, their_answer = timed(lambda situation: real_decision(situation, 0))
    same = bool(our_answer) and our_answer == their_answer
    figure = f"{ours * 1000:.1f} ms; {theirs / ours:,.0f} times as fast as Ray's {theirs:.1f} s"
    tell("One Ray v2 decision", figure, "30 times, same answer", same and theirs / ours >= 30)
