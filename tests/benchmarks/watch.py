"""A watch of 1,000 nodes and 20,000 pods with 50 changes a second, and its dashboard in a browser."""

import tempfile
import time
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.benchmarks.browsing import PATIENCE_MS
from tests.benchmarks.measuring import measure, tell
from tests.browser.conftest import QUIET, browser_path
from tests.live.api_server import ApiServer
from tests.live.objects import Canned, changed, node, pod, thing
from tests.live.watch_command import watch_with_dashboard

NODES, PODS, RATE, SECONDS = 1000, 20_000, 50, 30
READ = """
import pathlib, sys
from engine.live.observed import ObservedCluster
ObservedCluster(pathlib.Path(sys.argv[1])).run()
"""
NOTE_PROBES = """() => {
  const figure = document.querySelector("[data-figure=pending] .value");
  window.seen = [];
  new MutationObserver(() => {
    const probes = Math.floor(Number(figure.textContent) / 2) - 1;
    requestAnimationFrame(() => {
      while (window.seen.length < probes) window.seen.push(Date.now());
    });
  }).observe(figure, { childList: true });
}"""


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


def with_probes(changes, put, sent):
    """Every two seconds two more pods are left pending, which is more than the churn ever leaves."""
    for step, each in enumerate(changes):
        if step % (2 * RATE) == 0:
            sent.append(time.time())
            put(*(pod(f"probe-{step}-{twin}", namespace="team-0") for twin in "ab"))
        yield each


def live(folder):
    path, sent = folder / "live.jsonl", []
    with ApiServer(folder) as server, sync_playwright() as playwright:
        server.put(thing("Namespace", "kube-system"), *(node(f"node-{each}") for each in range(NODES)))
        server.put(pod("never-placed", namespace="team-0"), pod("nor-this", namespace="team-0"))
        for number in range(PODS):
            server.put(full_pod(number, on=f"node-{number % NODES}"))
        server.changes.clear()
        with watch_with_dashboard(server.kubeconfig, path) as (watch, address):
            page = playwright.chromium.launch(executable_path=browser_path(), args=QUIET).new_page()
            page.goto(f"{address}/live", timeout=PATIENCE_MS)
            page.locator("[data-mark=Live]").wait_for(timeout=PATIENCE_MS)
            page.evaluate(NOTE_PROBES)
            processes = [watch, *watch.children()]
            starts, size = [sum(each.cpu_times()[:2]) for each in processes], path.stat().st_size
            busy = use_during(with_probes(churn(server.put, server.delete), server.put, sent), processes)
            per_change = (path.stat().st_size - size) / (RATE * SECONDS)
            page.wait_for_function(f"window.seen.length >= {len(sent)}")
            delays = sorted(seen / 1000 - at for seen, at in zip(page.evaluate("window.seen"), sent, strict=True))
            page.close()
            quiet = use_during(heartbeats(server), processes[:1])
    for name, start, (share, _, megabytes) in zip(("The watch", "The dashboard"), starts, busy, strict=True):
        print(f"{name}: {start:.1f} s of CPU to begin, then {share:.1%} of a core and {megabytes:.0f} MB")
    print(f"The file: {size / 1e6:.0f} MB to begin, then {per_change:.0f} bytes a change")
    share, megabytes = sum(each[0] for each in busy), sum(each[2] for each in busy)
    tell("Both", f"{share:.1%} of a core, {megabytes:.0f} MB", "50%, 500 MB", share <= 0.5 and megabytes <= 500)
    delay = f"median {median(delays):.2f} s, at most {delays[-1]:.2f} s"
    tell("From the API server to the screen", delay, "2 s", delays[-1] <= 2)
    growth = sum(after - before for _, before, after in quiet)
    tell("Changes that are not kept", f"{growth:+.1f} MB in {SECONDS} s", "2 MB", growth <= 2)


def memory_of_reading(path, changes, seconds):
    canned = Canned(path, *(node(f"node-{each}") for each in range(NODES)))
    # The old pods are not there, so the cluster grows by a pod for every five changes.
    for _ in islice(churn(partial(canned.put, 1), partial(canned.delete, 1)), changes):
        pass
    for second in range(2, seconds, 2):
        canned.add(second)
    return measure(["-c", READ, canned.close()])[0].megabytes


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
