"""Sentences on what a recording does not show, to stand beside whatever is read from it."""

from collections.abc import Mapping

from ..notation.phrases import listed

_EFFECTS = {"nodes": "Without nodes, the cluster's size, its free room and its cost are not known."}


def unseen_sentences(unseen: Mapping[str, str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for resource, why in unseen.items():
        by_reason.setdefault(why, []).append(resource)
    sentences = [f"The watch cannot see {listed(each, len(each))}, because {why}." for why, each in by_reason.items()]
    return [*sentences, *(effect for resource, effect in _EFFECTS.items() if resource in unseen)]


def one_namespace_sentence(namespace: str) -> str:
    return (
        f"Only namespace {namespace} is watched. The pods of other namespaces are missing, so the nodes look emptier "
        "than they are."
    )
