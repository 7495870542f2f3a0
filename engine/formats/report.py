"""What an import tells: what was read, what was assumed, and what was ignored that could change the result."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from ..notation.phrases import some_of

Heading = Literal["Read", "Does not add up", "Assumed", "Ignored"]

_HEADINGS: tuple[Heading, ...] = ("Read", "Does not add up", "Assumed", "Ignored")


@dataclass
class Report:
    """Each line is a sentence of plain text. One that is said of many things is said once, with the first few names.

    The sentences of `ignored` and `departs` go into the scenario, and so into links. What they quote from a file
    belongs in `of`, which goes along only if it is a name that the scenario has anyway.
    """

    _lines: dict[Heading, dict[str, dict[str, None]]] = field(default_factory=dict)
    _caveats: dict[str, Heading] = field(default_factory=dict)
    checked: set[str] = field(default_factory=set)
    """How a refusal would begin, for each kind of file that was checked."""

    def read(self, sentence: str, of: str = "") -> None:
        self._add("Read", sentence, of)

    def differs(self, sentence: str, of: str = "") -> None:
        """For what contradicts itself or could not run as given, and is simulated as the real system would act."""
        self._add("Does not add up", sentence, of)

    def departs(self, sentence: str, of: str = "") -> None:
        """For what the real system would refuse, and the simulation runs all the same."""
        self._add("Does not add up", sentence, of)
        self._caveats[sentence] = "Does not add up"

    def assumed(self, sentence: str, of: str = "") -> None:
        self._add("Assumed", sentence, of)

    def ignored(self, sentence: str, of: str = "") -> None:
        """For what is not modelled, and could change the result."""
        self._add("Ignored", sentence, of)
        self._caveats[sentence] = "Ignored"

    def skipped(self, sentence: str, of: str = "") -> None:
        """For what was left out and is worth a look, but casts no doubt on the result, such as a row of totals."""
        self._add("Ignored", sentence, of)

    def _add(self, heading: Heading, sentence: str, of: str) -> None:
        names = self._lines.setdefault(heading, {}).setdefault(sentence, {})
        if of:
            names[of] = None

    def lines(self, heading: Heading) -> list[str]:
        return [_line(text, list(names)) for text, names in self._lines.get(heading, {}).items()]

    def sections(self) -> dict[Heading, list[str]]:
        """The headings that have lines, in the order in which to show them."""
        return {heading: self.lines(heading) for heading in _HEADINGS if heading in self._lines}

    def caveats(self, public_names: Container[str]) -> list[str]:
        """The lines to show beside results, with what the real system would refuse first."""
        ordered = sorted(self._caveats.items(), key=lambda each: _HEADINGS.index(each[1]))
        return [
            _line(text, [name for name in self._lines[heading][text] if name in public_names])
            for text, heading in ordered
        ]


def names_in(line: str) -> list[str]:
    """The names that one of the report's lines ends with."""
    match = re.search(r" \((.+?)( and [\d,]+ more)?\)\.$", line)
    return match[1].split(", ") if match else []


def _line(sentence: str, names: list[str]) -> str:
    return f"{sentence.removesuffix('.')} ({some_of(names)})." if names else sentence
