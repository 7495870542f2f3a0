"""What an import tells: what was read, what was assumed, and what was ignored that could change the result."""

from dataclasses import dataclass, field
from typing import Literal

from ..scenario.words import some_of

Heading = Literal["Read", "Does not add up", "Assumed", "Ignored"]

_HEADINGS: tuple[Heading, ...] = ("Read", "Does not add up", "Assumed", "Ignored")


@dataclass
class Report:
    """Each line is a sentence of plain text. One that is said of many things is said once, with the first few names."""

    _lines: dict[Heading, dict[str, dict[str, None]]] = field(default_factory=dict)

    def read(self, sentence: str, of: str = "") -> None:
        self._add("Read", sentence, of)

    def differs(self, sentence: str, of: str = "") -> None:
        """For what contradicts itself, or could not run as given."""
        self._add("Does not add up", sentence, of)

    def assumed(self, sentence: str, of: str = "") -> None:
        self._add("Assumed", sentence, of)

    def ignored(self, sentence: str, of: str = "") -> None:
        self._add("Ignored", sentence, of)

    def _add(self, heading: Heading, sentence: str, of: str) -> None:
        names = self._lines.setdefault(heading, {}).setdefault(sentence, {})
        if of:
            names[of] = None

    def lines(self, heading: Heading) -> list[str]:
        said = self._lines.get(heading, {}).items()
        return [f"{text.removesuffix('.')} ({some_of(names)})." if names else text for text, names in said]

    def sections(self) -> dict[Heading, list[str]]:
        """The headings that have lines, in the order in which to show them."""
        return {heading: self.lines(heading) for heading in _HEADINGS if heading in self._lines}
