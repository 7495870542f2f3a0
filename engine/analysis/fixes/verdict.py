"""What a search that found no fix has tried, in words. It claims nothing of settings that were not tried."""

from collections.abc import Sequence

from ...notation.phrases import listed
from .goals import AsksStart
from .proof import Objection, Prover, Trial
from .search import Way

_OBJECTIONS = {
    Objection.LOSES_WORK: "but work is lost or never starts",
    Objection.PASSES_LIMIT: "but only by passing a limit on the nodes",
    Objection.PLACES_ANEW: "but only by placing anew the asks that were already running",
    Objection.NEEDS_FREE_NODE: "but only through a node that is there from 0s without being launched",
    Objection.COSTS_MORE: "but the run costs more",
    Objection.GAINS_LITTLE: "but too little to count as a fix",
    Objection.WORSE_OVERALL: "but not over the whole run",
    None: "but less than the fixes that are shown",
}
_MOST_NAMED = 40


def what_was_tried(tried: Sequence[tuple[Way, Trial | None]], prover: Prover, *, for_one_reason: bool = False) -> str:
    goal = prover.goal
    helping: dict[str, dict[str, None]] = {}
    in_vain: dict[str, None] = {}
    untried: dict[str, None] = {}
    for way, trial in tried:
        name = way.change.subject(prover.run.scenario)
        if trial is None:
            untried[name] = None
        elif trial.gain.count:
            helping.setdefault(_OBJECTIONS[trial.objection], {})[name] = None
        else:
            in_vain[name] = None
    sentences = [f"Changing {listed(names, _MOST_NAMED)} helps, {objection}." for objection, names in helping.items()]
    if rest := [name for name in in_vain if not any(name in names for names in helping.values())]:
        if isinstance(goal, AsksStart):
            wanted = "starts it" if goal.count == 1 else "starts them"
        else:
            wanted = "removes it" if goal.count == 1 else "removes a node"
        settings = "other settings" if helping else "settings"
        scope = " for this reason" if for_one_reason else ""
        sentences.append(f"None of the {settings} that were tried{scope} {wanted} sooner: {listed(rest, _MOST_NAMED)}.")
    for name in (*in_vain, *(name for names in helping.values() for name in names)):
        untried.pop(name, None)
    if untried:
        sentences.append(f"The search reached its limit before it had tried {listed(untried)} in full.")
    return " ".join(sentences) or "The search had no setting to try under this scheduler and autoscaler."
