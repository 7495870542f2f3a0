"""The picture of the queue tree, as HTML that editors.css lays out."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import escape

from ..notation.phrases import counted
from ..notation.quantities import describe_amount, describe_resources
from ..registry import Feature
from ..scenario.checks.largest_size import most_offered
from ..scenario.forms.system_part import queue_forms
from ..scenario.model.queues import ROOT, lineage, parent_of
from ..scenario.model.quotas import QueueQuota
from ..scenario.model.scenario import Scenario
from .palette import queue_colours

_QUEUES_DRAWN = 300


def depth_first(paths: Iterable[str]) -> list[str]:
    """Each queue followed by everything below it, with siblings in their given order."""
    position = {path: index for index, path in enumerate(paths)}
    return sorted(position, key=lambda path: [position[step] for step in reversed(lineage(path))])


def tree_html(scenario: Scenario, resource: str | None) -> str:
    """A card for each queue. With a resource, each has its limits in words and a bar of that resource's."""
    tree, colours = scenario.queue_tree(), queue_colours(scenario)
    children = defaultdict(list)
    for path in depth_first(tree)[:_QUEUES_DRAWN]:
        children[parent_of(path)].append(path)
    jobs = Counter(job.queue for job in scenario.jobs)
    limits, roles = scenario.quotas.of_tree(tree), queue_forms(scenario).queue_captions(scenario)
    by_flavor = {name: scenario.quotas.of_tree(tree, name) for name in scenario.quotas.flavors(tree.values())}
    admits = scenario.has(Feature.ADMISSION)
    offered = most_offered(scenario, resource or "")
    capacity = offered if math.isfinite(offered) else None
    scale = max(capacity or 0, *(limit.get(resource or "", 0) for pair in limits.values() for limit in pair))

    def in_words(path: str) -> list[str]:
        words = [] if path in children else [counted(jobs[path], "job")]
        if admits:
            return [*roles[path], *words]
        if path == ROOT:
            size = resource and capacity is not None and f", up to {describe_amount(capacity, resource)}"
            return [f"The whole cluster{size or ''}"]
        if resource:
            guaranteed, most = limits[path]
            words.insert(0, f"Max {describe_resources(most)}" if most else "No max of its own")
            words.insert(0, f"Guaranteed {describe_resources(guaranteed)}" if guaranteed else "No guarantee")
        return words

    def bar(path: str, quotas: Mapping[str, QueueQuota]) -> str:
        if not (resource and scale):
            return ""
        above = (quotas[up].limit[resource] for up in lineage(path) if resource in quotas[up].limit)
        solid, faint = quotas[path].assured.get(resource, 0) / scale, min(above, default=scale) / scale
        return (
            f'<div class="bar"><i class="max" style="width: {faint:.1%}"></i><i style="width: {solid:.1%}"></i></div>'
        )

    def flavor_lines(path: str) -> Iterator[str]:
        for flavor, quotas in by_flavor.items():
            assured, most = quotas[path]
            if assured and (path != ROOT or any(scenario.quotas.resources(tree[ROOT]))):
                more = {name: amount for name, amount in most.items() if amount > assured.get(name, 0)}
                words = ", ".join(describe_amount(amount, name) for name, amount in assured.items())
                words += f"; up to {describe_resources(more)}" if more else ""
                yield (
                    f'<div class="quota"><span class="flavor">{escape(flavor)}</span>{escape(words)}'
                    f"{bar(path, quotas) if resource in assured else ''}</div>"
                )

    def branch(path: str) -> str:
        name = path.removeprefix(f"{parent_of(path)}.")
        card = (
            f'<div class="card" style="--queue: {colours[path]}"><b>{escape(name)}</b>'
            f"{'' if admits or path == ROOT else bar(path, limits)}"
            f"<p>{escape(' · '.join(in_words(path)))}</p>{''.join(flavor_lines(path))}</div>"
        )
        below = "".join(map(branch, children.get(path, ())))
        return f"<li>{card}{f'<ul>{below}</ul>' if below else ''}</li>"

    captions = []
    if resource and scale:
        whole = escape(describe_amount(scale, resource))
        faint = "what it can reach by borrowing. A cohort adds up its members" if admits else "the max"
        solid = scenario.quotas.assured_noun
        captions.append(f"A bar is solid up to the {solid} and faint up to {faint}. A full bar is {whole}.")
    if len(tree) > _QUEUES_DRAWN:
        captions.append(f"The first {_QUEUES_DRAWN} of {len(tree):,} queues are drawn.")
    return f'<div class="queue-tree"><ul>{branch(ROOT)}</ul></div><p class="queue-key">{" ".join(captions)}</p>'
