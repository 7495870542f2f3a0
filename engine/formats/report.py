"""An import's report: what was read, what does not add up, what was assumed and what was ignored."""

import difflib
import re
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from ..notation.phrases import some_of
from .values import Value

Heading = Literal["Read", "Does not add up", "Assumed", "Ignored"]

_LINE_WITH_NAMES = re.compile(r"(.+?) \((.+?)( and [\d,]+ more)?\)\.")


@dataclass
class Report:
    """Each line is a sentence of plain text. One that is said of many things is said once, with the first few names.

    The sentences of `ignored` and `caveat` stay in the scenario, and so go into links. Text from a file therefore
    belongs in `of`, which stays only if it is a name that the scenario has anyway. Of `pool: detail`, the pool stays.
    """

    _lines: dict[Heading, dict[str, dict[str, None]]] = field(default_factory=dict)
    _caveats: dict[str, Heading] = field(default_factory=dict)
    subjects: dict[str, bool] = field(default_factory=dict)
    """The first words of the lines about each kind of file that was read, and whether a cluster has only one such file.
    By these a corrected file clears the lines of an earlier import."""
    shareable: set[str] = field(default_factory=set)
    """Further values of `of` that hold nothing but what the scenario has."""

    def read(self, sentence: str, of: str = "") -> None:
        self._add("Read", sentence, of)

    def warning(self, sentence: str, of: str = "") -> None:
        """For what contradicts itself or could not run as given, and is simulated as the real system would act."""
        self._add("Does not add up", sentence, of)

    def caveat(self, sentence: str, of: str = "") -> None:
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
        return [with_names(text, names) for text, names in self._lines.get(heading, {}).items()]

    def sections(self) -> dict[Heading, list[str]]:
        """The headings that have lines, in the order in which to show them."""
        return {heading: self.lines(heading) for heading in get_args(Heading) if heading in self._lines}

    def refusals(self) -> list[str]:
        """Why the real system would refuse the files, with a line for each name."""
        lines = self._lines.get("Does not add up", {}).items()
        return [with_names(text, [name]) for text, names in lines if text in self._caveats for name in names or [""]]

    def caveats(self, scenario_names: Collection[str]) -> list[str]:
        """The lines to show beside results, with what the real system would refuse first."""
        shareable, lines = {*scenario_names, *self.shareable}, []
        for text, heading in sorted(self._caveats.items(), key=lambda each: get_args(Heading).index(each[1])):
            names = dict.fromkeys(name_among(name, shareable) for name in self._lines[heading][text])
            lines.append(with_names(text, names))
        return lines


def name_among(of: str, names: Container[str]) -> str:
    """All of `of`, or the pool of `pool: detail`, whichever is one of the names. Otherwise empty."""
    return next((each for each in (of, of.partition(": ")[0]) if each in names), "")


def with_names(sentence: str, names: Iterable[str]) -> str:
    listed = some_of(filter(None, names))
    return f"{sentence.removesuffix('.')} ({listed})." if listed else sentence


def split_names(line: str) -> tuple[str, list[str], bool]:
    """The reverse of `with_names`: the sentence, its names, and whether there were more than it lists."""
    match = _LINE_WITH_NAMES.fullmatch(line)
    return (match[1], match[2].split(", "), bool(match[3])) if match else (line, [], False)


@dataclass(frozen=True)
class Refusals:
    """Reports what the real system would refuse in a file whose meaning is plain enough to import."""

    report: Report
    subject: str
    """Names the system and the object, as in `SYSTEM would refuse a NodePool`."""
    of: str = ""
    """The pool or queue that is being checked."""

    def __post_init__(self) -> None:
        self.report.subjects.setdefault(self.subject, False)

    def about(self, of: str) -> "Refusals":
        return Refusals(self.report, self.subject, of)

    def add(self, reason: str, detail: str = "") -> None:
        self.report.caveat(f"{self.subject}, because {reason}.", ": ".join(filter(None, (self.of, detail))))

    def check_keys(self, mapping: Value, known: Collection[str]) -> None:
        by_lower_case = {name.lower(): name for name in known}
        for key in (key for key, _ in mapping.items() if key not in known):
            if right := by_lower_case.get(key.lower()):
                self.add(f"it has the key {key}, which must be spelt {right}")
            else:
                close = difflib.get_close_matches(key, known, n=1)
                detail = f"{key}, perhaps for {close[0]}" if close else key
                self.add("it has unknown keys, which the import leaves out", detail)

    def check_texts(self, values: Iterable[Value], what: str) -> None:
        """YAML reads `5` and `true` as a number and a boolean, which a schema does not take for a string."""
        if any(isinstance(each.value, int | float) for each in values):
            self.add(f"{what} must be a string, so a number or true needs quotes")

    def check_numbers(self, mapping: Value, keys: Iterable[str]) -> None:
        for key in (key for key in keys if isinstance(mapping.field(key).value, str)):
            self.add(f"{key} must be a number without quotes or units")
