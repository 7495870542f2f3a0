"""Which namespaces a selector selects. A scenario holds their names, since it has no Namespace objects."""

from collections.abc import Collection

from ....formats import Found, Value
from ....kubernetes.manifests.objects import Identity
from ....kubernetes.manifests.placement import NOTHING, label_selector
from ....kubernetes.manifests.pods import NAMESPACE_NAME, Manifests
from ....notation.label_selectors import EVERYTHING, parse_selector, selects
from ....scenario.model.pods import DEFAULT_NAMESPACE
from ..settings import ALL_NAMESPACES


def is_selected(namespace: str, selector: str, found: Found, *, if_unknown: bool) -> bool:
    """`if_unknown` decides where that depends on the labels of a namespace that is not among the files."""
    manifests, tests = found.shared(Manifests), parse_selector(selector)
    if selects(tests, manifests.namespaces.get(namespace) or {NAMESPACE_NAME: namespace}):
        return True
    is_known = (
        namespace == DEFAULT_NAMESPACE or Identity("Namespace", DEFAULT_NAMESPACE, namespace) in manifests.objects
    )
    if is_known or not if_unknown or not all(each.allows(namespace) for each in tests if each.key == NAMESPACE_NAME):
        return False
    found.report.assumed("A namespace that is not among the files has the labels that Kueue selects it by.", namespace)
    return True


def selected_namespaces(selector: Value, with_local_queue: Collection[str], found: Found) -> list[str]:
    """For a ClusterQueue. Whoever gave a namespace a LocalQueue of it is taken to have labelled the namespace too."""
    if (text := label_selector(selector)) in (EVERYTHING, NOTHING):
        return [ALL_NAMESPACES] if text == EVERYTHING else []
    named = (name for each in parse_selector(text) if each.key == NAMESPACE_NAME for name in each.values)
    known = dict.fromkeys([*named, *with_local_queue, *found.shared(Manifests).namespaces, DEFAULT_NAMESPACE])
    return [name for name in known if is_selected(name, text, found, if_unknown=name in with_local_queue)]


def goes_by_labels(selector: Value) -> bool:
    """Whether what it selects depends on more than the namespaces' names."""
    tests = parse_selector(label_selector(selector)) if selector.value else ()
    return any(each.key != NAMESPACE_NAME or each.operator != "In" for each in tests)
