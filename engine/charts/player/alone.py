"""The player as a page of its own, for a frame in a report or a notebook. It needs no server and no network.

A frame keeps its styles, its keys and its copy of Plotly.js apart from the page around it, and from other players.
"""

import gzip
import json
from base64 import b64encode
from bisect import bisect_right
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from plotly.offline import get_plotlyjs

from ...analysis.answers import Explainer
from ...analysis.feed import feed
from ...analysis.findings import findings
from ...analysis.fixes.why_panel import explain, for_the_panel
from ...run import Run
from ...scenario.imported.caveats import caveats
from ..chart import gap_shapes
from ..recording import chart_by_reason, record, subject_of
from . import player_script, player_styles

_MOST_EVENTS_TO_REPLAY = 10_000
"""Answers need a replay, which for a longer run would keep the page waiting for more than a few seconds."""
_MOST_FINDINGS_ANSWERED = 12
_MOST_ANSWERS_FOR_A_FINDING = 8
_MOST_DECISIONS_ANSWERED = 60
_DECISIONS = ("preemption", "scaling", "admission", "placement")
"""The kinds of feed entry that have alternatives to show, with the most instructive first."""


def player_page(run: Run, *, in_notebook: bool = False) -> str:
    """In a notebook it holds Plotly.js. In a report it reads the report's own copy."""
    can_replay = not run.is_observed and len(run.events) <= _MOST_EVENTS_TO_REPLAY
    clusters = ["", *run.children] if can_replay else []
    carried = {
        "recording": b64encode(record(run).packed).decode(),
        "answers": [*_on_findings(run), *_on_decisions(run)] if can_replay else [],
        "byReason": {name: chart_by_reason(run, name) for name in clusters},
        "caveats": caveats(run.scenario),
        "gaps": gap_shapes(run),
        "isObserved": run.is_observed,
        "inNotebook": in_notebook,
    }
    return Template(Path(__file__).with_name("alone.html").read_text("utf-8")).substitute(
        styles=player_styles().replace(":--page", "body"),
        script=_packed(player_script("alone.js").replace(":--page", "body")),
        plotly=_packed_plotly() if in_notebook else "",
        carried=_packed(json.dumps(carried, separators=(",", ":"), allow_nan=False)),
    )


def _packed(text: str) -> str:
    """It is small, and nothing in it can end the script that holds it."""
    return b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


@cache
def _packed_plotly() -> str:
    return _packed(get_plotlyjs())


def _answer(explainer: Explainer, run: Run, question: dict[str, Any]) -> dict[str, Any]:
    return {"question": question, **for_the_panel(explain(explainer, question), run.scenario.placement.ask_noun)}


def _on_decisions(run: Run) -> list[dict[str, Any]]:
    """For the one that the caption shows at an instant. A second of the same instant would need another replay."""
    entries = [each for each in feed(run) if each.kind in _DECISIONS]
    by_time: dict[int, int] = {}
    for entry in sorted(entries, key=lambda each: (_DECISIONS.index(each.kind), each.time, -each.position)):
        by_time.setdefault(entry.time, entry.position)
    explainer, moments = Explainer(run), sorted(list(by_time.items())[:_MOST_DECISIONS_ANSWERED])
    return [
        _answer(explainer, run, {"kind": "event", "name": "", "time": time, "position": at}) for time, at in moments
    ]


def _on_findings(run: Run) -> list[dict[str, Any]]:
    """To the findings' questions, and to the first of those that their answers lead on to."""
    explainer, answered = Explainer(run), dict[object, dict[str, Any]]()
    asked = [(each.time, subject) for each in findings(run) if (subject := subject_of(each))]
    for time, first in sorted(asked[:_MOST_FINDINGS_ANSWERED], key=lambda each: each[0]):
        moment = {"time": time, "position": bisect_right(run.events, time, key=lambda event: event.time)}
        subjects, most = [first], len(answered) + _MOST_ANSWERS_FOR_A_FINDING
        while subjects and len(answered) < most:
            question = subjects.pop(0) | moment
            if (key := (question["kind"], question["name"], time)) not in answered:
                found = answered[key] = _answer(explainer, run, question)
                links = found["chain"]["links"] if found["chain"] else []
                subjects += [subject for each in (*links, *found["answers"]) for subject in each["about"]]
    return list(answered.values())
