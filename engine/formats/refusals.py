"""Reporting what the real system would refuse in a file whose meaning is plain enough to import."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .report import Report
from .values import Value


@dataclass(frozen=True)
class Refusals:
    report: Report
    subject: str
    """Such as `YuniKorn would refuse the configuration`."""

    def __post_init__(self) -> None:
        self.report.checked.add(self.subject)

    def add(self, reason: str, of: str = "") -> None:
        self.report.departs(f"{self.subject}, because {reason}.", of)

    def check_keys(self, part: Value, known: Collection[str]) -> None:
        by_small_letters = {name.lower(): name for name in known}
        for key in (key for key, _ in part.items() if key not in known):
            if right := by_small_letters.get(key.lower()):
                self.add(f"it has the key {key}, which must be spelt {right}")
            else:
                close = difflib.get_close_matches(key, known, n=1)
                named = f"{key}, perhaps for {close[0]}" if close else key
                self.add("it has keys that do not exist there, which the import leaves out", named)

    def check_texts(self, parts: Iterable[Value], what: str, of: str = "") -> None:
        """YAML reads `5` and `true` as a number and a flag, which a schema does not take for text."""
        if any(isinstance(part.value, int | float) for part in parts):
            self.add(f"{what} must be text, so a number or true needs quotes", of)


def values_of(mapping: Value) -> list[Value]:
    return [part for _, part in mapping.items()]
