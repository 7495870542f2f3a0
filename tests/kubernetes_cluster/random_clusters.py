"""Seeded random clusters, as manifests: a few unlike nodes, and pods that use every filter and every score."""

import random

ZONE, HOSTNAME, GPU = "topology.kubernetes.io/zone", "kubernetes.io/hostname", "nvidia.com/gpu"


def manifest(kind, name, metadata=(), **rest):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **dict(metadata)}, **rest}


def _scoring(name, strategy, **plugins):
    config = [{"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}]
    return {"schedulerName": name, "pluginConfig": config, "plugins": plugins}


_WEIGHTED = [{"name": "cpu", "weight": 2}, {"name": "memory", "weight": 1}, {"name": GPU, "weight": 5}]
CONFIGURATION = {
    "apiVersion": "kubescheduler.config.k8s.io/v1",
    "kind": "KubeSchedulerConfiguration",
    "profiles": [
        {"schedulerName": "default-scheduler"},
        _scoring("packing", {"type": "MostAllocated", "resources": _WEIGHTED}),
        _scoring(
            "reweighted",
            {"type": "LeastAllocated", "resources": _WEIGHTED},
            score={"disabled": [{"name": "TaintToleration"}], "enabled": [{"name": "NodeResourcesFit", "weight": 6}]},
        ),
    ],
}
SHARED = [
    manifest("Namespace", "shop", {"labels": {"team": "sales"}}),
    manifest("Namespace", "lab", {"labels": {"team": "research"}}),
    # Its pods get the default spread constraints.
    manifest("Service", "web", {"namespace": "shop"}, spec={"selector": {"app": "web"}, "clusterIP": "None"}),
]
"""What every cluster has."""

_TAINTS = [
    {"key": "gpu", "effect": "NoSchedule"},
    {"key": "team", "value": "ml", "effect": "NoSchedule"},
    {"key": "team", "value": "db", "effect": "NoExecute"},
    {"key": "old", "effect": "PreferNoSchedule"},
    {"key": "spot", "value": "true", "effect": "PreferNoSchedule"},
]
_TOLERATIONS = [
    {"operator": "Exists"},
    {"operator": "Exists", "effect": "NoSchedule"},
    {"key": "gpu"},
    {"key": "team"},
    {"key": "team", "value": "ml"},
    {"key": "team", "operator": "Exists"},
    {"key": "team", "operator": "Exists", "effect": "NoExecute"},
    {"key": "old", "operator": "Exists"},
    {"key": "spot", "value": "true", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"},
]
_NODE_EXPRESSIONS = [
    {"key": ZONE, "operator": "In", "values": ["a", "b"]},
    {"key": ZONE, "operator": "NotIn", "values": ["a"]},
    {"key": "disk", "operator": "In", "values": ["ssd"]},
    {"key": "disk", "operator": "Exists"},
    {"key": "rack", "operator": "DoesNotExist"},
    {"key": "rack", "operator": "Gt", "values": ["1"]},
    {"key": "rack", "operator": "Lt", "values": ["10"]},
]
_POD_SELECTORS = [
    {"matchLabels": {"app": "web"}},
    {"matchLabels": {"app": "db"}},
    {"matchExpressions": [{"key": "app", "operator": "In", "values": ["web", "cache"]}]},
    {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["web"]}]},
    {"matchExpressions": [{"key": "track", "operator": "Exists"}]},
    {},
]
_NAMESPACES = [
    {"namespaces": ["lab"]},
    {"namespaceSelector": {}},
    {"namespaceSelector": {"matchLabels": {"team": "sales"}}, "namespaces": ["lab"]},
]
_PORTS = [{}, {}, {"protocol": "UDP"}, {"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.2"}, {"hostIP": "0.0.0.0"}]


class RandomCluster:
    def __init__(self, seed):
        self._random = draw = random.Random(seed)
        self.label = {"cluster": f"c{seed}"}
        self.nodes = [self._node(f"c{seed}-node{number}") for number in range(draw.randint(3, 6))]
        # Rules about other pods come into play when several pods have the same ones.
        templates = [self._template() for _ in range(draw.randint(3, 5))]
        self.pods = [
            manifest("Pod", f"c{seed}-pod{number}", metadata, spec=spec)
            for number, (metadata, spec) in enumerate(draw.choices(templates, k=10))
        ]

    def _maybe(self, chance, fields):
        return fields if self._random.random() < chance else {}

    def _some(self, choices):
        return self._random.sample(choices, self._random.randint(1, 2))

    def _node(self, name):
        pick, maybe = self._random.choice, self._maybe
        labels = {HOSTNAME: name, **self.label} | maybe(0.9, {ZONE: pick("abc")})
        labels |= maybe(0.8, {"rack": pick(["1", "2", "10"])}) | maybe(0.6, {"disk": pick(["ssd", "hdd"])})
        size = {
            "cpu": pick(["3", "3920m", "8"]),
            "memory": pick(["4Gi", "7500Mi", "32Gi"]),
            "pods": pick(["2", "9", "110", "110"]),
        }
        size |= maybe(0.5, {GPU: pick("14")}) | maybe(0.8, {"ephemeral-storage": pick(["10Gi", "50G"])})
        spec = maybe(0.25, {"taints": self._some(_TAINTS)}) | maybe(0.1, {"unschedulable": True})
        status = {"capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True"}]}
        return manifest("Node", name, {"labels": labels}, spec=spec, status=status)

    def _container(self, name):
        pick, maybe = self._random.choice, self._maybe
        amounts = maybe(0.8, {"cpu": pick(["0", "50m", "250m", "500m", "1", "1500m"])})
        amounts |= maybe(0.7, {"memory": pick(["0", "128Mi", "1Gi", "1500M", "3Gi"])})
        amounts |= maybe(0.07, {"ephemeral-storage": "6Gi"})
        resources = (
            {"requests": amounts, "limits": maybe(0.07, {GPU: "1"})}
            if self._random.random() < 0.85
            else {"limits": amounts}
        )
        return {"name": name, "image": "none", "resources": resources}

    def _template(self):
        pick, maybe = self._random.choice, self._maybe
        labels = {"app": pick(["web", "web", "db", "cache"])} | maybe(0.4, {"track": pick(["stable", "canary"])})
        ports = maybe(0.15, {"ports": [{"containerPort": 80, "hostPort": 80, **pick(_PORTS)}]})
        containers = [self._container("main") | ports, *filter(None, [maybe(0.2, self._container("helper"))])]
        starters = [
            self._container(f"init{at}") | maybe(0.5, {"restartPolicy": "Always"}) for at in range(pick([1, 2]))
        ]
        affinity = maybe(0.35, {"nodeAffinity": self._node_affinity()})
        affinity |= maybe(0.25, {"podAffinity": self._pod_terms(labels)})
        affinity |= maybe(0.4, {"podAntiAffinity": self._pod_terms(labels)})
        spread = [self._constraint(key, labels) for key in self._some([ZONE, HOSTNAME, "rack"])]
        spec = {"containers": containers, "affinity": affinity} | maybe(0.15, {"initContainers": starters})
        spec |= maybe(0.5, {"tolerations": self._some(_TOLERATIONS)}) | maybe(0.1, {"nodeSelector": {"disk": "ssd"}})
        spec |= maybe(0.4, {"topologySpreadConstraints": spread})
        spec |= maybe(0.3, {"schedulerName": pick(["packing", "reweighted"])})
        return {"namespace": pick(["shop", "shop", "shop", "lab"]), "labels": labels}, spec

    def _node_term(self):
        name = self._random.choice(self.nodes)["metadata"]["name"]
        field = {"key": "metadata.name", "operator": self._random.choice(["In", "NotIn"]), "values": [name]}
        return self._maybe(0.15, {"matchFields": [field]}) or {"matchExpressions": self._some(_NODE_EXPRESSIONS)}

    def _node_affinity(self):
        terms = [self._node_term() for _ in range(self._random.randint(1, 2))]
        preferred = [{"weight": self._random.randint(1, 100), "preference": self._node_term()} for _ in range(2)]
        required = self._maybe(0.35, {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}})
        return required | self._maybe(0.7, {"preferredDuringSchedulingIgnoredDuringExecution": preferred})

    def _pods(self, labels):
        own = {"matchLabels": {"app": labels["app"]}}
        return {"labelSelector": self._maybe(0.5, own) or self._random.choice(_POD_SELECTORS)}

    def _pod_term(self, labels):
        key, namespaces = self._random.choice([ZONE, HOSTNAME, "rack"]), self._random.choice(_NAMESPACES)
        return {"topologyKey": key} | self._pods(labels) | self._maybe(0.25, namespaces)

    def _pod_terms(self, labels):
        terms = [self._pod_term(labels) for _ in range(self._random.choice([1, 1, 2]))]
        weighted = [{"weight": self._random.randint(1, 100), "podAffinityTerm": self._pod_term(labels)} for _ in terms]
        required = self._maybe(0.35, {"requiredDuringSchedulingIgnoredDuringExecution": terms})
        return required | self._maybe(0.7, {"preferredDuringSchedulingIgnoredDuringExecution": weighted})

    def _constraint(self, key, labels):
        pick, maybe = self._random.choice, self._maybe
        required = maybe(0.55, {"whenUnsatisfiable": "DoNotSchedule"} | maybe(0.2, {"minDomains": pick([2, 4])}))
        constraint = {"topologyKey": key, "maxSkew": pick([1, 1, 2]), "whenUnsatisfiable": "ScheduleAnyway"} | required
        policies = maybe(0.2, {"nodeAffinityPolicy": "Ignore"}) | maybe(0.3, {"nodeTaintsPolicy": "Honor"})
        return constraint | policies | self._pods(labels) | maybe(0.15, {"matchLabelKeys": ["version"]})
