"""Nodes by pool and state, stacked."""

from typing import Any

from ..analysis.timelines import NODE_STATES, Timelines, thin
from ..registry import Feature
from .chart import GREY, SPANS, Chart, Key, draw, draw_empty, side_by_side, steps, translucent

# Muted, so that a pool is never mistaken for a queue.
_POOL_COLOURS = ("#5f7899", "#a9977f", "#6f9c97", "#8d7ba0", "#9fb1c7", "#a0706f", "#8a9465", "#c2a9b8")
_PATTERNS = {"booting": "/", "draining": "x"}


def nodes_chart(timelines: Timelines, cluster: str = "") -> Chart:
    """With a child cluster, only the nodes that hold one of its heads or workers at some time."""
    scenario, seconds = timelines.scenario, timelines.run.duration
    if timelines.run.is_observed and not scenario.pools:
        return draw_empty("No node has been recorded.", seconds=seconds)
    if not scenario.pools:
        return draw_empty("There are no pools. Add one on the Cluster page.", seconds=seconds)
    if timelines.changes.pools.empty:
        reason = "the autoscaler added none" if scenario.has(Feature.AUTOSCALER) else "there is no autoscaler"
        return draw_empty(f"The pools start with no nodes, and {reason}.", seconds=seconds)
    hosts = {stay.host for stay in timelines.stays[cluster].values()} if cluster else None
    if cluster and not hosts:
        return draw_empty("None of its pods gets a node.", seconds=seconds)
    keys = _keys([pool.name for pool in scenario.pools], set(timelines.changes.pools["pool"]))
    layers = {
        (number, state): timelines.nodes(key.members, state, hosts)
        for number, key in enumerate(keys)
        for state in NODE_STATES
    }
    stack = side_by_side(layers.values())
    at = thin(stack, SPANS).index
    traces = [
        steps(stack[column], number, state, f"{keys[number].label}, {state}", at=at, **_fill(keys[number], state))
        for column, (number, state) in enumerate(layers)
        if stack[column].any()
    ]
    return draw(traces, keys, seconds=seconds, unit="nodes", top=stack.sum(axis=1).max(), whole=True)


def _keys(pools: list[str], used: set[str]) -> list[Key]:
    if len(pools) <= len(_POOL_COLOURS):
        return [Key(name, colour, [name]) for name, colour in zip(pools, _POOL_COLOURS, strict=False)]
    ranked = sorted(pools, key=lambda name: name not in used)
    shown, others = ranked[: len(_POOL_COLOURS) - 1], ranked[len(_POOL_COLOURS) - 1 :]
    return [*_keys(shown, used), Key(f"{len(others):,} other pools", GREY, others)]


def _fill(key: Key, state: str) -> dict[str, Any]:
    style: dict[str, Any] = {"stackgroup": "nodes", "line": {"width": 0, "color": key.colour}}
    if state not in _PATTERNS:
        return style | {"fillcolor": translucent(key.colour, 0.75)}
    pattern = {"shape": _PATTERNS[state], "size": 5, "solidity": 0.3, "fgcolor": key.colour, "fgopacity": 1}
    return style | {"fillpattern": pattern | {"bgcolor": translucent(key.colour, 0.15)}}
