"""One colour for each queue, the same in every chart and picture."""

import colorsys
from itertools import chain, count

from ..scenario.model import Scenario
from ..scenario.queues import ROOT, lineage, parent_of

QUEUE_COLOURS = ("#1f7fc4", "#e69f00", "#009e73", "#cc79a7", "#7a5cf0", "#8f7a3d", "#d55e00", "#56b4e9")
"""Okabe and Ito's colour-blind safe set, with violet and olive for its black and yellow, which one theme would hide."""

PARENT_COLOUR = "#868e99"

_SHADES = (0.0, 0.16, -0.1, 0.08)


def queue_colours(scenario: Scenario) -> dict[str, str]:
    """A hex colour for every queue's path. Parents are grey; past eight leaves, the hues return in other shades."""
    tree = scenario.queue_tree()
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
        path: PARENT_COLOUR if path in parents else _colour(slots[path] if path in slots else next(spare))
        for path in tree
    }


def _colour(slot: int) -> str:
    lap, position = divmod(slot, len(QUEUE_COLOURS))
    hue, lightness, saturation = colorsys.rgb_to_hls(
        *(byte / 255 for byte in bytes.fromhex(QUEUE_COLOURS[position][1:]))
    )
    shift = _SHADES[lap % len(_SHADES)]
    # Light colours darken and dark ones lighten, which keeps both clear of the backgrounds.
    channels = colorsys.hls_to_rgb(hue, lightness + (shift if lightness < 0.55 else -shift), saturation)
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
