"""Finds the candidates that work, alone or together, and narrows each to its smallest step that gains as much."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from ...run import Run
from ...simulation.reasons import Question
from ...simulation.reasons.pending import Circumstance
from ..answers import Answer, Explainer
from ..answers.chain import qualified
from .budget import Meter
from .candidates.by_reason import temporary_codes
from .candidates.candidate import Candidate, joined
from .candidates.faults import fault_repairs
from .candidates.layers import candidates_in_layers, long_shots_in_layers
from .choosing import MOST_FIXES, Progress, Proof, Proposal, choose
from .goals import NEVER, AsksStart, NodeRemoval
from .proof import RUNS_IN_A_STAGE, Prover, Trial
from .situation import MOST_ALIKE, Situation

_MOST_CHANGES_IN_A_FIX = 4


class Search:
    narrowing_runs = RUNS_IN_A_STAGE
    """The most that go on one candidate."""

    def __init__(self, situation: Situation, prover: Prover) -> None:
        self._situation, self._goal, self.prover = situation, prover.goal, prover
        self._codes = frozenset(answer.code for answer in situation.answers)
        self._temporary = temporary_codes(situation.scenario)
        self.tried: list[tuple[Proposal, Trial | None]] = []
        """Each candidate that was tried alone. Its trial is None if the run did not settle or no runs were left."""

    def proofs(self) -> Iterator[Proof | Progress]:
        """An upgrade or a restart comes first, then the fixes that gain most."""
        self.tried = [(each, self.prover.trial(each.settings)) for each in self._single_proposals()]
        found = [Proof(proposal, trial) for proposal, trial in self.tried if trial and trial.is_proof]
        repairs = choose([proof for proof in found if proof.proposal.ends_fault], already=[])
        yield from map(self._smallest, repairs)
        if not self._has_enough_single_fixes(found):
            found += self._combined(found)
        yield from map(self._smallest, choose(sorted(found or self._long_shots(), key=self._rank), already=repairs))

    def _single_proposals(self) -> list[Proposal]:
        situation, by_settings = self._situation, dict[str, Proposal]()
        turns = [
            (turn, answer.code, candidate)
            for answer in situation.answers
            for turn, candidate in enumerate(candidates_in_layers(situation, answer))
        ]
        # Every answer gets a first try before any gets a second, in case the search runs out of runs.
        for _, code, candidate in sorted(turns, key=lambda each: each[0]):
            if allowed := self._allowed((), candidate):
                key = json.dumps(allowed.largest.settings)
                earlier = by_settings[key].codes if key in by_settings else ()
                by_settings[key] = Proposal((allowed,), frozenset([code, *earlier]))
        repairs = [Proposal((each,), self._codes, is_specific=False) for each in fault_repairs(situation)]
        return [*repairs, *by_settings.values()]

    def _long_shots(self) -> list[Proof]:
        """A setting that no answer points to can still help, by changing what led up to the moment."""
        self.prover.runs_left = RUNS_IN_A_STAGE
        allowed = filter(None, (self._allowed((), each) for each in long_shots_in_layers(self._situation, self._goal)))
        found = self._try_new(Proposal((each,), self._codes, is_specific=False) for each in allowed)
        # A candidate may overshoot at its largest step, and work at its smallest.
        overshot = [each for each, trial in self.tried if trial and trial.gain.count and not trial.is_proof]
        smallest = (replace(each, candidates=(replace(each.candidates[0], steps=1),)) for each in overshot)
        return found + self._try_new(smallest)

    def _try_new(self, proposals: Iterable[Proposal]) -> list[Proof]:
        known, found = {json.dumps(proposal.settings) for proposal, _ in self.tried}, []
        for proposal in proposals:
            if (key := json.dumps(proposal.settings)) not in known:
                known.add(key)
                self.tried.append((proposal, trial := self.prover.trial(proposal.settings)))
                if trial and trial.is_proof:
                    found.append(Proof(proposal, trial))
        return found

    def _allowed(self, others: Sequence[Candidate], candidate: Candidate) -> Candidate | None:
        """The candidate without the steps that would make the scenario invalid, together with the others."""

        def is_refused(step: int) -> bool:
            settings = joined([*(each.largest for each in others), candidate.at(step)]).settings
            return self.prover.budget.allows() and not self.prover.attempts.accepts(settings)

        if (steps := candidate.steps) < 1 or any(candidate.largest.overlaps(other.largest) for other in others):
            return None
        steps = bisect_left(range(1, steps), True, key=is_refused) if is_refused(steps) else steps
        return replace(candidate, steps=steps) if steps else None

    def _is_enough(self, trial: Trial) -> bool:
        """Some nodes may have to stay, but every ask should start."""
        return trial.is_proof and (trial.gain.count == self._goal.count or not isinstance(self._goal, AsksStart))

    def _has_enough_single_fixes(self, found: Sequence[Proof]) -> bool:
        """Whether the list can be filled with single changes that each resolve another answer completely."""
        complete = sorted((each for each in found if each.trial.gain.count == self._goal.count), key=self._rank)
        whole = [each.proposal.codes for each in complete]
        return sum(bool(codes.difference(*whole[:rank])) for rank, codes in enumerate(whole)) >= MOST_FIXES

    def _combined(self, found: Sequence[Proof]) -> Iterator[Proof]:
        """A candidate that falls short may only have uncovered the next obstacle."""
        resolved = {code for proof in found if self._is_enough(proof.trial) for code in proof.proposal.codes}
        starts = [(each, trial) for each, trial in self.tried if trial and trial.can_be_extended]
        starts = [(each, trial) for each, trial in starts if not each.codes <= self._temporary]
        if not resolved and (unchanged := self.prover.trial({})):
            starts.append((Proposal((), frozenset()), unchanged))
        for proposal, trial in starts:
            if proposal.candidates and proposal.codes <= resolved:
                continue
            proof = self._extend(proposal, trial)
            if proof and proof.trial.gain.count > (trial.gain.count if trial.is_proof else 0):
                proof = self._without_needless_changes(proof)
                if self._is_enough(proof.trial):
                    resolved |= proof.proposal.codes
                yield proof

    def _extend(self, proposal: Proposal, trial: Trial) -> Proof | None:
        """Asks why again in the changed run, and adds a candidate for the new answers, until the goal is met."""
        best, questions = None, {each.question for each in self._situation.answers if each.code in proposal.codes}
        while len(proposal.candidates) < _MOST_CHANGES_IN_A_FIX and self.prover.can_run():
            for code, candidate in self._next_candidates(trial, questions):
                if allowed := self._allowed(proposal.candidates, candidate):
                    wider = Proposal((*proposal.candidates, allowed), proposal.codes | (self._codes & {code}))
                    if (outcome := self.prover.trial(wider.settings)) and outcome.can_be_extended:
                        proposal, trial = wider, outcome
                        break
            else:
                break
            if trial.is_proof and (not best or trial.gain.count > best.trial.gain.count):
                best = Proof(proposal, trial)
            if self._is_enough(trial):
                break
        return best

    def _next_candidates(self, trial: Trial, questions: Collection[Question]) -> Iterator[tuple[str, Candidate]]:
        """Those for the same questions come first: a fix that began with preemption should go on with it."""

        def order(answer: Answer) -> tuple[bool, bool]:
            return isinstance(answer.reason, Circumstance), answer.question not in questions

        run, moment = trial.run, self._goal.time
        self.prover.runs_left -= 1
        stuck_at = run.end if NEVER in trial.times and isinstance(self._goal, AsksStart) else max(moment, trial.gain.by)
        for time in dict.fromkeys([stuck_at, moment]):
            if not self.prover.budget.allows(2):  # One to ask why, and one to try what that suggests.
                return
            self.prover.budget.spend(Meter(run.events).since_last_read())
            situation = Situation(run, time, self._answers(run, time))
            for answer in sorted(situation.answers, key=order):
                candidates = candidates_in_layers(situation, answer, without={*self._temporary, "no_room"})
                yield from ((answer.code, candidate) for candidate in candidates)

    def _answers(self, run: Run, time: int) -> list[Answer]:
        goal, explainer = self._goal, Explainer(run)
        if isinstance(goal, AsksStart):
            jobs = sorted(goal.arrived, key=lambda job: -self._situation.pending.get(job, 0))[:MOST_ALIKE]
            return [answer for job in jobs for answer in explainer.job(job, time).answers]
        answers = explainer.pool(qualified(self.prover.cluster, goal.pool), time).answers
        return [answer for answer in answers if not isinstance(goal, NodeRemoval) or goal.node in answer.nodes]

    def _without_needless_changes(self, proof: Proof) -> Proof:
        """If a candidate is dropped, the fix no longer counts for the answer that suggested it."""
        for candidate in proof.proposal.candidates[:-1]:
            others = tuple(each for each in proof.proposal.candidates if each is not candidate)
            its_codes = (each.codes for each, _ in self.tried if each.change.overlaps(candidate.largest))
            fewer = Proposal(others, proof.proposal.codes.difference(*its_codes))
            trial = self.prover.trial(fewer.settings)
            if trial and trial.is_proof and trial.gain.is_nearly(proof.trial.gain):
                proof = Proof(fewer, trial)
        return proof

    def _smallest(self, proof: Proof) -> Proof:
        """Bisects each candidate in turn, for its smallest step that gains as much."""
        candidates, is_smallest = list(proof.proposal.candidates), True
        for index, candidate in enumerate(candidates):
            runs, fails, works = self.narrowing_runs, 0, candidate.steps
            # One run is kept back, to prove the step that is found.
            while works - fails > 1 and (runs := runs - 1) >= 0 and self.prover.budget.has_room_for(2):
                step = self._step_between(fails, works)
                candidates[index] = replace(candidate, steps=step)
                settings = replace(proof.proposal, candidates=tuple(candidates)).settings
                fails, works = (fails, step) if self.prover.gains_as_much(settings, proof.trial) else (step, works)
            candidates[index] = replace(candidate, steps=works)
            is_smallest &= works - fails == 1
        proposal = replace(proof.proposal, candidates=tuple(candidates))
        if (trial := self.prover.judge(proposal.settings)) and trial.is_proof:
            return Proof(proposal, trial, is_smallest)
        return replace(proof, is_smallest=is_smallest and not self.prover.budget.was_reached)

    def _step_between(self, fails: int, works: int) -> int:
        return (fails + works) // 2

    def _rank(self, proof: Proof) -> tuple[float, ...]:
        """Removing an obstacle that an answer names ranks above jumping the line or acting by hand."""
        proposal, gain = proof.proposal, proof.trial.gain
        is_workaround = proposal.codes <= self._situation.resolved_by_any_start or "actions" in proposal.settings
        return -gain.count, len(proposal.candidates), is_workaround, -gain.saved
