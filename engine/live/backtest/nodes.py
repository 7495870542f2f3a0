"""A recording's nodes: how long they took to boot, and those changes to them that no modelled autoscaler made."""

from collections import Counter, defaultdict
from statistics import median

from ...formats import Data
from ...notation.durations import TICKS_PER_SECOND, format_duration
from ...notation.phrases import counted, some_of
from ...scenario.imported.stand_ins import standing
from ...scenario.model.scenario import Scenario
from ...simulation.events import NodeEvent, NodeLaunched, NodeReady, NodeRemoved
from ..booting import as_example, fixed_pools, resize, take_out
from ..entries import Document
from .submissions import Recorded

_FROM_REGISTRATION = (
    "That counts from when a node registered, since the recording does not show when the cloud was asked for it. "
    "If you know the whole time, set the pool's boot_time."
)


class Nodes:
    def __init__(self, recorded: Recorded) -> None:
        self._recorded = recorded
        self._events = [event for event in recorded.run.events if isinstance(event, NodeEvent)]
        launches = [event for event in self._events if isinstance(event, NodeLaunched)]
        at_first = {event.pool for event in launches if not event.time and event.node not in recorded.booting}
        self._examples = {
            event.pool: event.node
            for event in reversed(launches)
            if event.pool not in at_first and event.node in recorded.later_nodes
        }
        """For each pool that was empty at 0s: a node that shows the import what its nodes are like."""
        self._launches = {event.node: event for event in launches}
        self.pool_names: dict[str | None, str] = {}
        """The scenario's name for each pool of the observed log."""
        self.measured: list[str] = []
        """The paths of the settings that were measured."""

    def examples(self) -> list[Document]:
        return [as_example(self._recorded.later_nodes[name]) for name in self._examples.values()]

    def complete(self, data: Data, imported: Scenario) -> list[str]:
        """Changes the imported scenario's data. Gives sentences on what was measured and replayed."""
        pools = {pool["name"]: pool for pool in data.get("pools", ())}
        listed = {node.name: pool.name for pool in imported.pools for node in pool.nodes}
        self.pool_names = {name: name for name in pools}
        self.pool_names |= {each.pool: listed[name] for name, each in self._launches.items() if name in listed}
        fixed = fixed_pools(imported)
        for name in (name for name in self._examples.values() if name in listed):
            take_out(name, pools[listed.pop(name)])
        return [*self._measure_boots(pools, imported), *self._replay(data, pools, fixed, listed)]

    def _measure_boots(self, pools: dict[str, Data], imported: Scenario) -> list[str]:
        boots, waiting, is_partial = defaultdict[str, list[int]](list), dict(self._launches), False
        for event in self._events:
            if isinstance(event, NodeReady) and (launch := waiting.pop(event.node, None)):
                began = min(self._recorded.launches.get(event.node, launch.time), launch.time)
                is_seen = began and all(self._recorded.gap_start(time) is None for time in (began, event.time))
                if is_seen and event.pool in self.pool_names:
                    boots[self.pool_names[event.pool]].append(event.time - began)
                    is_partial |= event.node not in self._recorded.launches
        made_up, measured = {each.path for each in standing(imported)}, []
        for name, lengths in boots.items():
            if "boot_time" not in pools[name] or f"pools[{name}].boot_time" in made_up:
                seconds = pools[name]["boot_time"] = round(median(lengths) / TICKS_PER_SECOND, 1)
                measured.append(f"{name} {format_duration(seconds)} from {counted(len(lengths), 'node')}")
                self.measured.append(f"pools[{name}].boot_time")
        sentence = f"Boot times are the medians of those in the recording: {some_of(measured)}."
        return [f"{sentence} {_FROM_REGISTRATION}" if is_partial else sentence] if measured else []

    def _replay(self, data: Data, pools: dict[str, Data], fixed: set[str], listed: dict[str, str]) -> list[str]:
        sizes = Counter({name: pool.get("initial", len(pool.get("nodes", ()))) for name, pool in pools.items()})
        changed: dict[str, None] = {}
        for event in self._events:
            pool = self.pool_names.get(event.pool, "")
            is_new = event.time or event.node in self._recorded.booting
            if pool not in fixed or not is_new or not isinstance(event, NodeLaunched | NodeRemoved):
                continue
            sizes[pool] = max(sizes[pool] + (1 if isinstance(event, NodeLaunched) else -1), 0)
            at = event.time / TICKS_PER_SECOND
            if isinstance(event, NodeRemoved) and event.node in listed:
                data.setdefault("actions", []).append({"at": at, "do": "fail_node", "node": event.node})
            else:
                resize(data, pools[pool], at, sizes[pool])
            changed[pool] = None
        sentence = (
            f"Nodes came or went in pools that no modelled autoscaler resizes ({some_of(changed)}), so those changes "
            "are replayed, and not predicted. If an autoscaler made them, add its files."
        )
        return [sentence] if changed else []
