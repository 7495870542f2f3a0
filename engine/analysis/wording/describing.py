"""How a cause finds its words, and the part through which a system supplies its own."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from ...notation.phrases import counted
from ...registry import Part
from ...simulation.causes import Cause

Describer = Callable[[Cause, "Wording"], str | None]
"""Words some kinds of cause, and returns None for every other kind."""


class SystemWording(Part):
    module = "wording"
    describers: Sequence[Describer] = ()
    pool_noun: ClassVar[str] = "pool"
    """What an autoscaler's own manual calls a pool."""
    what_bugs_need: Mapping[str, str] = {}
    """For each historical bug that it can replay: what a scenario needs for the bug to have an effect."""


class Wording:
    """The words for one scenario's causes. `noun` is what its scheduler places: a pod or a task."""

    def __init__(
        self, noun: str, pool_noun: str, describers: Sequence[Describer], renamed: Callable[[str], str] = str
    ) -> None:
        """`renamed` gives a text the cluster's own words for its nodes and pools."""
        self.renamed = renamed
        self.noun, self.pool_noun = noun, pool_noun
        self._describers = describers
        self._known: dict[Cause, str] = {}  # A large run repeats a few causes very many times.

    def describe(self, cause: Cause) -> str:
        """The text has no final full stop, and its form depends on where the cause is used.

        - A reason, or the cause of a `Noted` event, is one or more whole sentences.
        - The cause of a decision, or the rule of a choice, follows "because": "the pool was below its minimum".
          If it is about one node or ask of several, it begins with "it" or "its".
        - What a rejected candidate lost on follows "which", and suits one name or several: "had too little room".
        """
        if (text := self._known.get(cause)) is None:
            text = next(filter(None, (describer(cause, self) for describer in self._describers)), None)
            if text is None:
                raise NotImplementedError(f"{type(cause).__name__} has no wording")
            text = self._known[cause] = self.renamed(text)
        return text

    def sentences(self, cause: Cause) -> str:
        """A reason with its full stop, unless it ends in a question or a quotation."""
        text = self.describe(cause)
        return text if text.endswith(("?", '."')) else f"{text}."

    def asks(self, count: int, adjective: str = "") -> str:
        """`1 pod`, `3 pending tasks`."""
        return counted(count, f"{adjective} {self.noun}" if adjective else self.noun)
