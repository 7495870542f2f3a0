"""The search for fixes as the dashboard's background task."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from ...run import simulate
from ...scenario.validation import from_data
from ..answers import Explainer, Explanation
from .remedy import Fixer

SUBJECTS = {"job": Explainer.job, "queue": Explainer.queue, "pool": Explainer.pool, "node": Explainer.node}


def explain(explainer: Explainer, question: Mapping[str, Any]) -> Explanation:
    return SUBJECTS[question["kind"]](explainer, question["name"], question["time"], question["position"])


def stream_fixes(order: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Each fix as it is proved, and last the notes on the answers that have none."""
    run = simulate(from_data(order["scenario"]))
    fixer, fixes = Fixer(run, explain(Explainer(run), order["question"])), []
    for fix in fixer.fixes():
        fixes.append(fix)
        yield {"fix": asdict(fix) | {"flags": fix.flags}}
    yield {"notes": [remedy.note for remedy in fixer.remedies(fixes)]}
