"""Words for why this node, type, number or victim was chosen."""

from ...notation.phrases import counted, listed, verb
from ...simulation.causes import Cause
from ...simulation.reasons import choice
from .describing import Wording
from .phrases import mismatch

_MOST_RIVALS = 5


def why_chosen(cause: Cause, words: Wording) -> str | None:
    match cause:
        case choice.LoggedCause():
            return f"This happened because {words.describe(cause.cause)}"
        case choice.ThisNode():
            return with_rivals(f"Node {cause.winner} was chosen", cause, words)
        case choice.ThisType():
            return with_rivals(f"The autoscaler chose {cause.winner}", cause, words)
        case choice.ThisVictim():
            return with_rivals(f"A {words.noun} of job {cause.winner} was chosen as the victim", cause, words)
        case choice.ThisMany():
            wanted = f"it wanted {cause.wanted:,}" if cause.launched < cause.wanted else "it wanted no more"
            launched = f"The autoscaler launched {counted(cause.launched, 'node')} in pool {cause.pool}, and {wanted}"
            return ". ".join([launched, *map(words.describe, cause.bounds)])
        case choice.Unsuited():
            return f"could not hold the {words.noun}, because such a node {mismatch(cause.misfit, words.noun)}"
        case choice.TooFull():
            return "had too little free room"
        case choice.AlreadyAtMax():
            return f"had reached the maximum of {counted(cause.max, 'node')}"
        case choice.KeptUp():
            return f"had to stay up. {words.describe(cause.reason)}"
        case choice.Tied():
            return "would have done equally well, but came later in the order that breaks ties"
    return None


def with_rivals(chosen: str, selection: choice.Selection, words: Wording) -> str:
    shown, rest = selection.rivals[:_MOST_RIVALS], selection.rivals[_MOST_RIVALS:]
    losses = [
        f"{verb(len(names), 'Another candidate was', 'Other candidates were')} {listed(names, 3)}, "
        f"which {words.describe(lost_on)}"
        for names, lost_on in shown
    ]
    if rest:
        losses.append(f"{counted(sum(len(each.names) for each in rest), 'more candidate')} also lost")
    return ". ".join(
        [f"{chosen} because {words.describe(selection.rule)}", *(losses or ["There was no other candidate"])]
    )
