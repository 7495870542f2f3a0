"""A watch of 1,000 nodes and 20,000 pods with 50 changes a second, and a reader that follows its recording."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import count, islice
from pathlib import Path

import psutil

from tests.benchmarks.measuring import measure, tell
from tests.live.api_server import ApiServer
from tests.live.objects import Canned, changed, node, pod, thing

NODES, PODS, RATE, SECONDS = 1000, 20_000, 50, 30
FOLLOW = """
import pathlib, sys, time
from engine.live.observed import ObservedCluster
cluster = ObservedCluster(pathlib.Path(sys.argv[1]))
cluster.run()
print(flush=True)
while sys.argv[2:]:
    time.sleep(0.5)
    if cluster.refresh():
        cluster.run()
"""


def full_pod(number, **state):
    """About 4 kB, most of which is not kept. Ten pods share a Job."""
    environment = [{"name": f"SETTING_{each}", "value": "x" * 60} for each in range(30)]
    resources = {"requests": {"cpu": "100m", "memory": "256Mi"}, "limits": {"memory": "512Mi"}}
    containers = [{"name": name, "env": environment[at::2], "resources": resources} for at, name in enumerate("ab")]
    taints = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
    tolerations = [
        {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300} for key in taints
    ]
    owner, labels = ("Job", f"job-{number // 10}"), {f"label-{each}": f"value-{number}" for each in range(8)}
    own = {"namespace": f"team-{number // 10 % 50}", "containers": containers, "tolerations": tolerations}
    return pod(f"pod-{number}", labels=labels, owner=owner, **own, **state)


def churn(put, delete):
    """Each step is one change. A new pod is created, bound and started, and an old one finishes and is deleted."""
    for number in count():
        new, on = PODS + number, f"node-{number % NODES}"
        old = full_pod(number, on=on, phase="Succeeded")
        for each in (full_pod(new), full_pod(new, on=on, phase="Pending"), full_pod(new, on=on), old):
            yield put(each)
        yield delete(old)


def heartbeats(server):
    for number in count():
        condition = {"type": "Ready", "status": "True", "lastHeartbeatTime": str(number)}
        yield server.put(changed(node(f"node-{number % NODES}"), conditions=[condition]))


def use_during(changes, processes):
    """Each process's share of a core, and its megabytes before and after."""

    def use():
        return [(sum(each.cpu_times()[:2]), each.memory_info().rss / 1e6) for each in processes]

    before, began = use(), time.monotonic()
    for step, _ in enumerate(islice(changes, RATE * SECONDS), 1):
        time.sleep(max(began + step / RATE - time.monotonic(), 0))
    seconds = time.monotonic() - began
    return [((now[0] - then[0]) / seconds, then[1], now[1]) for then, now in zip(before, use(), strict=True)]


def live(folder):
    path = folder / "live.jsonl"
    with ApiServer(folder) as server:
        server.put(thing("Namespace", "kube-system"), *(node(f"node-{each}") for each in range(NODES)))
        for number in range(PODS):
            server.put(full_pod(number, on=f"node-{number % NODES}"))
        server.changes.clear()
        environment = os.environ | {"KUBECONFIG": str(server.kubeconfig), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-m", "engine", "watch", "--no-dashboard", "-o", path]
        processes = [psutil.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)]
        try:
            next(line for line in processes[0].stderr if "up to date" in line)
            processes.append(psutil.Popen([sys.executable, "-c", FOLLOW, path, "on"], stdout=subprocess.PIPE))
            processes[1].stdout.readline()
            starts, size = [sum(each.cpu_times()[:2]) for each in processes], path.stat().st_size
            busy = use_during(churn(server.put, server.delete), processes)
            per_change = (path.stat().st_size - size) / (RATE * SECONDS)
            quiet = use_during(heartbeats(server), processes)
        finally:
            for each in processes:
                each.kill()
    for name, start, (share, _, megabytes) in zip(("The watch", "Its reader"), starts, busy, strict=True):
        print(f"{name}: {start:.1f} s of CPU to begin, then {share:.1%} of a core and {megabytes:.0f} MB")
    print(f"The file: {size / 1e6:.0f} MB to begin, then {per_change:.0f} bytes a change")
    share, megabytes = sum(each[0] for each in busy), sum(each[2] for each in busy)
    tell("Both", f"{share:.1%} of a core, {megabytes:.0f} MB", "50%, 500 MB", share <= 0.5 and megabytes <= 500)
    growth = sum(after - before for _, before, after in quiet)
    tell("Changes that are not kept", f"{growth:+.1f} MB in {SECONDS} s", "2 MB", growth <= 2)


def memory_of_reading(path, changes, seconds):
    canned = Canned(path, *(node(f"node-{each}") for each in range(NODES)))
    # The old pods are not there, so the cluster grows by a pod for every five changes.
    for _ in islice(churn(partial(canned.put, 1), partial(canned.delete, 1)), changes):
        pass
    for second in range(2, seconds, 2):
        canned.add(second)
    return measure(["-c", FOLLOW, canned.close()])[0].megabytes


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sizes = {"small": (5000, 60), "long": (5000, 7 * 86400), "large": (25_000, 60)}
        small, long, large = (memory_of_reading(folder / title, *size) for title, size in sizes.items())
        tell(
            "Reading 5,000 changes",
            f"{small:.0f} MB over a minute, {long:.0f} MB over a week",
            "2 MB",
            long - small <= 2,
        )
        print(f"Reading 25,000 changes: {large:.0f} MB, or {(large - small) / 20:.2f} kB for each further one")
        live(folder)


if __name__ == "__main__":
    main()
