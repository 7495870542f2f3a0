"""Listed pods of DaemonSets, and static pods. Each was made for one node, and their job says for which."""

from collections.abc import Sequence

from ...formats import Data, Found, Value
from ...notation.label_selectors import Expression, parse_selector
from ...notation.selectors import matches, tolerates
from ...scenario.model.pods import NODE_NAME
from .placement import node_affinity


def without_own_node(job: Data) -> tuple[Data, str]:
    """The controller puts the name of the pod's node in the place of the template's required node affinity."""
    required = [term for term in job["node_affinity"] if "weight" not in term]
    tests = (each for term in required for each in parse_selector(term["selector"]))
    node = next((each.values[0] for each in tests if each.key == NODE_NAME and each.operator == "In"), "")
    return job | {"node_affinity": [term for term in job["node_affinity"] if term not in required]}, node


def keep_to_their_nodes(jobs: Sequence[tuple[Data, list[str]]], owner: Value | None, found: Found) -> None:
    """`jobs` are those of one DaemonSet, each with the nodes of its pods. The last is the one that new nodes get."""
    *others, (main, nodes) = jobs
    known = found.named_nodes()
    elsewhere = [name for _, names in others for name in names]
    for job, names in others:
        _require(job, "In", names)
    if owner is not None:
        main["node_affinity"] = node_affinity(owner.at("spec", "template", "spec", "affinity", "nodeAffinity"))
    elif any(
        matches(main["label_selector"], known[name].labels) and tolerates(main["tolerations"], known[name].taints)
        for name in known.keys() - {*nodes, *elsewhere}
    ):
        sentence = "Static pods, and those of a DaemonSet that is not among the files, are not added to new nodes"
        found.report.assumed(f"{sentence}, unless every node that they select has one.", main["name"])
        _require(main, "In", nodes)
        return
    if known and elsewhere:
        _require(main, "NotIn", elsewhere)


def _require(job: Data, operator: str, nodes: list[str]) -> None:
    test = Expression(NODE_NAME, operator, tuple(dict.fromkeys(nodes)))
    terms = [term if "weight" in term else {"selector": f"{term['selector']}, {test}"} for term in job["node_affinity"]]
    job["node_affinity"] = terms if any("weight" not in term for term in terms) else [*terms, {"selector": str(test)}]
