"""What a search tries and finds, and which of its finds are worth offering together."""

from collections.abc import Sequence
from dataclasses import dataclass

from .candidates.candidate import Candidate, Change, Settings, joined
from .proof import Trial

MOST_FIXES = 4


@dataclass(frozen=True)
class Proposal:
    """One or more candidates that are tried together, each at its largest step."""

    candidates: tuple[Candidate, ...]
    codes: frozenset[str]
    """The reason codes that it is meant to resolve."""
    is_specific: bool = True
    """False for an upgrade or a long shot, which is tried whatever the answers say."""

    @property
    def change(self) -> Change:
        return joined([candidate.largest for candidate in self.candidates])

    @property
    def settings(self) -> Settings:
        return self.change.settings

    @property
    def ends_fault(self) -> bool:
        return any(candidate.ends_fault for candidate in self.candidates)


@dataclass(frozen=True)
class Proof:
    proposal: Proposal
    trial: Trial
    is_smallest: bool = True
    """False if there were no runs for all the smaller steps that might gain as much."""


@dataclass(frozen=True)
class Progress:
    """How many single changes a long search has tried, and how many it has in all."""

    tried: int
    total: int


def _makes_needless(one: Proof, other: Proof) -> bool:
    """Whether the other changes the same settings, or more of them for no more gain."""
    paths, others = one.proposal.settings.keys(), other.proposal.settings.keys()
    is_trade = any(candidate.is_trade for candidate in other.proposal.candidates)
    return paths == others or (paths < others and not is_trade and one.trial.gain.is_nearly(other.trial.gain))


def choose(proofs: Sequence[Proof], already: list[Proof]) -> list[Proof]:
    """Which proofs to offer after those `already` offered: the best for each answer, then others. Their order stays."""
    chosen = list(already)
    for only_for_new_answers in (True, False):
        for proof in proofs:
            covered = {code for each in chosen if not each.proposal.ends_fault for code in each.proposal.codes}
            is_new = not any(_makes_needless(each, proof) for each in chosen)
            if is_new and len(chosen) < MOST_FIXES and (proof.proposal.codes - covered or not only_for_new_answers):
                chosen.append(proof)
    return [proof for proof in proofs if any(proof is each for each in chosen[len(already) :])]
