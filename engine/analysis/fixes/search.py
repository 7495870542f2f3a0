"""Finds the levers that work, alone or together, and the smallest stop of each that works as well as its furthest."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...run import Run
from ...simulation.reasons import Question
from ..answers import Answer, Explainer
from .candidates.by_reason import CURED_BY_ANY_START, PASSING, cures_for, long_shots
from .candidates.candidate import Candidate, Change, joined
from .candidates.faults import upgrade
from .goals import NEVER, AsksStart, Goal, NodeGoes
from .proof import Prover, Trial
from .situation import MOST_ALIKE, Situation

_MOST_FIXES = 4
_MOST_CHANGES = 4
"""In one fix."""


@dataclass(frozen=True)
class Proposal:
    candidates: tuple[Candidate, ...]
    codes: frozenset[str]
    """Those of the answers that it is for."""
    is_specific: bool = True
    """An upgrade and a long shot are tried for every answer, whatever it says."""

    @property
    def change(self) -> Change:
        return joined([candidate.largest for candidate in self.candidates])


@dataclass(frozen=True)
class Proof:
    proposal: Proposal
    trial: Trial

    @property
    def ends_fault(self) -> bool:
        return any(candidate.ends_fault for candidate in self.proposal.candidates)


class Search:
    def __init__(self, situation: Situation, goal: Goal) -> None:
        self._situation, self._goal = situation, goal
        self.prover = Prover(situation.run, goal)
        self.tried: list[tuple[Proposal, Trial | None]] = []
        """Each single lever, at its furthest stop. The trial is None if it ran away or no runs were left."""

    def proofs(self) -> Iterator[Proof]:
        """An upgrade or a restart first, then those that gain most."""
        self.tried = [(proposal, self.prover.trial(proposal.change.settings)) for proposal in self._single_levers()]
        found = [Proof(proposal, trial) for proposal, trial in self.tried if trial and trial.is_proof]
        told: list[Proof] = []
        for proof in _varied([proof for proof in found if proof.ends_fault], told):
            yield self._smallest(proof)
        if not self._fill_the_list(found):
            found += self._combined(found)
        if not found:
            found = self._long_shots()
        found.sort(key=_rank)
        for proof in _varied(found, told):
            yield self._smallest(proof)

    def _single_levers(self) -> list[Proposal]:
        situation, proposals = self._situation, dict[str, Proposal]()
        every_code = frozenset(answer.code for answer in situation.answers)
        by_answer = [
            [(answer.code, candidate) for cure in cures_for(answer) for candidate in cure(situation, answer)]
            for answer in situation.answers
        ]
        # Every answer gets a first try before any gets a second, in case the runs do not last.
        turns = sorted((pair for pairs in by_answer for pair in enumerate(pairs)), key=lambda pair: pair[0])
        for _, (code, candidate) in turns:
            if allowed := self._allowed((), candidate):
                key = json.dumps(allowed.largest.settings)
                proposals[key] = Proposal(
                    (allowed,), frozenset([code, *(proposals[key].codes if key in proposals else ())])
                )
        return [
            *(Proposal((candidate,), every_code, is_specific=False) for candidate in upgrade(situation)),
            *proposals.values(),
        ]

    def _long_shots(self) -> list[Proof]:
        """Settings that no answer names can still help, by changing how the moment came about."""
        situation, prover = self._situation, self.prover
        prover.runs_left = prover.allowance
        codes = frozenset(answer.code for answer in situation.answers)
        allowed = filter(None, (self._allowed((), candidate) for candidate in long_shots(situation, self._goal)))
        found = self._try_new(Proposal((candidate,), codes, is_specific=False) for candidate in allowed)
        # A lever may overshoot at its furthest stop, and work at its first.
        overshot = [proposal for proposal, trial in self.tried if trial and trial.gain.count and not trial.is_proof]
        return found + self._try_new(
            replace(proposal, candidates=(replace(proposal.candidates[0], steps=1),)) for proposal in overshot
        )

    def _try_new(self, proposals: Iterable[Proposal]) -> list[Proof]:
        known, found = {json.dumps(proposal.change.settings) for proposal, _ in self.tried}, []
        for proposal in proposals:
            if (key := json.dumps(proposal.change.settings)) not in known:
                known.add(key)
                self.tried.append((proposal, trial := self.prover.trial(proposal.change.settings)))
                if trial and trial.is_proof:
                    found.append(Proof(proposal, trial))
        return found

    def _allowed(self, others: Sequence[Candidate], candidate: Candidate) -> Candidate | None:
        """The lever as far as the scenario's own rules let it go beside the others."""

        def is_refused(step: int) -> bool:
            return not self.prover.accepts(joined([*(each.largest for each in others), candidate.at(step)]).settings)

        if candidate.steps < 1 or any(candidate.largest.overlaps(other.largest) for other in others):
            return None
        steps = (
            bisect_left(range(1, candidate.steps), True, key=is_refused)
            if is_refused(candidate.steps)
            else candidate.steps
        )
        return replace(candidate, steps=steps) if steps else None

    def _is_enough(self, trial: Trial) -> bool:
        """Some nodes may have to stay, but every ask should start."""
        return trial.is_proof and (trial.gain.count == self._goal.count or not isinstance(self._goal, AsksStart))

    def _fill_the_list(self, found: Sequence[Proof]) -> bool:
        """Whether enough answers have a whole cure of their own in one change, which outranks any combination."""
        whole = [
            proof.proposal.codes for proof in sorted(found, key=_rank) if proof.trial.gain.count == self._goal.count
        ]
        return sum(bool(codes.difference(*whole[:rank])) for rank, codes in enumerate(whole)) >= _MOST_FIXES

    def _combined(self, found: Sequence[Proof]) -> Iterator[Proof]:
        """A lever that falls short may only have uncovered the next obstacle."""
        cured = {code for proof in found if self._is_enough(proof.trial) for code in proof.proposal.codes}
        seeds = [
            (proposal, trial) for proposal, trial in self.tried if trial and trial.is_sound and proposal.codes - cured
        ]
        seeds = [(proposal, trial) for proposal, trial in seeds if not proposal.codes.issubset(PASSING)]
        if not cured and (unchanged := self.prover.trial({})):
            seeds.append((Proposal((), frozenset()), unchanged))
        for proposal, trial in seeds:
            if proposal.candidates and proposal.codes <= cured:
                continue
            if (
                proof := self._follow_up(proposal, trial)
            ) and proof.trial.gain.count > trial.gain.count * trial.is_proof:
                proof = self._fewest(proof)
                cured |= proof.proposal.codes if self._is_enough(proof.trial) else set()
                yield proof

    def _follow_up(self, proposal: Proposal, trial: Trial) -> Proof | None:
        """Ask why again in the changed run, and add a lever for each answer, until that is enough."""
        best, known = None, {answer.code for answer in self._situation.answers}
        questions = {answer.question for answer in self._situation.answers if answer.code in proposal.codes}
        while len(proposal.candidates) < _MOST_CHANGES and self.prover.runs_left > 0:
            before = proposal
            for code, candidate in self._next_levers(trial, questions):
                if len(proposal.candidates) == _MOST_CHANGES or not (
                    allowed := self._allowed(proposal.candidates, candidate)
                ):
                    continue
                wider = Proposal((*proposal.candidates, allowed), proposal.codes | ({code} & known))
                if (outcome := self.prover.trial(wider.change.settings)) and outcome.is_sound:
                    proposal, trial = wider, outcome
                    if trial.is_proof and (not best or trial.gain.count > best.trial.gain.count):
                        best = Proof(proposal, trial)
                    if self._is_enough(trial):
                        return best
                    break
            if proposal is before:
                break
        return best

    def _next_levers(self, trial: Trial, questions: Collection[Question]) -> Iterator[tuple[str, Candidate]]:
        """Those for the same questions first: a fix that began with preemption should go on with it."""
        run, moment = trial.run, self._goal.time
        self.prover.runs_left -= 1
        stuck_at = run.end if NEVER in trial.times and isinstance(self._goal, AsksStart) else max(moment, trial.gain.by)
        for time in dict.fromkeys([stuck_at, moment]):
            situation = Situation(run, time, self._answers(run, time))
            for answer in sorted(situation.answers, key=lambda answer: answer.question not in questions):
                if answer.code not in PASSING and answer.code != "no_room":
                    yield from (
                        (answer.code, candidate) for cure in cures_for(answer) for candidate in cure(situation, answer)
                    )

    def _answers(self, run: Run, time: int) -> list[Answer]:
        goal, explainer = self._goal, Explainer(run)
        if isinstance(goal, AsksStart):
            jobs = sorted(goal.arrived, key=lambda job: -self._situation.pending[job])[:MOST_ALIKE]
            return [answer for job in jobs for answer in explainer.job(job, time).answers]
        answers = explainer.pool(goal.pool, time).answers
        return [answer for answer in answers if not isinstance(goal, NodeGoes) or goal.node in answer.nodes]

    def _fewest(self, proof: Proof) -> Proof:
        """Without the levers that turn out not to be needed. The answer of one that goes is no longer cured."""
        for candidate in proof.proposal.candidates[:-1]:
            others = tuple(each for each in proof.proposal.candidates if each is not candidate)
            uncured = (proposal.codes for proposal, _ in self.tried if proposal.change.overlaps(candidate.largest))
            fewer = Proposal(others, proof.proposal.codes.difference(*uncured))
            trial = self.prover.trial(fewer.change.settings)
            if trial and trial.is_proof and trial.gain.is_nearly(proof.trial.gain):
                proof = Proof(fewer, trial)
        return proof

    def _smallest(self, proof: Proof) -> Proof:
        candidates = list(proof.proposal.candidates)
        for index, candidate in enumerate(candidates):
            runs = self.prover.allowance
            fails, works = 0, candidate.steps
            while works - fails > 1 and (runs := runs - 1) >= 0:
                step = (fails + works) // 2
                candidates[index] = replace(candidate, steps=step)
                rivals = self.prover.rivals(
                    replace(proof.proposal, candidates=tuple(candidates)).change.settings, proof.trial
                )
                fails, works = (fails, step) if rivals else (step, works)
            candidates[index] = replace(candidate, steps=works)
        proposal = replace(proof.proposal, candidates=tuple(candidates))
        trial = self.prover.judge(proposal.change.settings)
        return Proof(proposal, trial) if trial and trial.is_proof else proof


