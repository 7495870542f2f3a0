"""A pod's rules on where it may run: selectors, affinity, spread, tolerations and host ports."""

import re
from collections.abc import Iterable, Iterator

from ...formats import Data, Found, Value
from ...notation.errors import quote
from ...notation.label_selectors import EVERYTHING, Expression, format_selector, parse_selector, selects
from ...scenario.model.pods import NODE_NAME
from .pods import Manifests, Pod, runtime_class

NOTHING = "nothing, !nothing"
"""A selector that no labels meet."""
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
POD_RULES = ("topology_spread", "pod_affinity", "pod_anti_affinity")
"""The settings of a job whose entries select pods."""

_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
_LABEL_TEXT = re.compile(r"[^\s,=!<>()]*")
_BRIEFLY_TOLERATED = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")


def placement_rules(pod: Pod, found: Found) -> Data:
    spec, added = pod.spec, runtime_class(pod, found)["scheduling"]
    affinity = spec["affinity"]
    if any(each["tolerationSeconds"] and each["key"].text() not in _BRIEFLY_TOLERATED for each in spec["tolerations"]):
        found.report.ignored("tolerationSeconds is not modelled, so a pod tolerates the taint for ever.", pod.name)
    return {
        "label_selector": _node_selector(added["nodeSelector"]) | _node_selector(spec["nodeSelector"]),
        "tolerations": tolerations([*spec["tolerations"], *added["tolerations"]]),
        "node_affinity": node_affinity(affinity["nodeAffinity"]),
        "pod_affinity": _pod_terms(affinity["podAffinity"], pod, found),
        "pod_anti_affinity": _pod_terms(affinity["podAntiAffinity"], pod, found),
        "topology_spread": [_spread(each, pod, found) for each in spec["topologySpreadConstraints"]],
        "host_ports": list(dict.fromkeys(_host_ports(spec))),
    }


def selected_keys(entries: Iterable[Data]) -> set[str]:
    """The labels that these terms, constraints or budgets look at."""
    return {each.key for entry in entries for each in parse_selector(entry.get("selector") or EVERYTHING)}


def selected_pod_labels(jobs: Iterable[Data], found: Found) -> set[str]:
    budgets = (each.data for each in found.disruption_budgets.values())
    rules = [*budgets]
    for job in jobs:
        rules += [
            {"selector": job.get("default_spread_selector")},
            *(each for key in POD_RULES for each in job.get(key, ())),
        ]
    return selected_keys(rules)


def selected_node_labels(jobs: Iterable[Data]) -> set[str]:
    keys: set[str] = set()
    for job in jobs:
        keys |= {*job.get("label_selector", ()), *selected_keys(job.get("node_affinity", ()))}
        keys.update(entry["topology_key"] for rule in POD_RULES for entry in job.get(rule, ()))
    return keys


def tolerations(listed: Iterable[Value]) -> list[str]:
    """Without the two that Kubernetes gives every pod, unless the pod tolerates such nodes in another way too."""
    texts, usual = {}, {}
    for each in listed:
        key, effect = each["key"].text(EVERYTHING), each["effect"].text()
        is_any_value = key == EVERYTHING or each["operator"].text() == "Exists"
        text = (key if is_any_value else f"{key}={each['value'].text()}") + (f":{effect}" if effect else "")
        if key in _BRIEFLY_TOLERATED and effect == "NoExecute" and each["tolerationSeconds"]:
            usual[text] = key
        else:
            texts[text] = key
    return [*texts, *(text for text, key in usual.items() if key in texts.values() and text not in texts)]


def label_selector(selector: Value, also: Iterable[Expression] = ()) -> str:
    """A missing selector selects nothing, and an empty one everything."""
    if selector.value is None:
        return NOTHING
    if others := selector.other_keys(("matchLabels", "matchExpressions")):
        raise selector[others[0]].refuse("A selector has only matchLabels and matchExpressions. Put this under one.")
    labels = (Expression(key, "In", (value,)) for key, value in _labels(selector["matchLabels"]).items())
    return format_selector(dict.fromkeys([*labels, *map(_expression, selector["matchExpressions"]), *also]))


def node_affinity(affinity: Value) -> list[Data]:
    required = [{"selector": _node_term(term)} for term in affinity[REQUIRED]["nodeSelectorTerms"]]
    preferred = [{"selector": _node_term(each["preference"]), "weight": _weight(each)} for each in affinity[PREFERRED]]
    return required + preferred


def _node_term(term: Value) -> str:
    fields = [_expression(each)._replace(key=NODE_NAME) for each in term["matchFields"]]
    expressions = [*map(_expression, term["matchExpressions"]), *fields]
    return format_selector(expressions) if expressions else NOTHING


def _weight(entry: Value) -> int:
    return entry["weight"].required("weight: 100").integer()


