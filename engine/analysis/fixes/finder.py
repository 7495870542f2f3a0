"""Finds the fixes for each answer, or says why there are none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...notation.phrases import capitalised
from ...run import Run
from ...scenario.editing.paths import set_flags
from ...simulation.reasons import Question
from ..answers import Answer, Explanation
from .candidates.by_reason import why_no_setting
from .candidates.candidate import Settings
from .choosing import Progress, Proof
from .proof import Prover
from .search import Search
from .situation import Situation
from .thrifty_search import ThriftySearch
from .wording import cost_to_others, gain, rollouts, what_was_left, what_was_tried

_NOT_NARROWED = " A smaller change may do as much, since the search could not try them all."


@dataclass(frozen=True)
class Fix:
    set: Settings
    """Setting paths and their values, as `--set` and `with_settings` take them."""
    change: str
    gain: str
    others: str
    """What it costs other jobs."""
    codes: tuple[str, ...]
    """The reason codes of the answers that it resolves."""

    @property
    def text(self) -> str:
        return f"{self.change}: {self.gain}. {self.others}"

    @property
    def flags(self) -> str:
        return set_flags(self.set)


@dataclass(frozen=True)
class AnswerFixes:
    fixes: tuple[Fix, ...] = ()
    remark: str = ""
    """Why this answer has no fix."""
    verdict: str = ""
    """What was tried, if no answer has a fix. It is the same for all."""

    @property
    def note(self) -> str:
        """Why there are no fixes."""
        return f"{self.remark} {self.verdict}".strip()

    def to_data(self) -> dict[str, Any]:
        fixes = [{"set": dict(fix.set), "text": fix.text} for fix in self.fixes]
        return {"fixes": fixes, "no_fix": self.note} if self.note else {"fixes": fixes}


class FixFinder:
    def __init__(self, run: Run, explanation: Explanation) -> None:
        self._scenario, self._answers = run.scenario, explanation.answers
        self._situation = situation = Situation(run, explanation.time, explanation.answers)
        goal, self._resolved_by_any_start = situation.goal(), situation.resolved_by_any_start
        prover = goal and Prover(run, goal, situation.cluster)
        self.budget = prover.budget if prover else None
        self._search = prover and (ThriftySearch if prover.budget.is_tight else Search)(situation, prover)
        self.fixes: list[Fix] = []
        """Those that have been proved so far."""

    def search(self) -> Iterator[Fix | Progress]:
        """Yields each fix as soon as it is proved. A search in a large scenario also says how far it has got."""
        if search := self._search:
            for found in search.proofs():
                if isinstance(found, Progress):
                    yield found
                else:
                    self.fixes.append(self._fix(found, search.prover))
                    yield self.fixes[-1]

    def _fix(self, proof: Proof, prover: Prover) -> Fix:
        change, resolved = proof.proposal.change, proof.proposal.codes | self._resolved_by_any_start
        codes = [answer.code for answer in self._answers if answer.code in resolved]
        others = cost_to_others(proof.trial, prover) + rollouts(self._situation, change.settings)
        return Fix(
            change.settings,
            capitalised(change.instruction(self._scenario)),
            gain(proof.trial, prover),
            others if proof.is_smallest else others + _NOT_NARROWED,
            tuple(codes or [self._answers[0].code]),
        )

    def verdict(self) -> str:
        """Once the search is over: what it tried if it found no fix, and what it left out if its budget ended it."""
        if not (search := self._search):
            return ""
        if search.prover.budget.was_reached:
            return what_was_left(search.tried, search.prover, has_fixes=bool(self.fixes))
        return "" if self.fixes else what_was_tried(search.tried, search.prover)

    def by_answer(self) -> list[AnswerFixes]:
        """One for each answer, once the search is over."""
        verdict = "" if self.fixes else self.verdict()
        return [
            AnswerFixes(own)
            if (own := fixes_for(answer, self.fixes))
            else AnswerFixes((), self._remark(answer), verdict)
            for answer in self._answers
        ]

    def _remark(self, answer: Answer) -> str:
        if answer.question is Question.CHOICE:
            return ""
        if why := why_no_setting(self._scenario, answer.code):
            return why
        if not (search := self._search):
            return "No fix is needed, because this ends in the same instant."
        if not self.fixes:
            return ""
        tried = [(each, trial) for each, trial in search.tried if each.is_specific and answer.code in each.codes]
        if not tried:
            return "The fixes that were found address the other reasons, not this one."
        return what_was_tried(tried, search.prover, for_one_reason=True)


def fixes_for(answer: Answer, fixes: Iterable[Fix]) -> tuple[Fix, ...]:
    return tuple(fix for fix in fixes if answer.code in fix.codes)


def find_fixes(run: Run, explanation: Explanation) -> list[AnswerFixes]:
    """One for each answer."""
    finder = FixFinder(run, explanation)
    list(finder.search())
    return finder.by_answer()
