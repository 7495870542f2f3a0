"""Kubernetes' placement rules, stated again plainly. This shares no code with the checker, and counts afresh."""

import re
from collections import Counter
from typing import NamedTuple


class Host(NamedTuple):
    name: str
    labels: dict
    taints: list
    cordoned: bool
    allocatable: dict
    pods: list
    """Each is a job's settings, and whether the pod is terminating."""


def holds(expression, labels):
    key, sign, rest = re.fullmatch(r"(!?[\w./-]+)\s*(=|!=|>|<|in|notin|)\s*(.*)", expression).groups()
    value, values = labels.get(key.lstrip("!")), rest.strip("()").split(",")
    if not sign:
        return (value is None) == key.startswith("!")
    if sign in "<>":
        return value is not None and (int(value) > int(rest) if sign == ">" else int(value) < int(rest))
    return (value in values) == (sign in ("=", "in"))


def matches(selector, labels):
    return selector == "*" or all(holds(expression, labels) for expression in selector.split(", "))


def tolerated(job, taint):
    named, _, effect = taint.partition(":")
    key, _, value = named.partition("=")
    spellings = [f"{name}{end}" for name in ("*", key, f"{key}={value}") for end in ("", f":{effect or 'NoSchedule'}")]
    return effect == "PreferNoSchedule" or any(each in job.tolerations for each in spellings)


def tolerates_taints(job, host):
    return all(tolerated(job, taint) for taint in host.taints)


def selects_node(job, host):
    labels = host.labels | {"metadata.name": host.name}
    terms = [term.selector for term in job.node_affinity if term.weight is None]
    is_selected = all(labels.get(key) == value for key, value in job.label_selector.items())
    return is_selected and (not terms or any(matches(term, labels) for term in terms))


def ports_clash(one, other):
    (address, _, port), (its_address, _, its_port) = one.rpartition(":"), other.rpartition(":")
    return port == its_port and (address == its_address or not address or not its_address)


def has_room(job, host):
    asked = {"pods": 1} | job.resources
    used = Counter()
    for other, _ in host.pods:
        used.update({"pods": 1} | other.resources)
    return all(used[name] + amount <= host.allocatable.get(name, 0) for name, amount in asked.items() if amount)


def covers(owner, term, job):
    if term.selector is None:
        return job.name == owner.name
    namespaces = getattr(term, "namespaces", ()) or [owner.namespace]
    return ("*" in namespaces or job.namespace in namespaces) and matches(term.selector, job.labels)


def is_spread(job, constraint, host, hosts):
    keys = {each.topology_key for each in job.topology_spread if each.when_unsatisfiable == "DoNotSchedule"}
    counts = {}
    for other in hosts:
        if (
            keys <= other.labels.keys()
            and (constraint.node_affinity_policy == "Ignore" or selects_node(job, other))
            and (constraint.node_taints_policy == "Ignore" or tolerates_taints(job, other))
        ):
            domain = other.labels[constraint.topology_key]
            staying = [pod for pod, terminating in other.pods if not terminating and constraint.selector != "*"]
            counts[domain] = counts.get(domain, 0) + sum(covers(job, constraint, pod) for pod in staying)
    fewest = min(counts.values()) if len(counts) >= (constraint.min_domains or 1) else 0
    here = counts.get(host.labels[constraint.topology_key], 0) + covers(job, constraint, job)
    return here - fewest <= constraint.max_skew


def pods_beside(host, key, hosts):
    together = [other for other in hosts if key in host.labels and other.labels.get(key) == host.labels[key]]
    return [pod for other in together for pod, _ in other.pods]


def required(terms):
    return [term for term in terms if term.weight is None]


def has_company(job, host, hosts):
    terms = required(job.pod_affinity)

    def is_wanted(pod):
        return all(covers(job, term, pod) for term in terms)

    def is_near(host, term):
        return any(map(is_wanted, pods_beside(host, term.topology_key, hosts)))

    if is_wanted(job) and not any(is_near(other, term) for other in hosts for term in terms):
        return all(term.topology_key in host.labels for term in terms)
    return all(is_near(host, term) for term in terms)


def is_repelled(job, host, hosts):
    return any(
        term.topology_key == key and covers(pod, term, job)
        for key in host.labels
        for pod in pods_beside(host, key, hosts)
        for term in required(pod.pod_anti_affinity)
    )


def broken_rule(job, host, hosts):
    """The first rule that keeps a pod of the job off the host, or None."""
    if host.cordoned and not tolerated(job, "node.kubernetes.io/unschedulable"):
        return "cordon"
    if not tolerates_taints(job, host):
        return "taint"
    if not selects_node(job, host):
        return "node_affinity"
    if any(ports_clash(port, its) for port in job.host_ports for pod, _ in host.pods for its in pod.host_ports):
        return "host_port"
    if not has_room(job, host):
        return "resources"
    for constraint in (each for each in job.topology_spread if each.when_unsatisfiable == "DoNotSchedule"):
        if constraint.topology_key not in host.labels:
            return "spread_label"
        if not is_spread(job, constraint, host, hosts):
            return "spread"
    if not has_company(job, host, hosts):
        return "pod_affinity"
    for term in required(job.pod_anti_affinity):
        if any(covers(job, term, pod) for pod in pods_beside(host, term.topology_key, hosts)):
            return "pod_anti_affinity"
    return "existing_anti_affinity" if is_repelled(job, host, hosts) else None
