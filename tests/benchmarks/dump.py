"""How long a large dump takes to import: python -m tests.benchmarks.dump [PODS]"""

import json
import sys
import time

from engine.importing.files import File, import_files
from tests.kubernetes.manifests.support import HOSTNAME, ZONE, as_list, container, dumped, node, workload

PODS_ON_A_NODE, REPLICAS, DAEMON_SETS = 25, 8, 4


def pod_spec(name):
    """With as much beside the scheduling rules as a real pod has, which is about 14 kB of kubectl's JSON."""
    env = [{"name": f"SETTING_{number}", "value": "x" * 30} for number in range(50)]
    own = {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": name}}}
    usual = [
        {"key": f"node.kubernetes.io/{key}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
        for key in ("not-ready", "unreachable")
    ]
    return {
        "containers": [container("250m", env=env, ports=[{"containerPort": 80}]), container("50m", env=env[:10])],
        "tolerations": usual,
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [own]}},
        "topologySpreadConstraints": [own | {"topologyKey": ZONE, "maxSkew": 2}],
        "volumes": [{"name": "token", "projected": {}}],
    }


def dump(pods):
    labels = {"eks.amazonaws.com/nodegroup": "apps", "node.kubernetes.io/instance-type": "m5.2xlarge"}
    names = [f"node-{number}" for number in range(pods // PODS_ON_A_NODE)]
    objects = [node(name, labels | {ZONE: "abc"[number % 3]}, cpu=8) for number, name in enumerate(names)]
    for daemon in (f"daemon-{number}" for number in range(DAEMON_SETS)):
        objects.append(workload("DaemonSet", daemon))
        objects += (dumped(f"{daemon}-{name}", name, f"DaemonSet/{daemon}", cpu="100m") for name in names)
    for number in range(pods - DAEMON_SETS * len(names)):
        name, space = f"app-{number // REPLICAS}", f"team-{number // REPLICAS % 20}"
        if not number % REPLICAS:
            objects.append(workload(name=name, namespace=space, own={"replicas": REPLICAS}, **pod_spec(name)))
        on = names[number % len(names)]
        objects.append(dumped(f"{name}-{number}", on, f"Deployment/{name}", namespace=space, **pod_spec(name)))
    return as_list(*objects).encode()


if __name__ == "__main__":
    content = dump(int(sys.argv[1]) if sys.argv[1:] else 5000)
    start = time.process_time()
    result = import_files([File("cluster.json", content)])
    figures = {"megabytes": len(content) // 10**6, "cpu_seconds": round(time.process_time() - start, 1)}
    print(json.dumps(figures), result.agreement.sentence)
