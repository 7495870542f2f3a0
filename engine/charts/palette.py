"""One colour for each queue, the same in every chart and picture."""

import colorsys
from bisect import bisect
from itertools import chain, count

from ..scenario.model.queues import ROOT, lineage, parent_of
from ..scenario.model.scenario import Scenario

QUEUE_COLOURS = ("#1f7fc4", "#e69f00", "#009e73", "#cc79a7", "#7a5cf0", "#8f7a3d", "#d55e00", "#56b4e9")
"""Okabe and Ito's colour-blind safe set, with violet and olive for its black and yellow, which one theme would hide."""

PARENT_COLOUR = "#868e99"

_LUMINANCES = (0.11, 0.43, 0.22)
"""Of the later rounds of the palette. Each has a contrast of 2 or more against both themes' backgrounds."""


def queue_colours(scenario: Scenario) -> dict[str, str]:
    """A hex colour for every queue's path. Parents are grey; past eight leaves, the hues return in other shades."""
    tree = scenario.groups().tree
    listed = {path for queue in scenario.scheduler.queues for path in lineage(queue.path)}
    slots: dict[str | None, int] = {}
    free = count()
    for path in tree:
        parent = parent_of(path)
        if path in listed and path != ROOT:
            # A first child takes over its parent's slot, so that splitting a leaf recolours no other queue.
            slots[path] = slots.pop(parent) if parent in slots else next(free)
    # Queues that only jobs name fill the palette from its far end, out of the way of those listed later.
    first_free = next(free)
    spare = chain(reversed(range(first_free, len(QUEUE_COLOURS))), count(max(first_free, len(QUEUE_COLOURS))))
    parents = {ROOT, *map(parent_of, tree)}
    return {
        path: PARENT_COLOUR if path in parents else nth_colour(slots[path] if path in slots else next(spare))
        for path in tree
    }


def nth_colour(slot: int) -> str:
    lap, position = divmod(slot, len(QUEUE_COLOURS))
    if lap == 0:
        return QUEUE_COLOURS[position]
    hue, _, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(QUEUE_COLOURS[position][1:])))
    shades = [colorsys.hls_to_rgb((hue + 0.03 * lap) % 1, step / 100, saturation) for step in range(100)]
    channels = shades[bisect(shades, _LUMINANCES[(slot + lap) % len(_LUMINANCES)], key=_luminance)]
    return "#" + bytes(round(channel * 255) for channel in channels).hex()


def _luminance(channels: tuple[float, float, float]) -> float:
    red, green, blue = (float(channel**2.2) for channel in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