def _node_selector(selector: Value) -> dict[str, str]:
    """A job's label selector reads `!a` and `in(a)` as conditions, which a nodeSelector does not."""
    for part in (part for part in selector.values() if re.search("[!(),]", part.text())):
        _label_text(part, part.text())
    return selector.texts()


def _labels(mapping: Value) -> dict[str, str]:
    return {_label_text(part, key): _label_text(part, part.text()) for key, part in mapping.items()}


def _label_text(place: Value, text: str) -> str:
    if not _LABEL_TEXT.fullmatch(text):
        raise place.refuse(f"{quote(text)} cannot be in a label. Use letters, digits, dots, dashes and underscores.")
    return text


def _expression(entry: Value) -> Expression:
    key, operator = _label_text(entry, entry["key"].required("key: app").text()), entry["operator"].text()
    if operator not in _OPERATORS:
        raise entry["operator"].refuse(f"{quote(operator)} is not an operator. Use one of {', '.join(_OPERATORS)}.")
    if operator in ("Exists", "DoesNotExist"):
        return Expression(key, operator)
    values = tuple(_label_text(each, each.text()) for each in entry["values"].required("values: [a, b]"))
    if operator in ("Gt", "Lt"):
        if len(values) > 1:
            raise entry["values"].refuse(f"{operator} compares with one number. Keep one.")
        values = (str(next(iter(entry["values"])).integer()),)
    return Expression(key, operator, values)


def _pod_selector(rule: Value, pod: Pod, found: Found) -> str:
    """matchLabelKeys adds the pod's own value of each key that it has."""
    own = [
        Expression(key, operator, (_label_text(each, pod.labels[key]),))
        for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
        for each in rule[field]
        if (key := each.text()) in pod.labels
    ]
    if rule["labelSelector"].value is None:
        found.report.warning(
            "A spread constraint or pod affinity term without a labelSelector selects no pods.", pod.name
        )
    return label_selector(rule["labelSelector"], own)


def _topology_key(rule: Value) -> str:
    return rule["topologyKey"].required("topologyKey: kubernetes.io/hostname").text()


def _pod_terms(affinity: Value, pod: Pod, found: Found) -> list[Data]:
    required = [_pod_term(term, pod, found) for term in affinity[REQUIRED]]
    return required + [
        _pod_term(each["podAffinityTerm"], pod, found) | {"weight": _weight(each)} for each in affinity[PREFERRED]
    ]


def _pod_term(term: Value, pod: Pod, found: Found) -> Data:
    selector, namespaces = _pod_selector(term, pod, found), [each.text() for each in term["namespaces"]]
    if term["namespaceSelector"].value is not None:
        namespaces = list(dict.fromkeys([*namespaces, *_selected_namespaces(term["namespaceSelector"], pod, found)]))
        selector = selector if namespaces else NOTHING
    return {"topology_key": _topology_key(term), "selector": selector, "namespaces": namespaces}


def _selected_namespaces(selector: Value, pod: Pod, found: Found) -> list[str]:
    if (text := label_selector(selector)) == EVERYTHING:
        return [EVERYTHING]
    known = found.shared(Manifests).namespaces
    found.report.assumed("A namespaceSelector selects only among the namespaces that the files show.", pod.name)
    return [name for name, labels in known.items() if selects(parse_selector(text), labels)]


def _spread(constraint: Value, pod: Pod, found: Found) -> Data:
    return {
        "topology_key": _topology_key(constraint),
        "max_skew": constraint["maxSkew"].integer(1),
        "when_unsatisfiable": constraint["whenUnsatisfiable"].text("DoNotSchedule"),
        "selector": _pod_selector(constraint, pod, found),
        "min_domains": constraint["minDomains"].integer() or None,
        "node_affinity_policy": constraint["nodeAffinityPolicy"].text("Honor"),
        "node_taints_policy": constraint["nodeTaintsPolicy"].text("Ignore"),
    }


def is_sidecar(init_container: Value) -> bool:
    return init_container["restartPolicy"].text() == "Always"


def _host_ports(spec: Value) -> Iterator[str]:
    containers = (*filter(is_sidecar, spec["initContainers"]), *spec["containers"])
    ports = (port for container in containers for port in container["ports"])
    return filter(None, (host_port(port, on_host=spec["hostNetwork"].flag()) for port in ports))


def host_port(port: Value, *, on_host: bool) -> str:
    """Empty for a container's port that takes none on the node."""
    if not (number := port["hostPort"].integer() or (on_host and port["containerPort"].integer())):
        return ""
    address, protocol = port["hostIP"].text("0.0.0.0"), port["protocol"].text("TCP")
    text = f"{number}" if address == "0.0.0.0" else f"{address}:{number}"
    return text if protocol == "TCP" else f"{text}/{protocol}"