def _rank(proof: Proof) -> tuple[float, ...]:
    """Removing an obstacle that an answer names comes before getting ahead in the line, or acting by hand."""
    proposal, gain = proof.proposal, proof.trial.gain
    is_makeshift = proposal.codes.issubset(CURED_BY_ANY_START) or "actions" in proposal.change.settings
    return -gain.count, len(proposal.candidates), is_makeshift, -gain.saved


def _makes_needless(one: Proof, other: Proof) -> bool:
    """The other changes the same settings, or more of them for no more gain."""
    paths, others = one.proposal.change.settings.keys(), other.proposal.change.settings.keys()
    return paths == others or (paths < others and one.trial.gain.is_nearly(other.trial.gain))


def _varied(proofs: Sequence[Proof], told: list[Proof]) -> Iterator[Proof]:
    """In their order, the best for each answer and then others."""
    chosen = list(told)
    for for_new_answers in (True, False):
        for proof in proofs:
            covered = {code for each in chosen if not each.ends_fault for code in each.proposal.codes}
            is_new = not any(_makes_needless(each, proof) for each in chosen)
            if is_new and len(chosen) < _MOST_FIXES and (proof.proposal.codes - covered or not for_new_answers):
                chosen.append(proof)
    fresh = [proof for proof in proofs if any(proof is each for each in chosen[len(told) :])]
    told += fresh
    return iter(fresh)
