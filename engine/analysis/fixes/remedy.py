"""The fixes for each answer, or why there are none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...run import Run
from ...scenario.paths import set_flags
from ...scenario.words import capitalised
from ...simulation.reasons import Question
from ..answers import Answer, Explanation
from ..wording.lists import listed
from .goals import AsksStart
from .levers.case import Case
from .levers.cures import BEYOND_SETTINGS, CURED_BY_ANY_START
from .levers.lever import Settings
from .search import Search
from .wording import cost_to_others, gain


@dataclass(frozen=True)
class Fix:
    set: Settings
    """Setting paths and their values, as `--set` and `with_settings` take them."""
    change: str
    gain: str
    others: str
    codes: tuple[str, ...]
    """Those of the answers that it cures."""

    @property
    def text(self) -> str:
        return f"{self.change}: {self.gain}. {self.others}"

    @property
    def flags(self) -> str:
        return set_flags(self.set)


@dataclass(frozen=True)
class Remedy:
    fixes: tuple[Fix, ...] = ()
    note: str = ""
    """Why there are none."""

    def to_data(self) -> dict[str, Any]:
        fixes = [{"set": dict(fix.set), "text": fix.text} for fix in self.fixes]
        return {"fixes": fixes, "no_fix": self.note} if self.note else {"fixes": fixes}


class Fixer:
    def __init__(self, run: Run, explanation: Explanation) -> None:
        self._answers = explanation.answers
        case = Case(run, explanation.time, explanation.answers)
        goal = case.goal()
        self._search = goal and Search(case, goal)

    def fixes(self) -> Iterator[Fix]:
        """Each as soon as it is proved."""
        if search := self._search:
            for proof in search.proofs():
                words, settings = proof.way.change.words, proof.way.change.settings
                codes = [each.code for each in self._answers if each.code in (*proof.way.codes, *CURED_BY_ANY_START)]
                yield Fix(
                    settings,
                    capitalised(words),
                    gain(proof.trial, search.prover),
                    cost_to_others(proof.trial, search.prover),
                    tuple(codes or [self._answers[0].code]),
                )

    def remedies(self, fixes: Sequence[Fix]) -> list[Remedy]:
        """One for each answer, once all the fixes are in."""
        own = [tuple(fix for fix in fixes if answer.code in fix.codes) for answer in self._answers]
        return [
            Remedy(each, "" if each else self._note(answer)) for answer, each in zip(self._answers, own, strict=True)
        ]

    def _note(self, answer: Answer) -> str:
        if answer.question is Question.CHOICE:
            return ""
        if answer.code in BEYOND_SETTINGS:
            return BEYOND_SETTINGS[answer.code]
        if not (search := self._search):
            return "It needs no fix: this ends in the same instant."
        tried = [(way, trial) for way, trial in search.tried if way.is_specific]
        tried = [(way, trial) for way, trial in tried if answer.code in (*way.codes, *CURED_BY_ANY_START)]
        wanted = "start them" if isinstance(search.prover.goal, AsksStart) else "remove a node"
        if not tried:
            return "No setting helps: this scheduler and autoscaler have none that bears on it."
        paths = listed(dict.fromkeys(path for way, _ in tried for path in way.change.settings))
        if any(trial and trial.is_proof for _, trial in tried):
            return f"Changing {paths} helps too, but less than the other fixes."
        if any(trial is None for _, trial in tried):
            return f"No fix was proved: the search reached its limit before it had tried {paths} in full."
        if any(trial and trial.gain.count and trial.loses_work for _, trial in tried):
            return f"No setting helps: changing {paths} was tried, and loses work."
        return f"No setting helps: changing {paths} was tried, and does not {wanted} much sooner."


def remedies(run: Run, explanation: Explanation) -> list[Remedy]:
    """One for each answer."""
    fixer = Fixer(run, explanation)
    return fixer.remedies(list(fixer.fixes()))
