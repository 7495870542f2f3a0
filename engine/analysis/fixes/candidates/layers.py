"""Candidates from every layer that an answer rests on, as changes to the whole scenario."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

from ....registry import child_system
from ....scenario.model.children import Child, children_of
from ....scenario.model.scenario import Scenario
from ...answers import Answer
from ..goals import Goal, WorkKept
from ..situation import Situation
from .by_reason import candidates_for, long_shots
from .candidate import Candidate, Change, joined
from .system_part import Fixes


def candidates_in_layers(situation: Situation, answer: Answer, without: Collection[str] = ()) -> Iterator[Candidate]:
    """The answers beneath it come first and take turns. Those with the codes in `without` are left out."""
    beneath = (
        _in_parent(situation, each, candidates_for(_layer_beneath(situation, answer, each), each))
        for each in answer.beneath
        if each.code not in without
    )
    yield from filter(None, chain.from_iterable(zip_longest(*beneath)))
    is_passing = answer.beneath and all(each.code in without for each in answer.beneath)
    if answer.code not in without and not is_passing:
        yield from _in_parent(situation, answer, candidates_for(situation.layer_of(answer), answer))


def long_shots_in_layers(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """Those of each cluster that has an answer. None of them is meant to keep work from being stopped."""
    layers = {each.cluster: situation.layer_of(each) for each in situation.answers}
    for answer in situation.answers:
        for each in answer.beneath:
            layers.setdefault(each.cluster, _layer_beneath(situation, answer, each))
    for layer in () if isinstance(goal, WorkKept) else layers.values():
        yield from _in_parent(situation, layer.answers[0], long_shots(layer, goal))


def _layer_beneath(situation: Situation, above: Answer, answer: Answer) -> Situation:
    return situation.layer([each for each in above.beneath if each.cluster == answer.cluster])


def _in_parent(situation: Situation, answer: Answer, candidates: Iterable[Candidate]) -> Iterable[Candidate]:
    if not answer.cluster:
        return candidates
    scenario, child = situation.scenario, children_of(situation.scenario)[answer.cluster]
    return (replace(each, at=partial(_step_in_parent, scenario, child, each)) for each in candidates)


def _step_in_parent(scenario: Scenario, child: Child, candidate: Candidate, step: int) -> Change:
    return _translated(scenario, child, candidate.at(step))


def _translated(scenario: Scenario, child: Child, change: Change) -> Change:
    if change.parts:
        return joined([_translated(scenario, child, part) for part in change.parts])
    settings = Fixes.of(child_system()).in_parent(scenario, child, change.settings)
    is_of_pods = any(not path.startswith(child.path) for path in settings)
    remark = "" if is_of_pods else change.remark.replace("nodes", "workers")
    return Change(settings, change.words and f"{change.words} in Ray cluster {child.name}", remark)
