"""Each kind of object has its own watch, so an operator's pod can be seen before the object that owns it."""

from collections.abc import Container
from contextlib import suppress

from ...formats import Value
from ...kubernetes.manifests.objects import controller_of
from ...notation.durations import ticks
from ...notation.errors import ScenarioError
from ..entries import Objects, key_of, kind_of
from ..trimming.kinds import Watched, watchings

LAG = ticks(5)
"""How far one watch may be behind another."""


class EarlyPods:
    """They wait for their owner, which alone says that they are a RayJob's, and so in which queue they have waited."""

    def __init__(self, objects: Objects, unseen: Container[str]) -> None:
        self._objects, self._unseen = objects, unseen
        self._systems = {kind.kind: each.kinds for each in watchings() if each.unseen_work for kind in each.kinds}
        self._in_use: dict[str, Watched] = {}
        self._waiting: dict[str, tuple[int, dict[str, None]]] = {}
        """By an owner's key: since when it is missed, and the keys of its pods."""

    def see(self, key: str) -> None:
        self._in_use |= {each.kind: each for each in self._systems.get(kind_of(key), ())}

    def holds(self, time: int, key: str, pod: Value) -> bool:
        """For a pod that is not in the log yet."""
        with suppress(ScenarioError):
            owner = controller_of(pod) if self._in_use and time else None
            kind = self._in_use.get(owner.kind) if owner else None
            if owner and kind and kind.resource not in self._unseen and not self._objects[key_of(*owner)]:
                self._waiting.setdefault(key_of(*owner), (time, {}))[1][key] = None
                return True
        return False

    def release(self, time: int) -> list[str]:
        """The keys of those whose owner has come, or is not to be expected any more."""
        due = [owner for owner, (since, _) in self._waiting.items() if time >= since + LAG or self._objects[owner]]
        return [key for owner in due for key in self._waiting.pop(owner)[1]]
